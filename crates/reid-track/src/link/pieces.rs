//! Splits a track where it jumps to another person.

use std::ops::Range;

use rayon::prelude::*;

use super::problem::{Problem, Shot};
use crate::look::{Norms, median};
use crate::{Look, Span, Track};

/// The sameness that both sides of a cut need to stay together: where the boxes suggest a jump, where
/// they do not, and where one side is a single frame that may just be a bad one.
const AFTER_DOUBT: f32 = 0.85;
const WITHOUT_DOUBT: f32 = 0.45;
const BESIDE_ONE_FRAME: f32 = 0.15;

/// The shots on either side of a cut that are compared.
const WINDOW: usize = 3;

const SAMPLE_PAIRS: usize = 2000;

#[derive(Debug)]
pub(super) struct Piece {
    /// The tracker's track.
    pub(super) origin: usize,
    pub(super) shots: Range<usize>,
    pub(super) track: Track,
    pub(super) look: Look,
}

/// `None` if no track has two shots, or there is only one track.
pub(super) fn norms(problem: &Problem<'_>) -> Option<Norms> {
    let shots = problem.shots;
    let typical = |pairs: Vec<[&Shot; 2]>| {
        let sample = pairs.iter().step_by(pairs.len().div_ceil(SAMPLE_PAIRS).max(1));
        median(sample.map(|[a, b]| problem.gauge.likeness(&a.look, &b.look)).collect())
    };
    let neighbors =
        shots.array_windows().filter(|[a, b]| a.track == b.track).map(<[_; 2]>::each_ref);
    let distant = (1..8).flat_map(|eighths| {
        let shifted = shots.iter().cycle().skip(eighths * shots.len() / 8);
        shots.iter().zip(shifted).filter(|(a, b)| a.track != b.track).map(|(a, b)| [a, b])
    });
    Some(Norms { same_track: typical(neighbors.collect())?, stranger: typical(distant.collect())? })
}

/// The pieces of all tracks, in order. A track about which the user said something stays whole.
pub(super) fn split(problem: &Problem<'_>, norms: Option<Norms>) -> Vec<Piece> {
    let mut is_pinned = Vec::from_iter(problem.tracks.iter().map(|track| track.person.is_some()));
    problem
        .same
        .iter()
        .chain(problem.different)
        .flatten()
        .for_each(|&track| is_pinned[track] = true);
    let start_of = |track: usize| problem.shots.partition_point(|shot| shot.track < track);
    let pieces = (0..problem.tracks.len()).into_par_iter().flat_map_iter(|origin| {
        let all = start_of(origin)..start_of(origin + 1);
        let parts = match norms.filter(|_| !is_pinned[origin]) {
            Some(norms) => parts(problem, all, norms),
            None => vec![all],
        };
        parts.into_iter().map(move |shots| {
            let own = &problem.shots[shots.clone()];
            let span = own.iter().filter_map(|shot| shot.span).reduce(Span::with);
            let look = Look::pooled(own.iter().map(|shot| &shot.look));
            Piece { origin, shots, track: Track { span, ..problem.tracks[origin] }, look }
        })
    });
    pieces.collect()
}

/// Starts from single shots, and closes the cut whose sides are most alike until all that are left
/// are too unlike.
fn parts(problem: &Problem<'_>, all: Range<usize>, norms: Norms) -> Vec<Range<usize>> {
    let margin = |[start, cut, end]: [usize; 3]| {
        let (last, next) = (&problem.shots[cut - 1], &problem.shots[cut]);
        if last.span.zip(next.span).is_none_or(|(last, next)| last.end >= next.start) {
            return f32::INFINITY;
        }
        let sides = [start.max(cut.saturating_sub(WINDOW))..cut, cut..end.min(cut + WINDOW)];
        let [before, after] =
            sides.map(|side| Look::pooled(problem.shots[side].iter().map(|shot| &shot.look)));
        let needed = match next.motion {
            Some(motion) if motion.follows_doubt => AFTER_DOUBT,
            _ if before.weight.min(after.weight) < 2.0 => BESIDE_ONE_FRAME,
            _ => WITHOUT_DOUBT,
        };
        norms.sameness(problem.gauge.likeness(&before, &after)) - needed
    };
    let mut edges = Vec::from_iter(all.start..=all.end);
    let mut margins = Vec::from_iter(edges.array_windows().map(|&three| margin(three)));
    while let Some((best, _)) = (margins.iter().enumerate())
        .filter(|(_, margin)| **margin >= 0.0)
        .max_by(|a, b| a.1.total_cmp(b.1))
    {
        edges.remove(best + 1);
        margins.remove(best);
        for at in best.saturating_sub(1)..margins.len().min(best + 1) {
            margins[at] = margin([edges[at], edges[at + 1], edges[at + 2]]);
        }
    }
    edges.array_windows().map(|&[start, end]| start..end).collect()
}
