//! The site as a whole, and its counts.

use std::collections::BTreeSet;
use std::iter::once;
use std::str::FromStr;

use reid::counts::{Counting, Counts, SiteLog};
use reid::data::results::write_csv_to;
use reid::{Error, Result, Span, Time};
use serde::{Deserialize, Serialize};

use crate::desk::Desk;
use crate::people::is_within;
use crate::source::Kind;
use crate::times;

/// What a site holds, and what can be done with it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The name of the folder or the gallery.
    pub title: String,
    /// Which of the two it is.
    pub kind: Kind,
    /// Its [version](Desk::version).
    pub version: String,
    /// The zone in which to show times: a name, an offset such as `UTC+01:00`, or `local`.
    pub time_zone: String,
    /// The seconds by which that is ahead of UTC at the last sighting.
    pub utc_offset: i32,
    /// Whether times count from 1970, and not from the start of the recordings.
    pub has_dates: bool,
    /// From the first sighting to the last.
    #[serde(serialize_with = "times::write_span")]
    pub span: Option<Span>,
    /// How many people there are, with the staff.
    pub person_count: usize,
    /// The fewest and the most that there may be, if linking has told its doubts.
    pub count_range: Option<[usize; 2]>,
    /// How many visits they have.
    pub visit_count: usize,
    /// The cameras, by name.
    pub cameras: Vec<String>,
    /// The groups that somebody is in, by name.
    pub groups: Vec<String>,
    /// Whether crops were kept.
    pub has_pictures: bool,
    /// Whether any video is still there.
    pub has_videos: bool,
    /// Whether boxes were kept, which zones need too.
    pub has_boxes: bool,
    /// Whether it can be searched by a picture.
    pub can_search: bool,
    /// The description of the latest change, if it can be undone.
    pub undo: Option<String>,
    /// What the operator should know, as sentences.
    pub notices: Vec<String>,
}

/// The time to count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Period {
    /// From this time on.
    #[serde(deserialize_with = "times::read_optional")]
    pub since: Option<Time>,
    /// Up to this time, which is left out.
    #[serde(deserialize_with = "times::read_optional")]
    pub before: Option<Time>,
    /// The seconds of each step of occupancy. By default that is a round length.
    pub every: Option<f64>,
}

impl Period {
    fn counting(&self, log: &SiteLog) -> Counting {
        let counting = self.since.into_iter().fold(log.counting(), Counting::with_since);
        let counting = self.before.into_iter().fold(counting, Counting::with_before);
        self.every.into_iter().fold(counting, Counting::with_every)
    }
}

/// A table to download, with the columns of the folder's file of that name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Table {
    /// A row for each person.
    Visitors,
    /// A row for each step and place.
    Occupancy,
    /// A row for each way from one place to another.
    Flows,
    /// A row for each visit.
    Visits,
}

impl FromStr for Table {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [
            ("visitors", Self::Visitors),
            ("occupancy", Self::Occupancy),
            ("flows", Self::Flows),
            ("visits", Self::Visits),
        ];
        let found = all.iter().find(|own| own.0 == name).map(|own| own.1);
        found.ok_or_else(|| Error::unknown_name("table", name, all.map(|own| own.0)))
    }
}

impl Desk {
    /// What the site holds now.
    pub fn summary(&self) -> Result<Summary> {
        let (site, log, facts) = (self.source.site()?, self.log()?, self.source.facts()?);
        let (counting, reels, mut notices) = (log.counting(), self.source.reels()?, facts.notices);
        let (zone, span) = (
            counting.time_zone(),
            site.people.iter().filter_map(|own| own.span).reduce(Span::with),
        );
        let gone = reels.iter().filter(|reel| !reel.path().exists()).count();
        match gone {
            0 => {}
            _ if gone == reels.len() => notices
                .push("The videos are no longer where they were, so nothing can be played.".into()),
            _ => notices
                .push(format!("{gone} of the {} videos can no longer be found.", reels.len())),
        }
        let mut cameras = BTreeSet::from_iter(reels.iter().map(|reel| reel.place().0));
        cameras.extend(site.legs.iter().map(|leg| leg.camera()).filter(|name| !name.is_empty()));
        let groups =
            BTreeSet::from_iter(site.people.iter().filter_map(|own| own.who.group.clone()));
        Ok(Summary {
            title: facts.title,
            kind: facts.kind,
            version: site.version.clone(),
            time_zone: zone.to_string(),
            utc_offset: span.map_or(0.0, |span| zone.wall_clock(span.end()) - span.end()) as i32,
            has_dates: span.is_some_and(|span| zone.date(span.start()).is_some()),
            span,
            person_count: site.people.len(),
            count_range: site.count_range,
            visit_count: site.people.iter().map(|own| own.visits.len()).sum(),
            cameras: cameras.into_iter().map(str::to_owned).collect(),
            groups: groups.into_iter().collect(),
            has_pictures: facts.has_pictures,
            has_videos: gone < reels.len(),
            has_boxes: facts.has_boxes,
            can_search: facts.can_search,
            undo: site.undo.clone(),
            notices,
        })
    }

    /// Visitors, dwell, occupancy and flows, by the site's cameras and zones.
    pub fn counts(&self, period: &Period) -> Result<Counts> {
        let count = || self.log().and_then(|log| log.count(&period.counting(&log)));
        self.counts.get_or_make(format!("{} {period:?}", self.version()?), count)
    }

    /// The [report for a client](reid::report::ClientReport), as one HTML page.
    #[cfg(feature = "report")]
    pub fn report(&self, period: &Period) -> Result<String> {
        let log = self.log()?;
        Ok(reid::report::ClientReport::new().of(&log, &period.counting(&log))?.html().to_owned())
    }

    /// One of the tables as a CSV file, in which no text runs as a formula.
    pub fn table(&self, table: Table, period: &Period) -> Result<Vec<u8>> {
        let (counts, site, mut file) = (self.counts(period)?, self.source.site()?, Vec::new());
        let visits =
            site.people.iter().flat_map(|person| person.visits.iter().map(move |&at| (person, at)));
        let visits = visits
            .filter(|&(_, at)| is_within(&site.legs[at], None, [period.since, period.before]));
        let visits = visits.map(|(person, at)| {
            let (leg, name) = (&site.legs[at], person.who.name.as_ref().unwrap_or(&person.who.id));
            let times = leg
                .visit_span()
                .map(|span| [span.start(), span.end()].map(|time| counts.time_zone().exact(time)));
            let [start, end] = times.unwrap_or_default();
            [name.clone(), leg.camera().to_owned(), leg.track().to_owned(), start, end]
        });
        let header = ["person", "camera", "track", "start", "end"].map(str::to_owned);
        let written = match table {
            Table::Visitors => write_csv_to(&mut file, counts.visitor_table([])),
            Table::Occupancy => write_csv_to(&mut file, counts.occupancy_table()),
            Table::Flows => write_csv_to(&mut file, counts.flow_table()),
            Table::Visits => write_csv_to(&mut file, once(header).chain(visits)),
        };
        written
            .map(|()| file)
            .map_err(|cause| Error::input("the table cannot be written").with_source(cause))
    }
}
