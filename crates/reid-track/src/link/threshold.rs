//! The distance within which two of a few walks are one person.

use super::problem::Problem;
use super::walks::Walk;
use crate::look::median;
use crate::plain::FALSE_MATCH_RATE;

const SAMPLE_WALKS: usize = 200;

/// The share of the pairs within a widened threshold that may be strangers, and the same where all
/// seem to be.
const STRANGERS_WITHIN: [f32; 2] = [0.4, 0.1];

/// In other light than the calibration's, everybody comes closer. So among enough walks, the threshold
/// stays under this share of their typical distance.
const MOST_OF_TYPICAL: f32 = 0.55;
const FEWEST_TYPICAL: usize = 8;

/// The model's threshold, widened for as long as most pairs within it cannot be strangers (Benjamini
/// and Hochberg 1995). Among those who `seem_strangers` it holds only if very many pairs are within it,
/// since a calibration from few tracks can be far off.
pub(super) fn widest_threshold(
    problem: &Problem<'_>,
    walks: &[Walk],
    seem_strangers: bool,
) -> Option<f32> {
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
        (by_chance <= STRANGERS_WITHIN[usize::from(seem_strangers)] * within as f32)
            .then_some(threshold)
    });
    let threshold = widened.or((problem.threshold)(others).filter(|_| !seem_strangers))?;
    let typical =
        median(distances).filter(|&typical| typical > 0.0 && sample.len() >= FEWEST_TYPICAL);
    Some(typical.map_or(threshold, |typical| threshold.min(MOST_OF_TYPICAL * typical)))
}
