//! A site's visits, wherever they are kept.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use reid_core::{Error, Result, Time};
use reid_counts::{Counting, Counts, Person, TimeZone, Visits, Zone};
use reid_gallery::Filter;
use reid_track::review::People;

use super::findings::Findings;
use crate::gallery::Gallery;

/// A site's visits, with its zones, its time zone and what is known of its cameras.
#[derive(Debug, Clone)]
pub struct SiteLog {
    pub(super) visits: Visits,
    pub(super) findings: Findings,
    pub(super) zones: Vec<Zone>,
    #[cfg_attr(not(feature = "images"), expect(dead_code))]
    pub(super) folder: Option<PathBuf>,
    /// Who is who, unless that is as the folder's tables say.
    pub(super) people: Option<Arc<People>>,
    #[cfg(feature = "images")]
    pub(super) paths: Arc<std::sync::OnceLock<Result<super::boxes::Paths>>>,
    #[cfg(feature = "images")]
    pub(super) boxes: std::sync::OnceLock<Result<Visits>>,
}

impl SiteLog {
    pub(crate) fn new(mut visits: Visits, findings: Findings) -> Self {
        visits.align_clocks(findings.floors());
        Self {
            visits,
            findings,
            zones: Vec::new(),
            folder: None,
            people: None,
            #[cfg(feature = "images")]
            paths: Arc::default(),
            #[cfg(feature = "images")]
            boxes: std::sync::OnceLock::new(),
        }
    }

    /// The visits that a gallery holds now. It keeps no boxes, so it cannot be counted by zones.
    pub fn of_gallery(gallery: &Gallery) -> Result<Self> {
        let (mut visits, all) = (Visits::new(), gallery.visits(&Filter::new())?);
        all.iter().for_each(|own| visits.add(own.person(), own.camera(), own.span()));
        let groups = gallery.groups()?;
        for person in BTreeSet::from_iter(all.iter().map(|own| own.person())) {
            let group = groups.get(person).into_iter();
            visits.describe(group.fold(known_as(person), |own, group| own.with_group(group)));
        }
        Ok(Self::new(visits, Findings::of(gallery.model(), None)))
    }

    /// Sets the zone in which times are shown, and which a result's folder keeps.
    #[must_use]
    pub fn with_time_zone(mut self, time_zone: TimeZone) -> Self {
        self.findings.time_zone = Some(time_zone);
        self
    }

    /// What was found out about the cameras.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// The visits.
    pub fn visits(&self) -> &Visits {
        &self.visits
    }

    /// The settings to start from: the site's zones, and its time zone or else the system's.
    pub fn counting(&self) -> Counting {
        let time_zone = self.findings.time_zone.clone().unwrap_or_else(TimeZone::system);
        Counting::new().with_zones(self.zones.clone()).with_time_zone(time_zone)
    }

    /// Reads a time as [`parse_time`](reid_data::parse_time) does, but a date without a zone is in
    /// the site's. Fails on a time of day alone if the visits have dates.
    pub fn parse_time(&self, text: &str) -> Result<Time> {
        let (time, counting) = (reid_data::parse_time(text)?, self.counting());
        let zone = counting.time_zone();
        let has_dates = self.visits.span().is_some_and(|span| zone.date(span.start()).is_some());
        if has_dates && text.contains(':') && zone.date(time).is_none() {
            let advice = "write YYYY-MM-DD hh:mm:ss";
            return Err(Error::input(format!("the time {text:?} needs a date too; {advice}")));
        }
        Ok(if reid_data::lacks_zone(text) { zone.time_when(time) } else { time })
    }

    /// Counts. Fails on zones unless the boxes were kept.
    pub fn count(&self, counting: &Counting) -> Result<Counts> {
        #[cfg(feature = "images")]
        if !counting.zones().is_empty()
            && let Some((visits, _)) = self.boxes()?
        {
            return counting.count(visits);
        }
        counting.count(&self.visits)
    }
}

/// Galleries and `visits.csv` have a person's name if there is one, and else their number.
pub(super) fn known_as(name: &str) -> Person {
    let person = Person::new(name);
    if name.parse::<usize>().is_ok() { person } else { person.with_name(name) }
}
