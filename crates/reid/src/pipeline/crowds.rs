//! Calibrates on tracks: those that one camera sees at once are surely different people.

use reid_core::{Error, Matrix, Result};
use reid_track::simultaneous;

use super::tracked::Timeline;
use crate::calibration::{Measurements, Passage};

/// Tracks are taken in runs of this many, so that those seen together stay together.
const RUN: usize = 20;

const MOST_TRACKS: usize = 2000;
const MOST_IN_A_CROWD: usize = 300;
const FRAMES_PER_TRACK: usize = 3;

/// Frames of one pair of tracks are too alike to count apart.
const FEWEST_PAIRS: usize = 30;

/// Some tracks of a timeline, camera by camera.
#[derive(Debug)]
pub(super) struct Crowds<'a> {
    timeline: &'a Timeline,
    crowds: Vec<Vec<usize>>,
}

impl<'a> Crowds<'a> {
    /// Takes about `share` of the tracks, which are in order of camera and time. Fails if too few of
    /// them are known to differ.
    pub(super) fn of(timeline: &'a Timeline, share: f64) -> Result<Self> {
        let tracks = &timeline.tracks;
        let share = share.min(MOST_TRACKS as f64 / tracks.len() as f64);
        let runs_before = |run: usize| (share * run as f64).ceil();
        let chosen =
            (0..tracks.len()).filter(|at| runs_before(at / RUN + 1) > runs_before(at / RUN));
        let chosen = Vec::from_iter(chosen);
        let own = Vec::from_iter(chosen.iter().map(|&at| tracks[at]));
        let named = own.iter().filter(|track| track.person.is_some()).count();
        let pairs = simultaneous(&own, RUN).len() + named.saturating_sub(1);
        if pairs < FEWEST_PAIRS {
            return Err(Error::input(format!(
                "that takes {FEWEST_PAIRS} pairs of tracks that one camera sees at the same time, \
                 and there are {pairs} to spare"
            )));
        }
        let cameras = chosen.chunk_by(|&a, &b| tracks[a].camera == tracks[b].camera);
        let crowds = cameras.flat_map(|own| {
            own.chunks(own.len().div_ceil(own.len().div_ceil(MOST_IN_A_CROWD))).map(<[_]>::to_vec)
        });
        Ok(Self { timeline, crowds: crowds.collect() })
    }

    /// The places of all their frames.
    pub(super) fn frames(&self) -> impl Iterator<Item = usize> {
        self.crowds.iter().flatten().flat_map(|&track| self.timeline.frames[track].iter().copied())
    }

    /// `distances` gives those among the frames at some places.
    pub(super) fn measure(
        &self,
        distances: impl Fn(&[usize]) -> Result<Matrix>,
    ) -> Result<Measurements> {
        let (tracks, mut measured) = (&self.timeline.tracks, Measurements::default());
        for crowd in &self.crowds {
            let mut places = Vec::new();
            let passage = |&track: &usize| {
                let (own, first) = (&self.timeline.frames[track], places.len());
                places.extend(own.iter().step_by(own.len().div_ceil(FRAMES_PER_TRACK)));
                let person = tracks[track].person.map_or(track, |name| tracks.len() + name);
                let camera = self.timeline.camera_id(track);
                Passage { frames: (first..places.len()).collect(), camera, person }
            };
            let passages = Vec::from_iter(crowd.iter().map(passage));
            let differ = |a: usize, b: usize| {
                let (a, b) = (&tracks[crowd[a]], &tracks[crowd[b]]);
                a.person.zip(b.person).map_or_else(|| a.is_beside(b), |(a, b)| a != b)
            };
            measured.add(&distances(&places)?, &passages, differ);
        }
        Ok(measured.of_one_camera())
    }
}
