//! Opening a site, and changing it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use reid::counts::{Counts, SiteLog, TimeZone};
use reid::data::Video;
use reid::two_stage::Candidates;
use reid::{Context, Error, Gallery, Location, Result, Time};

use crate::change::{Change, Changed};
use crate::folder::Folder;
use crate::gallery::Stored;
use crate::source::{Done, Source, lock};
use crate::visit_id::VisitId;

/// A site, as an operator sees and changes it. Threads can share one.
#[derive(Debug)]
pub struct Desk {
    pub(crate) source: Box<dyn Source>,
    time_zone: Option<TimeZone>,
    log: Latest<Arc<SiteLog>>,
    pub(crate) counts: Latest<Counts>,
    /// Those of the last search that was refined, whose next marks are likely to be among them.
    pub(crate) candidates: Latest<Arc<Candidates>>,
    /// By recording, each with the time at which its file was last changed.
    pub(crate) videos: Mutex<HashMap<String, (Option<SystemTime>, Video)>>,
}

/// The last value that was made, with what it was made for.
#[derive(Debug)]
pub(crate) struct Latest<T>(Mutex<Option<(String, T)>>);

impl<T: Clone> Latest<T> {
    fn none() -> Self {
        Self(Mutex::new(None))
    }

    /// Callers that come meanwhile wait, and need not make it too.
    pub(crate) fn get_or_make(&self, key: String, make: impl FnOnce() -> Result<T>) -> Result<T> {
        match &mut *lock(&self.0) {
            Some((own, value)) if *own == key => Ok(value.clone()),
            held => Ok(held.insert((key, make()?)).1.clone()),
        }
    }
}

impl Desk {
    /// Opens the folder of a result, a SQLite file or a `postgres://` URL.
    pub fn open(location: impl Into<Location>) -> Result<Self> {
        let location = location.into();
        let source: Box<dyn Source> = match location.path().filter(|path| path.is_dir()) {
            Some(folder) => Box::new(Folder::new(folder)?),
            None => Box::new(Stored::new(Gallery::open(&location)?, &location)),
        };
        source.facts()?;
        let (log, counts, candidates) = (Latest::none(), Latest::none(), Latest::none());
        Ok(Self { source, time_zone: None, log, counts, candidates, videos: Mutex::default() })
    }

    /// Shows and reads times in this zone, and not in the site's own or the system's.
    #[must_use]
    pub fn with_time_zone(self, time_zone: TimeZone) -> Self {
        Self { time_zone: Some(time_zone), log: Latest::none(), counts: Latest::none(), ..self }
    }

    /// A text that differs once anybody has changed the site. Poll it to keep up.
    pub fn version(&self) -> Result<String> {
        Ok(self.source.site()?.version.clone())
    }

    /// Reads a time as [`SiteLog::parse_time`] does.
    pub fn parse_time(&self, text: &str) -> Result<Time> {
        self.log()?.parse_time(text)
    }

    /// Makes a change, which is saved when this returns.
    ///
    /// In a folder it is rows of `corrections.csv`. The tables follow in the background, and
    /// [`SiteLog::open`] does not wait for that.
    pub fn change(&self, change: &Change) -> Result<Changed> {
        self.outcome(self.source.change(change)?)
    }

    /// Takes back the change with this id, or else the latest. In a gallery it must be the latest.
    pub fn undo(&self, change: Option<&str>) -> Result<Changed> {
        let done = self.source.undo(change)?;
        self.outcome(Done { description: format!("Undone: {}", done.description), ..done })
    }

    /// Erases a person for good, and gives the number of their visits. It is refused unless that is
    /// the `visit_count` which the operator was shown. No earlier change can be undone afterwards.
    pub fn erase(&self, person: &VisitId, visit_count: usize, cx: &Context) -> Result<usize> {
        let site = self.source.site()?;
        let (_, person) = site.locate(person)?;
        if person.visits.len() != visit_count {
            let (who, count) = (person.title(), person.visits.len());
            return Err(Error::input(format!(
                "the visits of {who} have changed meanwhile, and are {count} now; look again"
            )));
        }
        self.source.erase(person, cx).map(|()| visit_count)
    }

    /// Waits until all files of a folder show all changes. Dropping the desk does so too.
    pub fn flush(&self) -> Result<()> {
        self.source.flush()
    }

    pub(crate) fn log(&self) -> Result<Arc<SiteLog>> {
        self.log.get_or_make(self.version()?, || self.source.log(self.time_zone.clone()))
    }

    fn outcome(&self, Done { id, description, subject }: Done) -> Result<Changed> {
        let site = self.source.site()?;
        Ok(Changed {
            id,
            description,
            person: subject
                .and_then(|own| site.find(&own))
                .map(|(_, person)| person.who.id.clone()),
            person_count: site.people.len(),
            count_range: site.count_range,
            version: site.version.clone(),
        })
    }
}
