//! Cuts the tracks that jump to somebody else, before anything is learned from them.
//!
//! A learner would make the two people of such a track look alike, and linking could then never tell
//! them apart. Within one view, even the first codes show the jump.

use rayon::prelude::*;
use reid_core::{Matrix, Result, Span};
use reid_linalg::dot;

use crate::codes::normalize;
use crate::jumps::{Jumps, Run};
use crate::{Timeline, Track};

/// It is lower than in linking, which can undo a wrong cut.
const CUT_SHARE: f32 = 0.22;

/// One odd frame is more often hidden or badly cropped than of somebody else.
const FEWEST_FRAMES: usize = 2;

/// A renumbered `timeline` with its tracks cut by the `codes` of its frames.
pub(super) fn mended(timeline: &Timeline, codes: &Matrix) -> Result<Timeline> {
    let runs = Vec::from_iter(timeline.frames.iter().map(|own| own[0]..own[0] + own.len()));
    let jumps = Jumps::of(&runs, |pair: [Run; 2]| {
        let [a, b] = pair.map(|run| direction(codes, run));
        Ok(Some(dot(&a, &b)))
    })?;
    let parts_of = |(&track, run): (&Track, &Run)| {
        // A name is certain, and without times the frames have no order.
        let parts = match track.person.is_none() && track.span.is_some() {
            true => jumps.cut(run, CUT_SHARE, FEWEST_FRAMES)?,
            false => vec![run.clone()],
        };
        Ok(Vec::from_iter(parts.into_iter().map(|own| (part(track, run, &own), own.collect()))))
    };
    let parts = timeline.tracks.par_iter().zip(&runs).map(parts_of).collect::<Result<Vec<_>>>()?;
    let mut parts: Vec<(Track, Vec<usize>)> = parts.concat();
    parts.sort_by_key(|(track, _)| (track.camera, track.span));
    let (tracks, frames) = parts.into_iter().unzip();
    Ok(Timeline { cameras: timeline.cameras.clone(), tracks, frames })
}

/// The frames of the `whole` track are taken to be evenly spread over its time.
fn part(track: Track, whole: &Run, frames: &Run) -> Track {
    let span = track.span.map(|span| {
        let step = span.seconds() / (whole.len() - 1).max(1) as f64;
        let start = span.start().shifted(step * (frames.start - whole.start) as f64);
        Span::between(start, span.end().shifted(-step * (whole.end - frames.end) as f64))
    });
    Track { span, ..track }
}

fn direction(codes: &Matrix, frames: Run) -> Vec<f32> {
    let mut sum = vec![0.0; codes.ncols()];
    frames.for_each(|at| sum.iter_mut().zip(codes.row(at)).for_each(|(sum, own)| *sum += own));
    normalize(&mut sum);
    sum
}

#[cfg(test)]
mod tests {
    use reid_core::Time;

    use super::*;

    /// Each track is its first second, and the person whom it shows in each second from then on.
    fn frames_after_mending(tracks: &[(f64, [usize; 4])], name: Option<usize>) -> Vec<Vec<usize>> {
        let strangers = (10..30).map(|person| (100.0 * person as f64, [person; 4]));
        let all = Vec::from_iter(tracks.iter().copied().chain(strangers));
        let track = |&(start, _): &(f64, _)| {
            let span = Span::of([start, start + 3.0].map(|own| Time::default().shifted(own)));
            Track { camera: 0, span, person: name }
        };
        let timeline = Timeline {
            cameras: vec!["door".to_owned()],
            tracks: all.iter().map(track).collect(),
            frames: (0..all.len()).map(|at| (4 * at..4 * at + 4).collect()).collect(),
        };
        let codes =
            Matrix::from_fn(4 * all.len(), 30, |at, who| f32::from(all[at / 4].1[at % 4] == who));
        let mut frames = mended(&timeline, &codes).unwrap().frames;
        frames.retain(|own| own[0] < 4 * tracks.len());
        frames
    }

    #[test]
    fn a_swap_is_cut_unless_the_tracks_are_named() {
        let swapped = [(0.0, [1, 1, 2, 2]), (0.5, [2, 2, 1, 1])];
        assert_eq!(frames_after_mending(&swapped, None), [[0, 1], [4, 5], [2, 3], [6, 7]]);
        assert_eq!(frames_after_mending(&swapped, Some(0)), [[0, 1, 2, 3], [4, 5, 6, 7]]);
    }

    #[test]
    fn one_odd_frame_is_no_swap() {
        assert_eq!(frames_after_mending(&[(0.0, [1, 1, 1, 2])], None), [[0, 1, 2, 3]]);
    }
}
