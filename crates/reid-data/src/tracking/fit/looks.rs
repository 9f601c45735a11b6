//! The few moments at which boxes are compared with the video.

use std::collections::{BTreeMap, BTreeSet};

use reid_core::Time;

use crate::tracking::row::TrackRow;
use crate::video::Video;

/// In this time a walker moves by about their own width.
const STEP_SECONDS: f64 = 0.4;

/// After a longer time, the light may have changed too.
const LONGEST_STEP_SECONDS: f64 = 2.5;

/// A box that overlaps none in another frame by this much has moved.
const STILL_OVERLAP: f32 = 0.7;

/// Looks come in a few runs, since a decoder cannot skip cheaply.
const RUNS: usize = 3;
const LOOKS_IN_RUN: usize = 14;

/// A frame of the video, its time and its rows.
type Step<'a> = (u64, Time, &'a [TrackRow]);

/// The boxes that move in one frame.
pub(super) struct Look {
    /// The video's numbers for a frame shortly before, this frame, and one shortly after.
    pub(super) frames: [u64; 3],
    pub(super) boxes: Vec<[f64; 4]>,
}

/// Which of the video's frames a tracker saw, if it counted only those.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::tracking) struct Stride {
    pub(in crate::tracking) length: u64,
    /// Whether it saw the last frame of each stride, and not the first.
    pub(in crate::tracking) sees_last: bool,
}

impl Stride {
    pub(in crate::tracking) fn frame_in_video(self, frame: u64) -> u64 {
        let skipped = if self.sees_last { 0 } else { self.length - 1 };
        frame.saturating_mul(self.length).saturating_sub(skipped)
    }
}

/// Looks from early, midway and late among the boxes that move. `frames` has the rows of each frame.
pub(super) fn choose(
    frames: &BTreeMap<u64, Vec<TrackRow>>,
    stride: Stride,
    video: &Video,
) -> Vec<Look> {
    let mut steps: Vec<Step<'_>> = Vec::new();
    for (&frame, rows) in frames {
        let frame = stride.frame_in_video(frame);
        let time = video.time_of(frame);
        let is_due = steps.last().is_none_or(|&(_, last, _)| time - last >= 0.99 * STEP_SECONDS);
        if is_due && video.has(frame) {
            steps.push((frame, time, rows));
        }
    }
    let look = |[before, now, after]: &[Step<'_>; 3]| {
        let moving = now.2.iter().filter(|row| has_moved(row, before.2) && has_moved(row, after.2));
        let boxes = Vec::from_iter(moving.map(|row| row.bounds()));
        let is_prompt = after.1 - before.1 <= 2.0 * LONGEST_STEP_SECONDS;
        (is_prompt && !boxes.is_empty())
            .then_some(Look { frames: [before.0, now.0, after.0], boxes })
    };
    let looks = Vec::from_iter(steps.array_windows().filter_map(look));
    let start = |run: usize| {
        let middle = looks.len() * (2 * run + 1) / (2 * RUNS);
        middle.saturating_sub(LOOKS_IN_RUN / 2)
    };
    let chosen =
        BTreeSet::from_iter((0..RUNS).flat_map(|run| start(run)..start(run) + LOOKS_IN_RUN));
    looks
        .into_iter()
        .enumerate()
        .filter(|(at, _)| chosen.contains(at))
        .map(|(_, look)| look)
        .collect()
}

/// A box whose track is not in the other frame may only flicker.
fn has_moved(row: &TrackRow, others: &[TrackRow]) -> bool {
    let overlap = |other: &TrackRow| other.bounding_box().overlap(row.bounding_box());
    others.iter().any(|other| other.track() == row.track())
        && others.iter().all(|other| overlap(other) < STILL_OVERLAP)
}
