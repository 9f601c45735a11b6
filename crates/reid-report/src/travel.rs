//! Travel times as small plots, one for each pair of cameras.

use std::cmp::Reverse;

use askama::Template;
use reid_core::Result;

use crate::page::render;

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
    plots: Vec<TravelPlot<'a>>,
    left_out: usize,
}

/// The evidence of each gap in time between two cameras.
#[derive(Debug)]
pub struct TravelPlot<'a> {
    cameras: [&'a str; 2],
    people: usize,
    peak: f64,
    points: Vec<(f64, f64)>,
    /// The gaps at the left edge, in the middle and at the right edge.
    ticks: [f64; 3],
}

/// A section of a page.
pub fn travel_html(mut plots: Vec<TravelPlot<'_>>) -> Result<String> {
    let left_out = plots.len().saturating_sub(MOST_PLOTS);
    plots.sort_by_key(|plot| Reverse(plot.people));
    plots.truncate(MOST_PLOTS);
    plots.sort_by_key(|plot| plot.cameras);
    render(&Plots { plots, left_out })
}

impl<'a> TravelPlot<'a> {
    /// Plots `evidence`, which was learned from that many `people` and is highest at `peak` seconds.
    pub fn new(
        cameras: [&'a str; 2],
        people: usize,
        peak: f64,
        evidence: impl Fn(f64) -> f32,
    ) -> Self {
        // Walks in both directions lie on both sides of 0, unless a clock is off by far more.
        let middle = if peak.abs() < REACHES[2] { 0.0 } else { peak.round() };
        let is_enough = |&reach: &f64| {
            2.0 * (peak - middle).abs() < reach
                && [-reach, reach].iter().all(|edge| evidence(middle + edge) < 0.5)
        };
        let reach = REACHES.into_iter().find(is_enough).unwrap_or(REACHES[REACHES.len() - 1]);
        let point = |step| {
            let along = f64::from(step) / f64::from(POINTS);
            let evidence = f64::from(evidence(middle + (2.0 * along - 1.0) * reach));
            let up = (evidence - LEAST_EVIDENCE) / (MOST_EVIDENCE - LEAST_EVIDENCE);
            (LEFT + along * (RIGHT - LEFT), BOTTOM - up * (BOTTOM - TOP))
        };
        let ticks = [middle - reach, middle, middle + reach];
        Self { cameras, people, peak, points: (0..=POINTS).map(point).collect(), ticks }
    }
}
