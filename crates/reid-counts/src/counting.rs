//! The settings of a count, and the count itself.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use reid_core::{Error, Result, Span, Time};

use crate::counts::{Attendance, Counts, Flow, Place, PlaceKind, median};
use crate::heat_map::HeatMap;
use crate::periods::Window;
use crate::places::Places;
use crate::stays::{Presence, SHORT_LOSS, Timed, joined, sound_dwells, stays, walks, within};
use crate::tally::Tally;
use crate::time_zone::TimeZone;
use crate::visits::{Person, Visit, Visits};
use crate::zone::Zone;

/// Whoever comes back after this many seconds has come on another day.
const OVERNIGHT: f64 = 8.0 * 3600.0;

/// How to count: for which time, in which periods, and by which zones.
#[derive(Debug, Clone)]
pub struct Counting {
    window: Window,
    every: Option<f64>,
    absence: f64,
    zones: Vec<Zone>,
    time_zone: TimeZone,
}

impl Default for Counting {
    fn default() -> Self {
        let window = Window { since: None, before: None };
        Self { window, every: None, absence: 3600.0, zones: Vec::new(), time_zone: TimeZone::UTC }
    }
}

impl Counting {
    /// Counts all the time by camera, in at most about 120 periods of a round length.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts from this time on. The periods start with it.
    #[must_use]
    pub fn with_since(mut self, time: Time) -> Self {
        self.window.since = Some(time);
        self
    }

    /// Counts up to this time, which is left out.
    #[must_use]
    pub fn with_before(mut self, time: Time) -> Self {
        self.window.before = Some(time);
        self
    }

    /// Sets the length of the periods of occupancy.
    #[must_use]
    pub fn with_every(self, seconds: f64) -> Self {
        Self { every: Some(seconds), ..self }
    }

    /// Sets how long somebody may be out of sight within one stay. The default is an hour.
    #[must_use]
    pub fn with_absence(self, seconds: f64) -> Self {
        Self { absence: seconds, ..self }
    }

    /// Also counts by these zones. Their cameras' visits must have [paths](Visits::add_path).
    #[must_use]
    pub fn with_zones(self, zones: Vec<Zone>) -> Self {
        Self { zones, ..self }
    }

    /// Sets the clock on which periods start at round times, and tables show them. The default is UTC.
    #[must_use]
    pub fn with_time_zone(self, time_zone: TimeZone) -> Self {
        Self { time_zone, ..self }
    }

    /// The zones.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }

    /// The time zone.
    pub fn time_zone(&self) -> &TimeZone {
        &self.time_zone
    }

    /// Fails if a setting is out of range, or asks for times or paths that the visits lack.
    pub fn count(&self, visits: &Visits) -> Result<Counts> {
        self.check()?;
        let (places, whole) = (Places::new(visits, &self.zones)?, visits.span());
        if whole.is_none() && !self.window.is_open() && visits.all().next().is_some() {
            return Err(Error::input("the visits have no times, so no time can be chosen"));
        }
        let span = whole.and_then(|span| self.window.clip(span));
        let periods =
            |span| self.window.periods(span, self.every, &self.time_zone, places.names.len() + 1);
        let periods = span.map(periods).transpose()?.unwrap_or_default();
        let mut counter = Counter {
            counting: self,
            places: &places,
            site: Tally::new(&periods),
            tallies: places.names.iter().map(|_| Tally::new(&periods)).collect(),
            walk_seconds: BTreeMap::new(),
            stays: Vec::new(),
        };
        let people = visits.people.iter().enumerate();
        let people = people.filter_map(|(index, (person, own))| counter.add(index, person, own));
        let mut people = Vec::from_iter(people);
        people.sort_unstable_by(|a, b| arrival(a).cmp(&arrival(b)));

        let flows = counter.flows();
        let named = counter.tallies.into_iter().zip(&places.names);
        let places = named.map(|(tally, &(kind, name))| tally.into_place(kind, name)).collect();
        let dwells = sound_dwells(&counter.stays);
        let site = Place { dwells, ..counter.site.into_place(PlaceKind::Site, "") };
        Ok(Counts { span, periods, people, site, places, flows, time_zone: self.time_zone.clone() })
    }

    /// Where visitors stood in `camera`, whose frames have this width and height. Fails as
    /// [`count`](Self::count) does for zones.
    pub fn heat_map(&self, visits: &Visits, camera: &str, frame: [usize; 2]) -> Result<HeatMap> {
        let places = Places::new(visits, &self.zones)?;
        let index = visits.cameras().position(|name| name == camera);
        let visitors = visits.people.iter().filter(|(person, _)| !person.is_staff());
        let own = visitors.flat_map(|(_, own)| own).filter(|visit| Some(visit.camera) == index);
        let steps = own.flat_map(|visit| {
            let camera = &places.cameras[visit.camera];
            visit.path.array_windows().filter_map(move |&[(time, feet), (next, _)]| {
                let step = Span::between(time, next).shifted(-camera.clock_offset);
                let step = self.window.clip(step).filter(|_| !camera.ignores(feet))?;
                Some((feet, step.seconds().min(SHORT_LOSS)))
            })
        });
        Ok(HeatMap::of(frame, steps))
    }

