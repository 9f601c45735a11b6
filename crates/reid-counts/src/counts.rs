//! The result of counting.

use std::fmt;

use reid_core::{Span, Time};

use crate::time_zone::TimeZone;
use crate::visits::Person;

/// The figures of a site for a chosen time. Staff are in none of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Counts {
    pub(crate) span: Option<Span>,
    pub(crate) periods: Vec<Span>,
    pub(crate) people: Vec<Attendance>,
    pub(crate) site: Place,
    pub(crate) places: Vec<Place>,
    pub(crate) flows: Vec<Flow>,
    pub(crate) time_zone: TimeZone,
}

impl Counts {
    /// How many people came, each counted once.
    pub fn visitor_count(&self) -> usize {
        self.site.visitor_count
    }

    /// How many of the visitors had been here before.
    pub fn returning_count(&self) -> usize {
        let people = self.people.iter().map(Attendance::person);
        people.filter(|person| person.is_returning() && !person.is_staff()).count()
    }

    /// How many of the staff were seen.
    pub fn staff_count(&self) -> usize {
        self.people.len() - self.visitor_count()
    }

    /// The median seconds of a stay, if visits have times.
    pub fn median_dwell(&self) -> Option<f64> {
        self.site.median_dwell()
    }

    /// The most visitors who were present at once.
    pub fn peak_occupancy(&self) -> usize {
        self.site.peak_occupancy()
    }

    /// The part of the chosen time between the site's first sighting and its last.
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    /// The zone in which to show its times.
    pub fn time_zone(&self) -> &TimeZone {
        &self.time_zone
    }

    /// The periods of every place's [occupancy](Place::occupancy). Each ends where the next starts.
    pub fn periods(&self) -> &[Span] {
        &self.periods
    }

    /// The visitors and the staff, in order of arrival.
    pub fn people(&self) -> &[Attendance] {
        &self.people
    }

    /// The site as a whole.
    pub fn site(&self) -> &Place {
        &self.site
    }

    /// The cameras and then the zones, each by name.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// The walks between cameras and then those between zones, each the busiest first.
    pub fn flows(&self) -> &[Flow] {
        &self.flows
    }
}

/// One person within the chosen time.
#[derive(Debug, Clone, PartialEq)]
pub struct Attendance {
    pub(crate) person: Person,
    pub(crate) stays: Vec<Span>,
}

impl Attendance {
    /// Who it is. They are also returning if they had a stay before the chosen time, or if they
    /// came back within it after eight hours or more.
    pub fn person(&self) -> &Person {
        &self.person
    }

    /// Their stays, cut to the chosen time. There are none if their visits have no times.
    pub fn stays(&self) -> &[Span] {
        &self.stays
    }

    /// The start of their first stay.
    pub fn first(&self) -> Option<Time> {
        self.stays.first().map(|stay| stay.start())
    }

    /// The end of their last stay.
    pub fn last(&self) -> Option<Time> {
        self.stays.last().map(|stay| stay.end())
    }

    /// The seconds of all their stays.
    pub fn dwell(&self) -> Option<f64> {
        self.stays.iter().map(|stay| stay.seconds()).reduce(|sum, seconds| sum + seconds)
    }
}

/// What a [`Place`] is. It is displayed as its name in lower case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PlaceKind {
    /// All cameras together.
    Site,
    /// One camera's view.
    Camera,
    /// The [zones](crate::Zone) of one name.
    Zone,
}

impl fmt::Display for PlaceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Site => "site",
            Self::Camera => "camera",
            Self::Zone => "zone",
        })
    }
}

/// The figures of the site, a camera or a zone.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub(crate) kind: PlaceKind,
    pub(crate) name: String,
    pub(crate) visitor_count: usize,
    pub(crate) dwells: Vec<f64>,
    pub(crate) occupancy: Vec<Occupancy>,
}

impl Place {
    /// What it is.
    pub fn kind(&self) -> PlaceKind {
        self.kind
    }

    /// Its name, which for the site is empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many visitors were there, each counted once.
    pub fn visitor_count(&self) -> usize {
        self.visitor_count
    }

    /// The seconds that each stay which came there spent there, the shortest first. The site's
    /// leave out stays that are only scraps of tracks with gaps between them.
    pub fn dwells(&self) -> &[f64] {
        &self.dwells
    }

    /// The median of those.
    pub fn median_dwell(&self) -> Option<f64> {
        median(&self.dwells)
    }

    /// The most visitors who were there at once.
    pub fn peak_occupancy(&self) -> usize {
        self.occupancy.iter().map(|period| period.peak).max().unwrap_or(0)
    }

    /// One for each of the [periods](Counts::periods).
    pub fn occupancy(&self) -> &[Occupancy] {
        &self.occupancy
    }
}

/// The visitors in one place during one period.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Occupancy {
    pub(crate) peak: usize,
    pub(crate) mean: f64,
    pub(crate) visitors: usize,
}

impl Occupancy {
    /// The most at once.
    pub fn peak(self) -> usize {
        self.peak
    }

    /// The mean over time.
    pub fn mean(self) -> f64 {
        self.mean
    }

    /// How many were there at all.
    pub fn visitors(self) -> usize {
        self.visitors
    }
}

/// The walks from one camera to another, or from one zone to another.
#[derive(Debug, Clone, PartialEq)]
pub struct Flow {
    pub(crate) kind: PlaceKind,
    pub(crate) places: [String; 2],
    pub(crate) walks: usize,
    pub(crate) median_seconds: f64,
}

impl Flow {
    /// Whether it is between cameras or zones.
    pub fn kind(&self) -> PlaceKind {
        self.kind
    }

    /// The place that was left.
    pub fn from(&self) -> &str {
        &self.places[0]
    }

    /// The place that was reached.
    pub fn to(&self) -> &str {
        &self.places[1]
    }

    /// How many walks ended within the chosen time.
    pub fn walks(&self) -> usize {
        self.walks
    }

    /// The median time from leaving to arriving.
    pub fn median_seconds(&self) -> f64 {
        self.median_seconds
    }
}

pub(crate) fn median(sorted: &[f64]) -> Option<f64> {
    Some(sorted.get(sorted.len() / 2)?.midpoint(sorted[(sorted.len() - 1) / 2]))
}
