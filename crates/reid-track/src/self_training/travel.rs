//! Travel times for a trained metric, and their weight against its distances.

use std::sync::Arc;

use reid_core::{Context, FittedCue, Labels, Metric, Result, Tracklet, TrainingSet};
use reid_linalg::{distances_among, strided};

use super::SelfTraining;
use crate::codes::means;
use crate::cues::SideBySide;
use crate::{Problem, Timeline, TravelTimes};

const SAMPLE_IMAGES: usize = 1000;

/// The evidence of time counts this much. If looks and time were independent, it would be 1.
const TRUST: f32 = 0.52;

impl TravelTimes {
    /// Learns them from `labels` that name everybody, and weighs them against `metric`, which was
    /// fitted to `data`.
    pub fn of_named(
        labels: &Labels,
        metric: &dyn Metric,
        data: &TrainingSet<'_>,
        cx: &Context,
    ) -> Result<Self> {
        if labels.as_slice().iter().all(|label| label.time().is_none()) {
            return Ok(Self::default());
        }
        let timeline = Timeline::of(labels)?;
        let mut people = vec![Vec::new(); labels.person_count()];
        for (track, frames) in timeline.frames.iter().enumerate() {
            people[labels.people()[frames[0]]].push(track);
        }
        let times = Self::learn(&timeline.cameras, &timeline.tracks, &people);
        match times.routes().is_empty() {
            true => Ok(times),
            false => Ok(times.with_weight(weight(metric, data, cx)?)),
        }
    }
}

impl SelfTraining<'_> {
    /// The travel times of whole people, as linking finds them with `times`. Best matches alone come
    /// from the shortest gaps, and would make every longer one seem unlikely.
    pub(super) fn times_of_linked(
        &self,
        metric: &dyn Metric,
        times: TravelTimes,
    ) -> Result<TravelTimes> {
        if times.routes().is_empty() {
            return Ok(times);
        }
        let track_of = self.frames.people()?;
        let codes = means(self.encode(metric)?.view(), track_of, self.timeline.tracks.len());
        let frames = track_of.chunk_by(|a, b| a == b);
        let tracklets = self.timeline.tracks.iter().zip(codes.iter().zip(frames)).enumerate();
        let tracklets = Vec::from_iter(tracklets.map(|(number, (track, (code, frames)))| {
            let tracklet =
                Tracklet::new(&self.timeline.cameras[track.camera], number).with_span(track.span);
            tracklet.with_code(code.to_vec(), frames.len() as f32)
        }));
        let cues = vec![Arc::new(SideBySide::new()) as Arc<dyn FittedCue>];
        let problem =
            Problem::new(&tracklets, cues).with_metric(metric).with_travel_times(Some(times));
        Ok(problem.solve(&self.cx.silent())?.travel_times().clone())
    }
}

/// The distance that one unit of log odds is worth under `metric`: the step over which an image's
/// nearest strangers become `e` times as many.
pub(super) fn weight(metric: &dyn Metric, data: &TrainingSet<'_>, cx: &Context) -> Result<f32> {
    let (count, people) = (data.samples().len(), data.people()?);
    let rows = Vec::from_iter(strided(0..count, SAMPLE_IMAGES));
    let distances = distances_among(metric, data.samples(), &rows, cx)?;
    let spreads = distances.iter().zip(&rows).filter_map(|(row, &own)| {
        let others = row.iter().zip(&rows).filter(|&(_, &other)| people[other] != people[own]);
        let mut others = Vec::from_iter(others.map(|(&distance, _)| distance));
        others.sort_unstable_by(f32::total_cmp);
        let rank = (others.len() / 100).max(2);
        Some((others.get(3 * rank)? - others[rank]) / 3.0_f32.ln())
    });
    let spreads = Vec::from_iter(spreads);
    Ok(TRUST * spreads.iter().sum::<f32>() / spreads.len().max(1) as f32)
}
