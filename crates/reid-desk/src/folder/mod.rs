//! A site in the folder of a result. Who is who is its proposal with its corrections.

mod editing;
mod history;
mod index;
mod media;
mod updater;
mod watching;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use reid::counts::{SiteLog, TimeZone, ZONES, Zone, read_zones, write_zones};
use reid::link::erase_person;
use reid::saved::Lock;
use reid::track::review::Leg;
use reid::{Context, Error, Gallery, Image, Item, Result};

use crate::change::Change;
use crate::site::{Entry, Site};
use crate::source::{Done, Doubt, Facts, Kind, Reel, Source, TimedBox, lock};
use updater::Updater;
use watching::Snapshot;

#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    latest: Mutex<Option<Arc<Snapshot>>>,
    updater: Updater,
}

impl Folder {
    pub(crate) fn new(path: &Path) -> Result<Self> {
        let path = path.canonicalize().map_err(|cause| Error::io(path, cause))?;
        Ok(Self { updater: Updater::new(&path), path, latest: Mutex::default() })
    }
}

impl Source for Folder {
    fn facts(&self) -> Result<Facts> {
        let now = self.snapshot()?;
        let (media, mut notices) = (&now.result.media, Vec::new());
        let (has_pictures, has_boxes) = (media.has_pictures(), !media.reels().is_empty());
        if !has_pictures {
            notices.push(
                "This folder keeps no crops, so there are no pictures and no search.".to_owned(),
            );
        }
        if let [first, rest @ ..] = now.people.skipped() {
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!(" So do {} more.", rest.len())
            };
            notices.push(format!("A correction fits nothing here ({first}).{more}"));
        }
        notices.extend(
            self.updater
                .failure()
                .map(|error| format!("The folder's tables are out of date: {error}.")),
        );
        let title = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Facts {
            kind: Kind::Folder,
            title,
            has_pictures,
            has_boxes,
            can_search: has_pictures,
            notices,
        })
    }

    fn site(&self) -> Result<Arc<Site>> {
        Ok(self.snapshot()?.site.clone())
    }

    fn log(&self, time_zone: Option<TimeZone>) -> Result<Arc<SiteLog>> {
        let now = self.snapshot()?;
        let log = time_zone
            .into_iter()
            .fold(SiteLog::of_people(&self.path, now.people.clone())?, SiteLog::with_time_zone);
        let mut last = lock(&now.result.last_log);
        let log = last.as_deref().into_iter().fold(log, SiteLog::with_boxes_of);
        Ok(last.insert(Arc::new(log)).clone())
    }

    fn change(&self, change: &Change) -> Result<Done> {
        self.make(change)
    }

    fn undo(&self, id: Option<&str>) -> Result<Done> {
        self.take_back(id)
    }

    fn erase(&self, person: &Entry, cx: &Context) -> Result<()> {
        erase_person(&self.path, person.who.name.as_ref().unwrap_or(&person.who.id), cx).map(drop)
    }

    fn edit_zones(&self, edit: &dyn Fn(Vec<Zone>) -> Result<Vec<Zone>>) -> Result<()> {
        let (_turn, path) = (Lock::corrections(&self.path)?, self.path.join(ZONES));
        write_zones(&path, &edit(if path.exists() { read_zones(&path)? } else { Vec::new() })?)?;
        self.updater.request();
        Ok(())
    }

    fn flush(&self) -> Result<()> {
        self.updater.flush()
    }

    fn doubt(
        &self,
        is_skipped: &dyn Fn([&Leg; 2]) -> bool,
    ) -> Result<(Arc<Site>, Option<Doubt>, usize)> {
        let now = self.snapshot()?;
        let (site, questions) = (&now.site, now.people.questions());
        let place = questions.iter().position(|own| {
            own.legs().iter().all(|&at| site.owner(at).is_some())
                && !is_skipped(own.legs().map(|at| &site.legs[at]))
        });
        let doubt = place.map(|at| &questions[at]).map(|own| Doubt {
            legs: own.legs(),
            is_linked: own.is_linked(),
            odds: Some((own.probability(), now.result.saved.proposal().evidence(own).clone())),
        });
        Ok((site.clone(), doubt, place.map_or(0, |at| questions.len() - at)))
    }

    fn crop(&self, site: &Site, leg: usize) -> Result<Option<Image>> {
        self.snapshot()?.result.media.crop(&site.legs[leg])
    }

    fn boxes(&self, leg: &Leg) -> Result<Vec<TimedBox>> {
        self.snapshot()?.result.media.boxes(leg)
    }

    fn reels(&self) -> Result<Vec<Reel>> {
        Ok(self.snapshot()?.result.media.reels())
    }

    fn index(&self, legs: &[&Leg], cx: &Context) -> Result<Gallery> {
        let result = self.snapshot()?.result.clone();
        result.index.including(legs, &result.media, cx)
    }

    fn crop_of(&self, item: &Item) -> Result<Option<Image>> {
        self.snapshot()?.result.index.crop_of(item)
    }
}
