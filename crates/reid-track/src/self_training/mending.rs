//! Mends a tracker's mistakes before anything is learned from its tracks.
//!
//! A learner would make the two people of a swapped track look alike, and the two tracks of somebody
//! who was lost for a moment look different. Within one view, even the first codes show both.

use rayon::prelude::*;
use reid_core::{Matrix, Result, Span};
use reid_linalg::dot;

use crate::codes::normalize;
use crate::jumps::{Jumps, Run};
use crate::statistics::median;
use crate::{Timeline, Track};

/// On the way from strangers to the halves of one track, a track is cut below the first share, and
/// goes on in another from the second. Unlike a cut in linking, a wrong one here teaches something false.
const CUT_SHARE: f32 = 0.22;
const JOIN_SHARE: f32 = 0.45;

/// Of the tracks that start soon after one has ended, this many are tried.
const MOST_SUCCESSORS: usize = 16;

/// A part of a track that shows one person.
struct Part {
    frames: Run,
    track: Track,
}

/// A renumbered `timeline` with its tracks cut and joined by the `codes` of its frames.
pub(super) fn mended(timeline: &Timeline, codes: &Matrix) -> Result<Timeline> {
    let runs = Vec::from_iter(timeline.frames.iter().map(|own| own[0]..own[0] + own.len()));
    let jumps = Jumps::of(&runs, |pair: [Run; 2]| {
        let [a, b] = pair.map(|run| direction(codes, run));
        Ok(Some(dot(&a, &b)))
    })?;
    let parts_of = |(&track, run): (&Track, &Run)| {
        let own = if is_doubted(&track) { jumps.cut(run, CUT_SHARE)? } else { vec![run.clone()] };
        Ok(Vec::from_iter(own.into_iter().map(|frames| Part::of(track, run, frames))))
    };
    let parts = timeline.tracks.par_iter().zip(&runs).map(parts_of).collect::<Result<Vec<_>>>()?;
    let mut parts = Vec::from_iter(parts.into_iter().flatten());
    parts.sort_by_key(|own| (own.track.camera, own.track.span));

    // Nobody is lost for longer than it usually takes to cross a view.
    let seconds = timeline.tracks.iter().filter_map(|own| Some(own.span?.seconds() as f32));
    let longest_loss = f64::from(median(seconds.collect()).unwrap_or(0.0));
    let pairs = (0..parts.len()).into_par_iter().flat_map_iter(|from| {
        successors(&parts, &parts[from].track, longest_loss).map(move |to| [from, to])
    });
    let offer = |pair: [usize; 2]| {
        let share = jumps.share(pair.map(|at| parts[at].frames.clone()))?;
        Ok(share.filter(|&own| own >= JOIN_SHARE).map(|own| (own, pair)))
    };
    let pairs = pairs.filter(|pair| pair.iter().all(|&at| is_doubted(&parts[at].track)));
    let offers = pairs.map(offer).filter_map(Result::transpose).collect::<Result<_>>()?;
    let joined = |chain: Vec<usize>| {
        let span = chain.iter().filter_map(|&at| parts[at].track.span).reduce(Span::with);
        let frames = chain.iter().flat_map(|&at| parts[at].frames.clone());
        (Track { span, ..parts[chain[0]].track }, Vec::from_iter(frames))
    };
    let (tracks, frames) = chains(parts.len(), offers).into_iter().map(joined).unzip();
    Ok(Timeline { cameras: timeline.cameras.clone(), tracks, frames })
}

/// A name is certain, and without times the frames have no order.
fn is_doubted(track: &Track) -> bool {
    track.person.is_none() && track.span.is_some()
}

impl Part {
    /// The frames of the `whole` track are taken to be evenly spread over its time.
    fn of(track: Track, whole: &Run, frames: Run) -> Self {
        let span = track.span.map(|span| {
            let step = span.seconds() / (whole.len() - 1).max(1) as f64;
            let start = span.start().shifted(step * (frames.start - whole.start) as f64);
            Span::between(start, span.end().shifted(-step * (whole.end - frames.end) as f64))
        });
        Self { frames, track: Track { span, ..track } }
    }
}

fn direction(codes: &Matrix, frames: Run) -> Vec<f32> {
    let mut sum = vec![0.0; codes.ncols()];
    frames.for_each(|at| sum.iter_mut().zip(codes.row(at)).for_each(|(sum, own)| *sum += own));
    normalize(&mut sum);
    sum
}

/// The places of the sorted `parts` that start on the camera of `track` within `seconds` after it.
fn successors(parts: &[Part], track: &Track, seconds: f64) -> impl Iterator<Item = usize> {
    let start = |own: &Part| (own.track.camera, own.track.span.map(Span::start));
    let [first, last] = [0.0, seconds].map(|gap| {
        let latest = (track.camera, track.span.map(|span| span.end().shifted(gap)));
        parts.partition_point(|own| start(own) <= latest)
    });
    (first..last).take(MOST_SUCCESSORS)
}

/// Strings `count` items together by the best `offers`, each from an earlier item to a later one.
fn chains(count: usize, mut offers: Vec<(f32, [usize; 2])>) -> Vec<Vec<usize>> {
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut next, mut is_first) = (vec![None; count], vec![true; count]);
    for (_, [from, to]) in offers {
        if next[from].is_none() && is_first[to] {
            (next[from], is_first[to]) = (Some(to), false);
        }
    }
    let chain = |first| std::iter::successors(Some(first), |&at| next[at]).collect();
    (0..count).filter(|&at| is_first[at]).map(chain).collect()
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
    fn a_swap_is_undone_unless_the_tracks_are_named() {
        let swapped = [(0.0, [1, 1, 2, 2]), (0.5, [2, 2, 1, 1])];
        assert_eq!(frames_after_mending(&swapped, None), [[0, 1, 6, 7], [4, 5, 2, 3]]);
        assert_eq!(frames_after_mending(&swapped, Some(0)), [[0, 1, 2, 3], [4, 5, 6, 7]]);
    }

    #[test]
    fn only_a_short_loss_is_bridged() {
        let lengths = [2.0, 5.0, 60.0]
            .map(|start| frames_after_mending(&[(0.0, [1; 4]), (start, [1; 4])], None)[0].len());
        assert_eq!(lengths, [4, 8, 4]);
    }
}