    fn check(&self) -> Result<()> {
        if self.every.is_some_and(|every| !(0.001..=1e10).contains(&every)) {
            return Err(Error::parameter("every", "must be from a millisecond to 300 years"));
        }
        if self.absence.is_nan() || self.absence < SHORT_LOSS {
            return Err(Error::parameter("absence", format!("must be {SHORT_LOSS} s or more")));
        }
        match (self.window.since, self.window.before) {
            (Some(since), Some(before)) if since >= before => {
                Err(Error::parameter("since", "must be earlier than `before`"))
            }
            _ => Ok(()),
        }
    }
}

/// Among those who arrive together, person 9 comes before person 10.
fn arrival(attendance: &Attendance) -> (Option<Time>, usize, &str) {
    let id = attendance.person.id();
    (attendance.first(), id.len(), id)
}

/// A count that is under way.
struct Counter<'a> {
    counting: &'a Counting,
    places: &'a Places<'a>,
    site: Tally<'a>,
    tallies: Vec<Tally<'a>>,
    walk_seconds: BTreeMap<[usize; 2], Vec<f64>>,
    stays: Vec<Timed>,
}

impl Counter<'_> {
    /// Counts one person, if they were present in the chosen time.
    fn add(&mut self, index: usize, person: &Person, visits: &[Visit]) -> Option<Attendance> {
        if visits.iter().all(|visit| visit.span.is_none()) {
            return self.add_without_times(index, person, visits);
        }
        let window = self.counting.window;
        let [in_view, in_zones] = self.places.presences(visits);
        let all = stays(&in_view, &self.places.usual_seconds, self.counting.absence);
        let (mut counted, mut is_returning) = (Vec::<Span>::new(), person.is_returning());
        for (number, &stay) in all.iter().enumerate() {
            let in_view = within(&in_view, stay);
            let on_walks = walks(in_view).into_iter().map(|walk| walk.span);
            let present = joined(in_view.iter().map(|own| own.span).chain(on_walks), SHORT_LOSS);
            let seconds_present = present.iter().map(|span| span.seconds()).sum();
            let has_gaps = present.len() > 1;
            let present = Vec::from_iter(present.into_iter().filter_map(|own| window.clip(own)));
            let Some(clipped) = window.clip(stay).filter(|_| !present.is_empty()) else { continue };
            is_returning |=
                counted.last().map_or(number > 0, |last| stay.start() - last.end() >= OVERNIGHT);
            counted.push(clipped);
            if !person.is_staff() {
                self.stays.push(Timed { dwell: clipped.seconds(), seconds_present, has_gaps });
                self.site.add_stay(index, &present, clipped.seconds());
                self.add_presences(index, in_view);
                self.add_presences(index, within(&in_zones, stay));
            }
        }
        (!counted.is_empty()).then(|| Attendance {
            person: person.clone().with_returning(is_returning),
            stays: counted,
        })
    }

    fn add_without_times(
        &mut self,
        index: usize,
        person: &Person,
        visits: &[Visit],
    ) -> Option<Attendance> {
        if visits.is_empty() || !self.counting.window.is_open() {
            return None;
        }
        for visit in visits.iter().filter(|_| !person.is_staff()) {
            self.site.add_visitor(index);
            self.tallies[self.places.cameras[visit.camera].place].add_visitor(index);
        }
        Some(Attendance { person: person.clone(), stays: Vec::new() })
    }

    /// Adds one stay's presences in cameras, or in zones, and the walks between them.
    fn add_presences(&mut self, index: usize, presences: &[Presence]) {
        let window = self.counting.window;
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for (place, span) in
            presences.iter().filter_map(|own| Some((own.place, window.clip(own.span)?)))
        {
            by_place.entry(place).or_default().push(span);
        }
        for (place, spans) in by_place {
            let dwell = spans.iter().map(|span| span.seconds()).sum();
            self.tallies[place].add_stay(index, &spans, dwell);
        }
        for walk in walks(presences) {
            if window.clip(walk.span.end().into()).is_some() {
                self.walk_seconds.entry(walk.places).or_default().push(walk.span.seconds());
            }
        }
    }

    fn flows(&mut self) -> Vec<Flow> {
        let names = &self.places.names;
        let mut flows = Vec::from_iter(self.walk_seconds.iter_mut().map(|(places, seconds)| {
            seconds.sort_unstable_by(f64::total_cmp);
            Flow {
                kind: names[places[0]].0,
                places: places.map(|place| names[place].1.to_owned()),
                walks: seconds.len(),
                median_seconds: median(seconds).unwrap_or_default(),
            }
        }));
        flows.sort_by_key(|flow| (flow.kind, Reverse(flow.walks)));
        flows
    }
}
