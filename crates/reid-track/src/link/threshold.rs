//! The distance within which two of a few walks are one person.

use super::problem::Problem;
use super::walks::Walk;
use crate::look::median;
use crate::plain::FALSE_MATCH_RATE;

const SAMPLE_WALKS: usize = 200;

const FEWEST_TYPICAL: usize = 8;

/// How readily a threshold is trusted.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trust {
    /// The share of the pairs within a widened threshold that may be strangers.
    strangers_within: f32,
    /// In other light than the calibration's everybody comes closer, and a calibration from few tracks
    /// can be far off. So among enough walks, the threshold stays under this share of their typical
    /// distance.
    most_of_typical: f32,
}

impl Trust {
    pub(super) const USUAL: Self = Self { strangers_within: 0.4, most_of_typical: 0.55 };

    /// Where many walks have shown nobody who recurs.
    pub(super) const AMONG_STRANGERS: Self = Self { strangers_within: 0.1, most_of_typical: 0.4 };
}

/// The model's threshold, widened for as long as most pairs within it cannot be strangers (Benjamini
/// and Hochberg 1995).
pub(super) fn widest_threshold(problem: &Problem<'_>, walks: &[Walk], trust: Trust) -> Option<f32> {
    let sample = Vec::from_iter(walks.iter().step_by(walks.len().div_ceil(SAMPLE_WALKS)));
    let pairs = (0..sample.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
    let distances = Vec::from_iter(
        pairs.map(|[a, b]| problem.gauge.distance(&sample[a].look, &sample[b].look)),
    );
    let others = sample.len().saturating_sub(1);
    let widened = (1..others).find_map(|among| {
        let threshold = (problem.threshold)(among)?;
        let within = distances.iter().filter(|&&distance| distance <= threshold).count();
        let by_chance = FALSE_MATCH_RATE as f32 / among as f32 * distances.len() as f32;
        (by_chance <= trust.strangers_within * within as f32).then_some(threshold)
    });
    let threshold = widened.or((problem.threshold)(others))?;
    let typical =
        median(distances).filter(|&typical| typical > 0.0 && sample.len() >= FEWEST_TYPICAL);
    Some(typical.map_or(threshold, |typical| threshold.min(trust.most_of_typical * typical)))
}
