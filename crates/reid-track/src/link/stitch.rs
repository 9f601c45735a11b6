//! Joins pieces on one camera across short gaps, by looks, position and speed.

use std::collections::HashMap;

use reid_core::{Context, Result};

use super::agglomerate::{Excludes, Judge, Merge, agglomerate};
use super::pieces::Piece;
use super::problem::Problem;
use crate::look::Norms;
use crate::motion::LONGEST_GAP;
use crate::people::People;
use crate::{Gauge, Look};

/// The sameness that speaks neither for nor against, and the evidence that a whole unit of it gives.
const NEUTRAL_SAMENESS: f32 = 0.55;
const LOOKS_WEIGHT: f32 = 8.5;

/// The evidence that the tracker itself went on from the one piece to the other.
const TRACKER_WEIGHT: f32 = 1.5;

/// A piece is compared with at most this many that start after it.
const MOST_FOLLOWERS: usize = 64;

pub(super) fn stitch(
    problem: &Problem<'_>,
    pieces: &[Piece],
    norms: Option<Norms>,
    people: &mut People,
    excludes: Excludes<'_>,
    cx: &Context,
) -> Result<Vec<Merge>> {
    let walks_on = continuations(problem, pieces);
    let (Some(norms), false) = (norms, walks_on.is_empty()) else { return Ok(Vec::new()) };
    let mut judge = Stitcher {
        gauge: problem.gauge,
        norms,
        caution: problem.caution,
        looks: vec![Look::default(); pieces.len()],
        continuations: vec![HashMap::new(); pieces.len()],
    };
    pieces
        .iter()
        .enumerate()
        .for_each(|(at, piece)| judge.looks[people.of(at)].absorb(&piece.look));
    walks_on
        .iter()
        .for_each(|&([a, b], evidence)| judge.note([people.of(a), people.of(b)], evidence));
    agglomerate(
        people,
        walks_on.into_iter().map(|(ends, _)| ends).collect(),
        &mut judge,
        excludes,
        cx,
    )
}

/// Each piece with those that start soon after its end, and the evidence that motion gives.
fn continuations(problem: &Problem<'_>, pieces: &[Piece]) -> Vec<([usize; 2], f32)> {
    let starts = pieces.iter().enumerate().filter_map(|(at, piece)| {
        Some((
            piece.track.camera,
            piece.track.span?.start,
            at,
            problem.shots[piece.shots.start].motion?,
        ))
    });
    let mut starts = Vec::from_iter(starts);
    starts.sort_by_key(|&(camera, start, at, _)| (camera, start, at));
    let mut found = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        let Some((span, motion)) = piece.track.span.zip(problem.shots[piece.shots.end - 1].motion)
        else {
            continue;
        };
        let first =
            starts.partition_point(|next| (next.0, next.1) <= (piece.track.camera, span.end));
        for &(camera, start, next, entry) in starts[first..].iter().take(MOST_FOLLOWERS) {
            let gap = (start - span.end) as f32 / 1e6;
            if camera != piece.track.camera || gap > LONGEST_GAP {
                break;
            }
            let is_next_piece = next == at + 1 && pieces[next].origin == piece.origin;
            let vouched = if is_next_piece { TRACKER_WEIGHT } else { 0.0 };
            found.push(([at, next], motion.leads_to(&entry, gap) + vouched));
        }
    }
    found
}

struct Stitcher<'a> {
    gauge: Gauge<'a>,
    norms: Norms,
    caution: f32,
    /// By person.
    looks: Vec<Look>,
    /// For each person, the best evidence that they walk on as each other one, or the other way.
    continuations: Vec<HashMap<usize, f32>>,
}

impl Stitcher<'_> {
    fn note(&mut self, [a, b]: [usize; 2], evidence: f32) {
        for (own, other) in [(a, b), (b, a)] {
            let best = self.continuations[own].entry(other).or_insert(evidence);
            *best = best.max(evidence);
        }
    }
}

impl Judge for Stitcher<'_> {
    fn margin(&self, people: &People, ends: [usize; 2]) -> f32 {
        let [a, b] = ends.map(|piece| people.of(piece));
        let sameness = self.norms.sameness(self.gauge.likeness(&self.looks[a], &self.looks[b]));
        let motion = self.continuations[a].get(&b).copied().unwrap_or(f32::NEG_INFINITY);
        motion + LOOKS_WEIGHT * (sameness - NEUTRAL_SAMENESS) - self.caution
    }

    fn absorb(&mut self, kept: usize, gone: usize) {
        let look = std::mem::take(&mut self.looks[gone]);
        self.looks[kept].absorb(&look);
        for (other, evidence) in std::mem::take(&mut self.continuations[gone]) {
            self.continuations[other].remove(&gone);
            self.note([kept, other], evidence);
        }
    }
}
