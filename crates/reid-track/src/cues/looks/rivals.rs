//! Judges a likeness against each track's own nearest rivals, as CSLS does (Conneau et al., 2018).
//!
//! Near the top, likenesses thin out exponentially. So a track's likeness to its `k`th nearest, and
//! the scale at which the next ones fall off, tell how many of all `n` tracks would reach any other
//! likeness by chance. The evidence is the logarithm of `n` over that number.

use std::collections::HashMap;

use rayon::prelude::*;
use reid_core::{Context, Result, Span, Tracklet};

use super::likeness::{Compared, Likeness};
use crate::blocks::blocks;
use crate::codes::Codes;
use crate::statistics::{highest, mean, median, tail_scale};

/// The rank that tells a track's level, on a large site and on a small one. Few people are seen more
/// often than that.
const RANK: usize = 20;
const LEAST_RANK: usize = 12;

/// The nearest tracks that are kept, which reach far enough down to tell the scale.
const KEPT: usize = 3 * RANK;

/// A best match is the best for both sides less often than for one, and so means more. This was
/// chosen by looking at Market-1501 and GRID.
const MUTUAL_EVIDENCE: f32 = 0.65;

const ROWS_AT_ONCE: usize = 512;

/// A pair's own scale is noisy, so it has this share beside the site's.
const OWN_SCALE_SHARE: f32 = 0.5;

/// Places and likenesses, best first.
type Nearest = Vec<(usize, f32)>;

#[derive(Debug, Default)]
pub(crate) struct Rivals {
    /// The level and the scale of each track, by its number.
    tails: HashMap<usize, [f32; 2]>,
    /// The mean scale, unless there are too few tracks to tell.
    scale: Option<f32>,
    /// The mean level, and the rank at which levels are taken.
    level: f32,
    rank: usize,
    /// The evidence of a pair that is just at its level.
    at_level: f32,
    /// The usual likeness of a track's nearest on another camera, unless there are too few to tell.
    pub(crate) best_across: Option<f32>,
    /// The places of each one's nearest, best first.
    pub(crate) nearest: Vec<Vec<usize>>,
}

impl Rivals {
    /// `tracks` all have codes, and each shows one person.
    pub(crate) fn of(tracks: &[&Tracklet], likeness: Likeness<'_>, cx: &Context) -> Result<Self> {
        let nearest = nearest(tracks, likeness, cx)?;
        let rank = (tracks.len().isqrt() / 3).clamp(LEAST_RANK, RANK).min(tracks.len() / 5).max(1);
        let tail = |(track, own): (&&Tracklet, &Nearest)| {
            let scores = Vec::from_iter(own.iter().map(|near| likeness.stretched(near.1)));
            Some((track.track(), tail_of(&scores, rank)?))
        };
        let mut tails = Vec::from_iter(tracks.iter().zip(&nearest).filter_map(tail));
        tails.sort_by_key(|own| own.0);
        let of_track = |parts: &[(usize, [f32; 2])]| {
            (parts[0].0, [0, 1].map(|at| mean(parts.iter().map(|own| own.1[at])).unwrap_or(0.0)))
        };
        let best_across = tracks.iter().zip(&nearest).filter_map(|(track, own)| {
            let across = own.iter().find(|near| tracks[near.0].camera_id() != track.camera_id());
            Some(likeness.stretched(across?.1))
        });
        Ok(Self {
            best_across: median(best_across.collect()).filter(|_| tracks.len() >= 3 * LEAST_RANK),
            tails: tails.chunk_by(|a, b| a.0 == b.0).map(of_track).collect(),
            scale: mean(tails.iter().map(|own| own.1[1])).filter(|scale| scale.is_normal()),
            level: mean(tails.iter().map(|own| own.1[0])).unwrap_or(0.0),
            rank,
            at_level: (tracks.len() as f32 / rank as f32).ln() + MUTUAL_EVIDENCE,
            nearest: nearest.iter().map(|own| own.iter().map(|near| near.0).collect()).collect(),
        })
    }

    pub(super) fn tail(&self, track: &Tracklet) -> [f32; 2] {
        self.known_tail(track.track()).unwrap_or_default()
    }

    pub(crate) fn known_tail(&self, track: usize) -> Option<[f32; 2]> {
        self.tails.get(&track).copied()
    }

    pub(crate) fn usual_tail(&self) -> [f32; 2] {
        [self.level, self.scale.unwrap_or(0.0)]
    }

    /// The tail of a new track, which has these `scores` with the known ones.
    pub(crate) fn tail_among(&self, scores: &[f32], likeness: Likeness<'_>) -> Option<[f32; 2]> {
        let scores = highest(scores, KEPT).into_iter().map(|own| likeness.stretched(own.1));
        tail_of(&Vec::from_iter(scores), self.rank)
    }

    pub(crate) fn without_nearest(self) -> Self {
        Self { nearest: Vec::new(), ..self }
    }

    /// `None` if there are too few rivals to tell.
    pub(super) fn log_odds(&self, pair: Compared) -> Option<f32> {
        let ([level, own_scale], scale) = (pair.tail, self.scale?);
        Some(
            self.at_level
                + (pair.of_tracks - level) / (scale + OWN_SCALE_SHARE * (own_scale - scale)),
        )
    }
}

/// The level and the scale of descending `scores`.
fn tail_of(scores: &[f32], rank: usize) -> Option<[f32; 2]> {
    let scale = tail_scale(scores, rank)?;
    Some([scores[rank - 1], scale])
}

fn nearest(tracks: &[&Tracklet], likeness: Likeness<'_>, cx: &Context) -> Result<Vec<Nearest>> {
    let codes = Codes::of_tracklets(tracks, likeness.opaque())?;
    let times = Vec::from_iter(tracks.iter().map(|own| own.span().map(Span::middle)));
    let (blocks, mut nearest) = (blocks(&times, &codes), vec![Vec::new(); tracks.len()]);
    let (mut done, total) = (0, blocks.iter().map(Vec::len).sum());
    for block in &blocks {
        for rows in block.chunks(ROWS_AT_ONCE) {
            let scores = codes.likeness(rows, block, &cx.silent())?;
            let best_of_row = |(scores, &row): (&[f32], &usize)| {
                let new = highest(scores, KEPT + 1).into_iter().map(|(at, own)| (block[at], own));
                best_of(&nearest[row], new.filter(|near| near.0 != row))
            };
            let best: Vec<_> =
                scores.as_slice().par_chunks(block.len()).zip(rows).map(best_of_row).collect();
            rows.iter().zip(best).for_each(|(&row, best)| nearest[row] = best);
            done += rows.len();
            cx.progress("linking", done, total)?;
        }
    }
    Ok(nearest)
}

fn best_of(old: &[(usize, f32)], new: impl Iterator<Item = (usize, f32)>) -> Nearest {
    let mut all = Vec::from_iter(old.iter().copied().chain(new));
    all.sort_by_key(|near| near.0);
    all.dedup_by_key(|near| near.0);
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all[..all.len().min(KEPT)].to_vec()
}
