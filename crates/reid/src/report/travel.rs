//! Travel times as small plots, one for each pair of cameras.

use std::cmp::Reverse;

use askama::Template;
use reid_core::Result;
use reid_track::{Route, TravelTimes};

/// A site with more routes shows those that most people take.
const MOST_PLOTS: usize = 36;

/// The edges of the plotting area, and the evidence at its top and bottom.
const LEFT: f64 = 24.0;
const RIGHT: f64 = 212.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 98.0;
const MOST_EVIDENCE: f64 = 6.0;
const LEAST_EVIDENCE: f64 = -3.0;

const POINTS: i32 = 188;

/// The seconds that a plot may reach to either side of its middle.
const REACHES: [f64; 6] = [60.0, 180.0, 600.0, 1800.0, 7200.0, 86_400.0];

#[derive(Template)]
#[template(path = "travel.html")]
struct Plots<'a> {
    plots: Vec<Plot<'a>>,
    left_out: usize,
}

struct Plot<'a> {
    route: &'a Route,
    points: Vec<(f64, f64)>,
    /// The gaps at the left edge, in the middle and at the right edge.
    ticks: [f64; 3],
}

/// A section of a page.
pub(super) fn travel_html(times: &TravelTimes) -> Result<String> {
    let mut routes = Vec::from_iter(times.routes());
    routes.sort_by_key(|route| Reverse(route.people()));
    routes.truncate(MOST_PLOTS);
    routes.sort_by_key(|route| route.cameras());
    let left_out = times.routes().len() - routes.len();
    super::render(&Plots { plots: routes.into_iter().map(Plot::of).collect(), left_out })
}

impl<'a> Plot<'a> {
    fn of(route: &'a Route) -> Self {
        let peak = route.likeliest_gap();
        // Walks in both directions lie on both sides of 0, unless a clock is off by far more.
        let middle = if peak.abs() < REACHES[2] { 0.0 } else { peak.round() };
        let is_enough = |&reach: &f64| {
            2.0 * (peak - middle).abs() < reach
                && [-reach, reach].iter().all(|edge| route.evidence(middle + edge) < 0.5)
        };
        let reach = REACHES.into_iter().find(is_enough).unwrap_or(REACHES[REACHES.len() - 1]);
        let point = |step| {
            let along = f64::from(step) / f64::from(POINTS);
            let evidence = f64::from(route.evidence(middle + (2.0 * along - 1.0) * reach));
            let up = (evidence - LEAST_EVIDENCE) / (MOST_EVIDENCE - LEAST_EVIDENCE);
            (LEFT + along * (RIGHT - LEFT), BOTTOM - up * (BOTTOM - TOP))
        };
        let ticks = [middle - reach, middle, middle + reach];
        Self { route, points: (0..=POINTS).map(point).collect(), ticks }
    }
}
