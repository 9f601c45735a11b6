//! Learns from tracks in rounds: encode, guess people, fit, and again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use reid_core::{
    Context, FittedCue, Matrix, Metric, MetricLearner, Result, Samples, Side, Tracklet, TrainingSet,
};

use super::{Candidates, Guess};
use crate::codes::means;
use crate::cues::SideBySide;
use crate::{Codes, Problem, Timetable, Track, TravelTimes};

/// The share of the candidates that each round believes.
const SHARES: [f64; 4] = [0.7, 0.8, 0.9, 0.9];

/// Few frames make rounds cheap, and gain from smaller steps.
const FEW_FRAMES: usize = 2000;
const SLOW_SHARES: [f64; 8] = [0.5, 0.6, 0.7, 0.8, 0.9, 0.9, 1.0, 1.0];

/// The share from which the first travel times are learned, which go by looks alone.
const FIRST_SHARE: f64 = 0.6;

/// A learner gains nothing over the camera means from fewer people.
const FEWEST_PEOPLE: usize = 20;

/// Longer descriptors vary in no more directions than about this many.
const MOST_DIRECTIONS: usize = 2000;

/// A guess is mostly right from this mean sureness on. It was chosen by looking at GRID, parts of
/// Market-1501 and generated sites.
const LEAST_SURENESS: f32 = 0.35;

/// Tracks, and the descriptors of their frames as a learner takes them.
#[derive(Debug, Clone, Copy)]
pub struct Rounds<'a> {
    cameras: &'a [String],
    tracks: &'a [Track],
    frames: &'a TrainingSet<'a>,
    cx: &'a Context,
}

impl<'a> Rounds<'a> {
    /// `cameras` are the sorted names of those of `tracks`. The people of `frames` are the tracks'
    /// places, in ascending order.
    pub fn new(
        cameras: &'a [String],
        tracks: &'a [Track],
        frames: &'a TrainingSet<'a>,
        cx: &'a Context,
    ) -> Self {
        Self { cameras, tracks, frames, cx }
    }

    /// Starts from `codes`, which `first` made of the frames. It gives the last guess with the metric
    /// that was fitted to it, unless too few people could be guessed, and the travel times.
    pub fn learn(
        &self,
        learner: &dyn MetricLearner,
        first: &dyn Metric,
        codes: &Matrix,
    ) -> Result<(Option<Learned>, TravelTimes)> {
        let (Self { cameras, tracks, .. }, cx) = (*self, &self.cx.silent());
        let shares =
            if self.frames.samples().len() <= FEW_FRAMES { &SLOW_SHARES[..] } else { &SHARES };
        self.cx.progress("learning", 0, shares.len())?;
        let (mut candidates, mut times, trusted) = self.first_candidates(first, codes)?;
        let mut learned = None;
        for (round, &share) in shares.iter().enumerate() {
            let guess = candidates.guess(tracks, &trusted, share);
            // People of one track would only teach that the cameras never differ.
            let people = Vec::from_iter(guess.people.iter().filter(|own| own.len() > 1).cloned());
            if people.len() < FEWEST_PEOPLE {
                break;
            }
            let metric = self.fit(learner, &people)?;
            let codes = self.of_tracks(&self.encode(&*metric)?, &*metric)?;
            candidates = Candidates::find(tracks, &codes, &times.timetable(cameras), cx)?;
            times = candidates.travel_times(cameras, tracks, share);
            learned = Some(Learned { guess: Guess { people, ..guess }, metric });
            self.cx.progress("learning", round + 1, shares.len())?;
        }
        Ok((learned, times))
    }

    /// Fits `learner` to `people`, each a list of tracks.
    pub fn fit(
        &self,
        learner: &dyn MetricLearner,
        people: &[Vec<usize>],
    ) -> Result<Box<dyn Metric>> {
        let (frames, (places, people)) = (self.frames.samples(), self.frames_of(people)?);
        let rows = frames.rows().select(&places);
        let cameras = Vec::from_iter(places.iter().map(|&at| frames.sample(at).camera()));
        let samples = Samples::new(&rows).with_layout(frames.layout())?.with_cameras(&cameras)?;
        learner.fit(&TrainingSet::new(samples, &people)?, &self.cx.silent())
    }

