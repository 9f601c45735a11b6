//! The loop of self-training: encode the tracks, find pseudo-labels, fit the learner, and again.

use std::collections::BTreeMap;

use reid_core::{Matrix, Metric, MetricLearner, Result, Side, TrainingSet};
use reid_linalg::with_rows;

use super::candidates::Candidates;
use super::mending::mended;
use super::round::Round;
use super::{SelfTraining, Timeline};
use crate::TravelTimes;
use crate::codes::Codes;
use crate::cues::Timetable;

/// The share of the candidates that each round takes as pseudo-labels.
const SHARES: [f64; 4] = [0.7, 0.8, 0.9, 0.9];

/// With few frames, rounds are cheap, and more of them with smaller steps do better.
const FEW_FRAMES: usize = 2000;
const SLOW_SHARES: [f64; 8] = [0.5, 0.6, 0.7, 0.8, 0.9, 0.9, 1.0, 1.0];

/// The share from which the first travel times are learned, which go by looks alone.
const FIRST_SHARE: f64 = 0.6;

/// A learner gains nothing over the camera means from fewer people.
const FEWEST_PEOPLE: usize = 20;

impl SelfTraining<'_> {
    /// Starts from `codes`, which `first` made of the frames. Gives the last round, unless there were
    /// too few pseudo-labels, and the travel times.
    pub(super) fn rounds(
        &self,
        learner: &dyn MetricLearner,
        first: &dyn Metric,
        codes: &Matrix,
    ) -> Result<(Option<Round>, TravelTimes)> {
        if self.sure_groups.is_some() {
            return self.rounds_on_pure_tracks(learner, first, codes);
        }
        let (timeline, mut track_of) = (&mended(self.timeline, codes)?, vec![0; codes.nrows()]);
        for (track, own) in timeline.frames.iter().enumerate() {
            own.iter().for_each(|&frame| track_of[frame] = track);
        }
        let frames = &TrainingSet::new(self.frames.samples().clone(), &track_of)?;
        SelfTraining::new(timeline, frames, self.cx).rounds_on_pure_tracks(learner, first, codes)
    }

    fn rounds_on_pure_tracks(
        &self,
        learner: &dyn MetricLearner,
        first: &dyn Metric,
        codes: &Matrix,
    ) -> Result<(Option<Round>, TravelTimes)> {
        let (Timeline { cameras, tracks, .. }, cx) = (self.timeline, &self.cx.silent());
        let shares =
            if self.frames.samples().len() <= FEW_FRAMES { &SLOW_SHARES[..] } else { &SHARES };
        self.cx.progress("learning", 0, shares.len())?;
        let (mut candidates, mut times, trusted) = self.first_candidates(first, codes)?;
        let mut last = None;
        for (round, &share) in shares.iter().enumerate() {
            let labels = candidates.pseudo_labels(tracks, &trusted, share);
            // People of one track would only teach that the cameras never differ.
            let people = Vec::from_iter(labels.people.iter().filter(|own| own.len() > 1).cloned());
            if people.len() < FEWEST_PEOPLE {
                break;
            }
            let (examples, is_timed) = (self.frames_of(&people), !times.routes().is_empty());
            let metric = self.fit(learner, &examples)?;
            let codes = self.of_tracks(&self.encode(&*metric)?, &*metric)?;
            candidates = Candidates::find(tracks, &codes, &times.timetable(cameras), cx)?;
            times = candidates.travel_times(cameras, tracks, share);
            last = Some(Round { pairs: labels.pairs, examples, metric, is_timed });
            self.cx.progress("learning", round + 1, shares.len())?;
        }
        Ok((last, times))
    }

    /// Fits `learner` to some `rows` of the frames, which show these `people`.
    pub(super) fn fit(
        &self,
        learner: &dyn MetricLearner,
        (rows, people): &(Vec<usize>, Vec<usize>),
    ) -> Result<Box<dyn Metric>> {
        with_rows(self.frames.samples(), rows, |samples| {
            learner.fit(&TrainingSet::new(samples, people)?, &self.cx.silent())
        })
    }

    /// The rows of the frames of `people`, and the person of each.
    pub(super) fn frames_of(&self, people: &[Vec<usize>]) -> (Vec<usize>, Vec<usize>) {
        let rows = people.iter().enumerate().flat_map(|(person, tracks)| {
            let rows = tracks.iter().flat_map(|&track| &self.timeline.frames[track]);
            rows.map(move |&row| (row, person))
        });
        rows.unzip()
    }

    /// The travel times of the best matches under a metric that has learned nothing of them.
    pub(super) fn first_times(&self, metric: &dyn Metric) -> Result<TravelTimes> {
        match self.timeline.tracks.iter().any(|track| track.span.is_some()) {
            true => Ok(self.first_candidates(metric, &self.encode(metric)?)?.1),
            false => Ok(TravelTimes::default()),
        }
    }

    /// The candidates, their travel times, and the pairs of cameras that seem to share people.
    fn first_candidates(
        &self,
        metric: &dyn Metric,
        codes: &Matrix,
    ) -> Result<(Candidates, TravelTimes, BTreeMap<[usize; 2], f32>)> {
        let (Timeline { cameras, tracks, .. }, cx) = (self.timeline, self.cx);
        let codes = self.of_tracks(codes, metric)?;
        let by_looks = Candidates::find(tracks, &codes, &Timetable::default(), cx)?;
        let times = by_looks.travel_times(cameras, tracks, FIRST_SHARE);
        let timetable = times.timetable(cameras);
        let trusted = by_looks.trusted_pairs(&timetable);
        if times.routes().is_empty() {
            return Ok((by_looks, times, trusted));
        }
        let candidates = Candidates::find(tracks, &codes, &timetable, cx)?;
        let times = candidates.travel_times(cameras, tracks, FIRST_SHARE);
        Ok((candidates, times, trusted))
    }

    /// The gallery code of each frame.
    pub(super) fn encode(&self, metric: &dyn Metric) -> Result<Matrix> {
        const BATCH: usize = 4096;
        let (frames, mut codes) =
            (self.frames.samples(), Matrix::zeros(0, metric.code_layout().dim()));
        for start in (0..frames.len()).step_by(BATCH) {
            let batch = frames.slice(start..frames.len().min(start + BATCH));
            codes.append(metric.encode(&batch, Side::Gallery, &self.cx.silent())?.view())?;
        }
        Ok(codes)
    }

    /// The candidates by looks alone, from the `codes` that `metric` made of the frames.
    pub(super) fn candidates(&self, codes: &Matrix, metric: &dyn Metric) -> Result<Candidates> {
        Candidates::find(
            &self.timeline.tracks,
            &self.of_tracks(codes, metric)?,
            &Timetable::default(),
            self.cx,
        )
    }

    fn of_tracks<'m>(&self, codes: &Matrix, metric: &'m dyn Metric) -> Result<Codes<'m>> {
        let codes = self.frames.samples().mapped(codes, metric.code_layout())?;
        Ok(Codes::new(&codes, self.frames.people()?, metric))
    }
}
