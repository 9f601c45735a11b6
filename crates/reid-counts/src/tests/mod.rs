mod cases;
mod times;
mod twin;

use reid_core::{Span, Time};

use crate::{Counts, Visits};

fn at(seconds: f64) -> Time {
    Time::from_seconds(seconds).unwrap()
}

fn span(start: f64, end: f64) -> Span {
    Span::between(at(start), at(end))
}

fn visits(rows: &[(&str, &str, f64, f64)]) -> Visits {
    let mut visits = Visits::new();
    for &(person, camera, start, end) in rows {
        visits.add(person, camera, span(start, end));
    }
    visits
}

fn flows(counts: &Counts) -> Vec<(&str, &str, usize, f64)> {
    let flows = counts.flows().iter();
    flows.map(|flow| (flow.from(), flow.to(), flow.walks(), flow.median_seconds())).collect()
}