    /// Whether the `sure` groups of tracks hold people of every pair of cameras, so that none need
    /// be guessed.
    pub fn spans_all_cameras(&self, sure: &[Vec<usize>]) -> bool {
        let camera = |&track: &usize| self.tracks[track].camera;
        let pairs = sure
            .iter()
            .flat_map(|own| own.iter().flat_map(|a| own.iter().map(move |b| [a, b].map(camera))));
        BTreeSet::from_iter(pairs).len()
            == BTreeSet::from_iter(sure.iter().flatten().map(camera)).len().pow(2)
    }

    /// The places of the frames of `people`, and the person of each.
    pub fn frames_of(&self, people: &[Vec<usize>]) -> Result<(Vec<usize>, Vec<usize>)> {
        let track_of = self.frames.people()?;
        let start = |track: usize| track_of.partition_point(|&own| own < track);
        let of_person = |(person, tracks): (usize, &Vec<usize>)| {
            Vec::from_iter(
                tracks
                    .iter()
                    .flat_map(|&track| start(track)..start(track + 1))
                    .map(|frame| (frame, person)),
            )
        };
        Ok(people.iter().enumerate().flat_map(of_person).unzip())
    }

    /// The travel times of the best matches under a metric that has learned nothing of them.
    pub fn first_times(&self, metric: &dyn Metric) -> Result<TravelTimes> {
        match self.tracks.iter().any(|track| track.span.is_some()) {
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
        let (Self { cameras, tracks, cx, .. }, codes) = (*self, self.of_tracks(codes, metric)?);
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

    /// The travel times of whole people, as linking finds them with `times`. Best matches alone come
    /// from the shortest gaps, and would make every longer one seem unlikely.
    pub fn times_of_linked(&self, metric: &dyn Metric, times: TravelTimes) -> Result<TravelTimes> {
        if times.routes().is_empty() {
            return Ok(times);
        }
        let track_of = self.frames.people()?;
        let codes = means(self.encode(metric)?.view(), track_of, self.tracks.len());
        let frames = track_of.chunk_by(|a, b| a == b);
        let tracklets = self.tracks.iter().zip(codes.iter().zip(frames)).enumerate();
        let tracklets = Vec::from_iter(tracklets.map(|(number, (track, (code, frames)))| {
            let tracklet = Tracklet::new(&self.cameras[track.camera], number).with_span(track.span);
            tracklet.with_code(code.to_vec(), frames.len() as f32)
        }));
        let cues = vec![Arc::new(SideBySide::new()) as Arc<dyn FittedCue>];
        let problem =
            Problem::new(&tracklets, cues).with_metric(metric).with_travel_times(Some(times));
        Ok(problem.solve(&self.cx.silent())?.travel_times().clone())
    }

    /// The gallery code of each frame.
    pub fn encode(&self, metric: &dyn Metric) -> Result<Matrix> {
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
    pub fn candidates(&self, codes: &Matrix, metric: &dyn Metric) -> Result<Candidates> {
        Candidates::find(
            self.tracks,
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

/// The last guess, and the metric that was fitted to it.
#[derive(Debug)]
pub struct Learned {
    /// The people who have several tracks.
    pub guess: Guess,
    /// What the learner made of them.
    pub metric: Box<dyn Metric>,
}

impl Learned {
    /// Whether the metric can judge the very tracks that it was fitted to. A learner with more
    /// directions than guesses makes the wrong guesses look as alike as the right ones, which does no
    /// harm only if most are right.
    pub fn can_judge(&self) -> bool {
        let pairs = self.guess.pairs.values();
        let joins: usize = pairs.clone().map(|pair| pair.joined).sum();
        let sure: f32 = pairs.map(|pair| pair.joined as f32 * pair.sureness).sum();
        joins >= self.metric.input_dim().min(MOST_DIRECTIONS)
            || sure >= LEAST_SURENESS * joins as f32
    }
}
