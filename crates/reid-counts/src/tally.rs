//! Adds up the people in one place.

use reid_core::{Span, Time};

use crate::counts::{Occupancy, Place, PlaceKind};
use crate::periods::last_moment;

/// A track that is handed from one number to another has both for a few frames, so the last
/// seconds of a presence make no peak.
const HANDOVER: f64 = 0.5;

pub(crate) struct Tally<'a> {
    periods: &'a [Span],
    spans: Vec<Span>,
    dwells: Vec<f64>,
    visitor_count: usize,
    /// How many more visitors each period has than the one before it.
    visitor_steps: Vec<isize>,
    /// The last visitor, and the first period in which they are not counted yet.
    latest: Option<(usize, usize)>,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(periods: &'a [Span]) -> Self {
        let (spans, dwells, visitor_steps) = (Vec::new(), Vec::new(), vec![0; periods.len() + 1]);
        Self { periods, spans, dwells, visitor_count: 0, visitor_steps, latest: None }
    }

    /// Counts a visitor, and gives the first period in which they are not counted yet. All that is
    /// added of one visitor must come together, and in order of time.
    pub(crate) fn add_visitor(&mut self, visitor: usize) -> usize {
        match self.latest {
            Some((latest, period)) if latest == visitor => period,
            _ => {
                self.visitor_count += 1;
                self.latest = Some((visitor, 0));
                0
            }
        }
    }

    /// Adds the `dwell` of one stay, and the `spans` of it in which the visitor was present.
    pub(crate) fn add_stay(&mut self, visitor: usize, spans: &[Span], dwell: f64) {
        let mut uncounted = self.add_visitor(visitor);
        for &span in spans {
            let first = self.periods.partition_point(|period| period.end() <= span.start());
            let end = self.periods.partition_point(|period| period.start() <= last_moment(span));
            self.visitor_steps[first.max(uncounted)] += 1;
            self.visitor_steps[end] -= 1;
            uncounted = end;
        }
        self.latest = Some((visitor, uncounted));
        self.spans.extend(spans);
        self.dwells.push(dwell);
    }

    pub(crate) fn into_place(mut self, kind: PlaceKind, name: &str) -> Place {
        let edges = |edge: fn(Span) -> Time| Edges::of(self.spans.iter().copied().map(edge));
        let (starts, ends) = (edges(Span::start), edges(Span::end));
        let early_ends = edges(|span| span.end().shifted(-HANDOVER).max(span.start()));
        let level = |time| starts.before(next(time)) - early_ends.before(time);
        let person_micros = |time| starts.micros_until(time) - ends.micros_until(time);

        let mut visitors = 0;
        let occupancy = self.periods.iter().zip(&self.visitor_steps).map(|(period, step)| {
            visitors += step;
            let (start, end) = (period.start(), period.end());
            let length = (end.micros() - start.micros()) as f64;
            let mean = (person_micros(end) - person_micros(start)) as f64 / length;
            let arrivals = &starts.times[starts.before(start)..starts.before(end)];
            let peak = arrivals.iter().map(|&time| level(time)).fold(level(start), usize::max);
            // A short period may hold nothing but last seconds.
            let peak = peak.max(mean.round() as usize).max(visitors.min(1) as usize);
            Occupancy { peak, mean, visitors: visitors as usize }
        });
        let occupancy = occupancy.collect();
        self.dwells.sort_unstable_by(f64::total_cmp);
        let Self { dwells, visitor_count, .. } = self;
        Place { kind, name: name.to_owned(), visitor_count, dwells, occupancy }
    }
}

fn next(time: Time) -> Time {
    Time::from_micros(time.micros() + 1)
}

/// Sorted times, with the sum of the microseconds of the first so many.
struct Edges {
    times: Vec<Time>,
    sums: Vec<i128>,
}

impl Edges {
    fn of(times: impl Iterator<Item = Time>) -> Self {
        let mut times = Vec::from_iter(times);
        times.sort_unstable();
        let mut sums = vec![0];
        times.iter().for_each(|time| sums.push(sums[sums.len() - 1] + i128::from(time.micros())));
        Self { times, sums }
    }

    fn before(&self, time: Time) -> usize {
        self.times.partition_point(|&own| own < time)
    }

    /// The sum of the microseconds from each earlier one to `time`.
    fn micros_until(&self, time: Time) -> i128 {
        let count = self.before(time);
        count as i128 * i128::from(time.micros()) - self.sums[count]
    }
}
