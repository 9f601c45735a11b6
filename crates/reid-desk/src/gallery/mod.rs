//! A site in a gallery. A change moves its visits and items, and is kept there as corrections too.

mod draft;
mod editing;
mod look_alikes;
mod loose;
mod moves;
mod reading;

use std::sync::{Arc, Mutex};

use reid::counts::{SiteLog, TimeZone, Zone};
use reid::track::review::Leg;
use reid::{Context, Filter, Gallery, Image, Item, Location, Record, Result, Stretch};

use crate::change::Change;
use crate::site::{Entry, Site};
use crate::source::{
    Done, Doubt, Facts, Kind, Reel, Source, TimedBox, lock, stretch_of, unsupported,
};
use look_alikes::LookAlikes;
use reading::Reading;

/// So many people are looked at for a crop, before the gallery is taken to keep none.
const SAMPLED_PEOPLE: usize = 8;

#[derive(Debug)]
pub(crate) struct Stored {
    gallery: Gallery,
    title: String,
    reading: Mutex<Reading>,
    look_alikes: Mutex<LookAlikes>,
    /// Held throughout a change. Other programs are kept out by a counter.
    turn: Mutex<()>,
}

impl Stored {
    pub(crate) fn new(gallery: Gallery, location: &Location) -> Self {
        let file = location
            .path()
            .and_then(|path| path.file_name())
            .map(|name| name.to_string_lossy().into_owned());
        let (reading, (look_alikes, turn)) =
            (Mutex::new(Reading::new(location.clone())), Default::default());
        Self {
            gallery,
            title: file.unwrap_or_else(|| location.to_string()),
            reading,
            look_alikes,
            turn,
        }
    }

    /// The item in the middle of a leg. A cap on views may have left it none, and then any of its
    /// person's stands in if the leg stands for them.
    fn item_of(&self, site: &Site, leg: usize) -> Result<Option<Item>> {
        let Some(person) = site.owner(leg) else { return Ok(None) };
        let mut items = self.gallery.items(&Filter::new().with_person(&person.who.id))?;
        let is_own = |item: &Item| site.legs[leg].seconds_in(&stretch_of(item)).is_some();
        if leg != person.key || items.iter().any(is_own) {
            items.retain(is_own);
        }
        items.sort_by_key(Item::time);
        Ok(items.get(items.len() / 2).cloned())
    }
}

impl Source for Stored {
    fn facts(&self) -> Result<Facts> {
        let (site, mut has_pictures) = (self.site()?, false);
        for person in
            site.people.iter().rev().step_by(site.people.len().div_ceil(SAMPLED_PEOPLE).max(1))
        {
            has_pictures = has_pictures || self.crop(&site, person.key)?.is_some();
        }
        let mut notices = self.gallery.warnings().to_vec();
        if !has_pictures && !site.people.is_empty() {
            notices.push(
                "This gallery keeps no crops, so there are no pictures, and hits cannot be marked."
                    .to_owned(),
            );
        }
        let can_search = self.gallery.model().extractor().is_some();
        Ok(Facts {
            kind: Kind::Gallery,
            title: self.title.clone(),
            has_pictures,
            has_boxes: false,
            can_search,
            notices,
        })
    }

    fn site(&self) -> Result<Arc<Site>> {
        lock(&self.reading).current(&self.gallery)
    }

    fn site_with(&self, stretch: &Stretch) -> Result<Arc<Site>> {
        let last = lock(&self.reading).last();
        if last.find(stretch).is_some() { Ok(last) } else { self.site() }
    }

    fn log(&self, time_zone: Option<TimeZone>) -> Result<Arc<SiteLog>> {
        Ok(Arc::new(
            time_zone
                .into_iter()
                .fold(SiteLog::of_gallery(&self.gallery)?, SiteLog::with_time_zone),
        ))
    }

    fn change(&self, change: &Change) -> Result<Done> {
        self.in_turn(|turn| self.make(change, turn))
    }

    fn undo(&self, id: Option<&str>) -> Result<Done> {
        self.in_turn(|turn| self.take_back(id, turn))
    }

    fn erase(&self, person: &Entry, cx: &Context) -> Result<()> {
        self.remove(&person.who.id, cx)
    }

    fn edit_zones(&self, _: &dyn Fn(Vec<Zone>) -> Result<Vec<Zone>>) -> Result<()> {
        Err(unsupported("a gallery keeps no boxes, so it has no zones"))
    }

    fn doubt(
        &self,
        is_skipped: &dyn Fn([&Leg; 2]) -> bool,
    ) -> Result<(Arc<Site>, Option<Doubt>, usize)> {
        let site = self.site()?;
        let pairs = lock(&self.look_alikes).pairs(self, &site, is_skipped)?;
        let doubt = pairs.first().map(|&legs| Doubt { legs, is_linked: false, odds: None });
        Ok((site, doubt, pairs.len()))
    }

    fn crop(&self, site: &Site, leg: usize) -> Result<Option<Image>> {
        self.item_of(site, leg)?.map_or(Ok(None), |item| self.crop_of(&item))
    }

    fn boxes(&self, _: &Leg) -> Result<Vec<TimedBox>> {
        Ok(Vec::new())
    }

    fn reels(&self) -> Result<Vec<Reel>> {
        Ok(self.gallery.videos()?.into_iter().map(Reel::Listed).collect())
    }

    fn index(&self, _: &[&Leg], _: &Context) -> Result<Gallery> {
        Ok(self.gallery.clone())
    }

    fn crop_of(&self, item: &Item) -> Result<Option<Image>> {
        Ok(self.gallery.get(item.key())?.and_then(Record::into_crop))
    }
}
