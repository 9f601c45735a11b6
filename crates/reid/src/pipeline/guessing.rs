//! Learns from tracks in rounds: encode, guess people, fit, and again.

use std::collections::BTreeMap;

use reid_core::{Context, Matrix, Metric, MetricLearner, Result, Side, TrainingSet};
use reid_track::{Candidates, Gauge, Guess, Look, Looks, Problem, Shot, Timetable, TravelTimes};

use super::examples::Examples;
use super::first_codes::FirstCodes;
use super::held_out::part;
use super::tracked::Timeline;

/// The share of the candidates that each round believes.
const SHARES: [f64; 4] = [0.7, 0.8, 0.9, 0.9];

/// Few frames make rounds cheap, and gain from smaller steps.
const FEW_FRAMES: usize = 2000;
const SLOW_SHARES: [f64; 8] = [0.5, 0.6, 0.7, 0.8, 0.9, 0.9, 1.0, 1.0];

/// The share from which the first travel times are learned, which go by looks alone.
const FIRST_SHARE: f64 = 0.6;

/// A learner gains nothing over the camera means from fewer people.
const FEWEST_PEOPLE: usize = 20;

/// Tracks, and the descriptors of their frames as the learner takes them.
#[derive(Debug)]
pub(super) struct Guessing<'a> {
    pub(super) timeline: &'a Timeline,
    /// Its people are the tracks.
    pub(super) frames: TrainingSet<'a>,
    pub(super) cx: &'a Context,
}

/// The last guess, and the metric that was fitted to it.
#[derive(Debug)]
pub(super) struct Learned {
    pub(super) guess: Guess,
    pub(super) metric: Box<dyn Metric>,
}

impl Guessing<'_> {
    /// Gives no metric if too few people could be guessed.
    pub(super) fn learn(
        &self,
        learner: &dyn MetricLearner,
        first: FirstCodes,
    ) -> Result<(Option<Learned>, TravelTimes)> {
        let (Timeline { cameras, tracks, .. }, cx) = (self.timeline, &self.cx.silent());
        let shares =
            if self.frames.samples().len() <= FEW_FRAMES { &SLOW_SHARES[..] } else { &SHARES };
        self.cx.progress("learning", 0, shares.len())?;
        let (mut candidates, mut times, trusted) =
            self.first_candidates(&*first.metric, first.codes)?;
        let mut learned = None;
        for (round, &share) in shares.iter().enumerate() {
            let guess = candidates.guess(tracks, &trusted, share);
            if guess.people.iter().filter(|own| own.len() > 1).count() < FEWEST_PEOPLE {
                break;
            }
            let (examples, rows) = self.joined(&guess)?;
            let metric =
                learner.fit(&examples.training_set(&rows, self.frames.samples().layout())?, cx)?;
            let codes = self.codes(&*metric)?;
            candidates = Candidates::find(
                tracks,
                &self.looks(&codes, &*metric)?,
                &times.timetable(cameras),
                cx,
            )?;
            times = candidates.travel_times(cameras, tracks, share);
            learned = Some(Learned { guess, metric });
            self.cx.progress("learning", round + 1, shares.len())?;
        }
        Ok((learned, times))
    }

    /// The candidates under a metric that has learned nothing of them, their travel times, and the
    /// pairs of cameras that seem to share people.
    pub(super) fn first_candidates(
        &self,
        metric: &dyn Metric,
        codes: Matrix,
    ) -> Result<(Candidates, TravelTimes, BTreeMap<[usize; 2], f32>)> {
        let Timeline { cameras, tracks, .. } = self.timeline;
        let looks = self.looks(&codes, metric)?;
        let by_looks = Candidates::find(tracks, &looks, &Timetable::default(), self.cx)?;
        let times = by_looks.travel_times(cameras, tracks, FIRST_SHARE);
        let timetable = times.timetable(cameras);
        let trusted = by_looks.trusted_pairs(&timetable);
        if times.routes().is_empty() {
            return Ok((by_looks, times, trusted));
        }
        let candidates = Candidates::find(tracks, &looks, &timetable, self.cx)?;
        let times = candidates.travel_times(cameras, tracks, FIRST_SHARE);
        Ok((candidates, times, trusted))
    }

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
        let (Timeline { cameras, tracks, frames }, codes) = (self.timeline, self.codes(metric)?);
        let shots = frames.iter().enumerate().map(|(track, own)| {
            let mut look = Look::default();
            own.iter().for_each(|&frame| look.absorb(&Look::of(codes.row(frame))));
            Shot { track, span: tracks[track].span, look, motion: None }
        });
        let problem = Problem {
            tracks,
            shots: &Vec::from_iter(shots),
            gauge: Gauge::of(metric),
            timetable: &times.timetable(cameras),
            same: &[],
            different: &[],
            caution: 0.0,
            threshold: &|_| None,
        };
        let linked = TravelTimes::learn(cameras, tracks, &problem.solve(&self.cx.silent())?.people);
        Ok(if 2 * linked.routes().len() > times.routes().len() { linked } else { times })
    }

    /// The frames of the people who have several tracks. The others would only teach that the
    /// cameras never differ.
    pub(super) fn joined(&self, guess: &Guess) -> Result<(Examples, Matrix)> {
        let (mut places, mut people) = (Vec::new(), Vec::new());
        for (person, own) in guess.people.iter().filter(|own| own.len() > 1).enumerate() {
            places.extend(own.iter().flat_map(|&track| &self.timeline.frames[track]));
            people.resize(places.len(), person);
        }
        let (examples, rows) = part(&self.frames, &places)?;
        Ok((Examples { people, ..examples }, rows))
    }

    pub(super) fn codes(&self, metric: &dyn Metric) -> Result<Matrix> {
        const BATCH: usize = 4096;
        let (frames, mut codes) =
            (self.frames.samples(), Matrix::zeros(0, metric.code_layout().dim()));
        for start in (0..frames.len()).step_by(BATCH) {
            let batch = frames.slice(start..frames.len().min(start + BATCH));
            codes.append(metric.encode(&batch, Side::Gallery, &self.cx.silent())?.view())?;
        }
        Ok(codes)
    }

    pub(super) fn looks<'m>(&self, codes: &Matrix, metric: &'m dyn Metric) -> Result<Looks<'m>> {
        let codes = self.frames.samples().mapped(codes, metric.code_layout())?;
        Ok(Looks::new(&codes, self.frames.people()?, metric))
    }
}
