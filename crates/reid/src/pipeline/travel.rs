//! Weighs the evidence of time against a metric's distances.

use reid_core::{Context, Labels, Metric, Result, TrainingSet};
use reid_track::TravelTimes;

use super::held_out::part;
use super::tracked::Timeline;
use crate::calibration::distances_among;

const SAMPLE_IMAGES: usize = 1000;

/// If looks and time were independent, this would be 1.
const TRUST: f32 = 0.52;

/// The travel times of people who are named.
pub(super) fn of_named(labels: &Labels) -> Result<TravelTimes> {
    if labels.as_slice().iter().all(|label| label.time().is_none()) {
        return Ok(TravelTimes::default());
    }
    let timeline = Timeline::of(labels)?;
    let mut people = vec![Vec::new(); labels.person_count()];
    for (track, frames) in timeline.frames.iter().enumerate() {
        people[labels.people()[frames[0]]].push(track);
    }
    Ok(TravelTimes::learn(&timeline.cameras, &timeline.tracks, &people))
}

/// One unit of evidence makes a match `e` times as likely. It is worth the distance over which the
/// nearest strangers become `e` times as many.
pub(super) fn weight(metric: &dyn Metric, data: &TrainingSet<'_>, cx: &Context) -> Result<f32> {
    let count = data.samples().len();
    let (sample, rows) =
        part(data, &Vec::from_iter((0..count).step_by(count.div_ceil(SAMPLE_IMAGES))))?;
    let distances = distances_among(metric, &sample.samples(&rows, data.samples().layout())?, cx)?;
    let spreads = distances.iter().zip(&sample.people).filter_map(|(row, own)| {
        let others = row.iter().zip(&sample.people).filter(|(_, other)| *other != own);
        let mut others = Vec::from_iter(others.map(|(&distance, _)| distance));
        others.sort_unstable_by(f32::total_cmp);
        let rank = (others.len() / 100).max(2);
        Some((others.get(3 * rank)? - others[rank]) / 3.0_f32.ln())
    });
    let spreads = Vec::from_iter(spreads);
    Ok(TRUST * spreads.iter().sum::<f32>() / spreads.len().max(1) as f32)
}
