//! Calibrates without labels: tracks that one camera sees at once are surely different people.

use std::collections::HashSet;

use reid_core::{Context, Error, Matrix, Metric, Result, Samples};
use reid_linalg::{distances_among, strided};

use crate::measurements::{Measurements, Observation};
use crate::{Calibration, Training};

/// Tracks are sampled in runs of this many, so that those seen together stay together.
const RUN: usize = 20;

const MOST_TRACKS: usize = 2000;
const MOST_IN_A_CROWD: usize = 300;
const FRAMES_PER_TRACK: usize = 3;

/// Pairs of tracks, not of frames: the frames of one track are too alike to count apart.
const FEWEST_PAIRS: usize = 30;

impl Calibration {
    /// Measures `tracks` whose people the model has not learned. They must be in order of camera and
    /// time. `distances` gives those among the frames at some rows. Fails if too few tracks are known
    /// to differ.
    pub fn of_new_tracks(
        tracks: &[Observation],
        distances: impl Fn(&[usize]) -> Result<Matrix>,
    ) -> Result<Self> {
        Self::fit(&measure(&sample(tracks, 1.0)?, distances)?)
    }

    /// The same for `tracks` whose frames are rows of `descriptors`. If `metric` had a `training` on
    /// them, `share` of them is measured under a second fit without their people.
    pub fn of_tracks(
        metric: &dyn Metric,
        descriptors: &Samples<'_>,
        tracks: &[Observation],
        training: Option<&Training<'_>>,
        share: f64,
        cx: &Context,
    ) -> Result<Self> {
        let chosen = sample(tracks, if training.is_some() { share } else { 1.0 })?;
        cx.progress("calibrating", 0, 1)?;
        let cx = &cx.silent();
        let refit = training.map(|training| {
            let measured = HashSet::<_>::from_iter(chosen.iter().flat_map(|track| &track.frames));
            let is_measured = |&example: &usize| measured.contains(&training.rows[example]);
            let staying = training.lineup.iter().filter(|own| !own.iter().any(is_measured));
            let staying = Vec::from_iter(staying);
            if staying.len() < 2 {
                return Err(Error::input("there are too few tracks to keep some from the learner"));
            }
            training.refit(metric, descriptors, &staying, cx)
        });
        let refit = refit.transpose()?;
        let (metric, scale) = refit.as_ref().map_or((metric, 1.0), |(own, scale)| (&**own, *scale));
        let measured = measure(&chosen, |rows| distances_among(metric, descriptors, rows, cx))?;
        Self::fit(&measured.scaled(scale))
    }
}

/// About `share` of the tracks. Fails if too few of them are known to differ.
fn sample(tracks: &[Observation], share: f64) -> Result<Vec<&Observation>> {
    let share = share.min(MOST_TRACKS as f64 / tracks.len() as f64);
    let runs_before = |run: usize| (share * run as f64).ceil();
    let runs = tracks.chunks(RUN).enumerate();
    let runs = runs.filter(|&(run, _)| runs_before(run + 1) > runs_before(run));
    let chosen = Vec::from_iter(runs.flat_map(|(_, own)| own));
    let named = chosen.iter().filter(|track| track.person.is_some()).count();
    let pairs = simultaneous_pairs(chosen.clone()) + named.saturating_sub(1);
    if pairs < FEWEST_PAIRS {
        return Err(Error::input(format!(
            "that takes {FEWEST_PAIRS} pairs of tracks that one camera sees at the same time, and \
             there are {pairs} to spare"
        )));
    }
    Ok(chosen)
}

fn simultaneous_pairs(mut tracks: Vec<&Observation>) -> usize {
    tracks.sort_by_key(|track| (track.camera, track.span.map(|span| span.start())));
    let beside = |at: usize| {
        tracks[at + 1..].iter().take(RUN).take_while(|later| later.is_beside(tracks[at])).count()
    };
    (0..tracks.len()).map(beside).sum()
}

/// Compares the tracks of each camera with each other, in crowds of a bounded size.
fn measure(
    tracks: &[&Observation],
    distances: impl Fn(&[usize]) -> Result<Matrix>,
) -> Result<Measurements> {
    let cameras = tracks.chunk_by(|a, b| a.camera == b.camera);
    let size = |count: usize| count.div_ceil(count.div_ceil(MOST_IN_A_CROWD));
    let mut measured = Measurements::default();
    for crowd in cameras.flat_map(|own| own.chunks(size(own.len()))) {
        let mut rows = Vec::new();
        let crowd = Vec::from_iter(crowd.iter().map(|&track| {
            let first = rows.len();
            rows.extend(strided(track.frames.iter(), FRAMES_PER_TRACK));
            Observation { frames: (first..rows.len()).collect(), ..*track }
        }));
        measured.add(&distances(&rows)?, &crowd);
    }
    Ok(measured.of_one_camera())
}
