//! Each walk's nearest others, by looks and by looks and time.

use rayon::prelude::*;
use reid_core::{Context, Result};
use reid_linalg::Rng;

use crate::blocks::blocks;
use crate::look::Bulk;
use crate::looks::highest;
use crate::sharing::{RANKS, Ranking, mean, scale_of};
use crate::{Gauge, Looks, Timetable, Track};

/// Time cannot lift anybody from further down than this to the top.
const KEPT: usize = 128;

const ROWS_AT_ONCE: usize = 512;
const CROWDING_NEIGHBORS: usize = 10;
const SAMPLE_PAIRS: usize = 50_000;

/// Places and scores, best first.
pub(super) type Nearest = Vec<(usize, f32)>;

#[derive(Debug)]
pub(super) struct Neighbors {
    /// By likeness. Those seen beside a walk are left out.
    pub(super) nearest: Vec<Nearest>,
    pub(super) bulk: Bulk,
}

impl Neighbors {
    pub(super) fn find(
        tracks: &[Track],
        looks: &Looks<'_>,
        timetable: &Timetable,
        cx: &Context,
    ) -> Result<Self> {
        let mut found = Self { nearest: vec![Vec::new(); tracks.len()], bulk: Bulk::default() };
        let blocks = blocks(tracks, looks, timetable);
        let (mut done, total) = (0, blocks.iter().map(Vec::len).sum());
        for block in &blocks {
            for rows in block.chunks(ROWS_AT_ONCE) {
                let mut likeness = looks.likeness(rows, block, &cx.silent())?;
                let is_other =
                    |row: usize, at: usize| at != row && !tracks[row].is_beside(&tracks[at]);
                let sample = likeness.iter().zip(rows).step_by(8).flat_map(|(scores, &row)| {
                    scores.iter().zip(block).filter(move |(_, at)| is_other(row, **at))
                });
                sample.for_each(|(&score, _)| found.bulk.add(score));

                let best = likeness.as_mut_slice().par_chunks_mut(block.len()).zip(rows).map(
                    |(scores, &row)| {
                        let excluded =
                            scores.iter_mut().zip(block).filter(|(_, at)| !is_other(row, **at));
                        excluded.for_each(|(score, _)| *score = f32::NEG_INFINITY);
                        let new = highest(scores, KEPT)
                            .into_iter()
                            .map(|(place, score)| (block[place], score));
                        merged(&found.nearest[row], new)
                    },
                );
                let best: Vec<_> = best.collect();
                rows.iter().zip(best).for_each(|(&row, best)| found.nearest[row] = best);
                done += rows.len();
                cx.progress("linking", done, total)?;
            }
        }
        Ok(found)
    }

    /// The fall in likeness over which neighbors become `e` times as many.
    pub(super) fn scale(&self) -> Option<f32> {
        let scale = |own: &Nearest| {
            scale_of(&Vec::from_iter(own.iter().map(|near| near.1)), self.nearest.len())
        };
        mean(self.nearest.iter().filter_map(scale)).filter(|scale| scale.is_normal())
    }

    /// The rankings by looks alone, less each neighbor's crowding.
    pub(super) fn rankings(
        &self,
        tracks: &[Track],
        gauge: Gauge<'_>,
        timetable: &Timetable,
    ) -> Vec<Ranking> {
        let crowding = |own: &Nearest| {
            mean(own.iter().take(CROWDING_NEIGHBORS).map(|near| gauge.stretched(near.1)))
                .unwrap_or(0.0)
        };
        let crowding = Vec::from_iter(self.nearest.iter().map(crowding));
        // Routes were learned over another length of time, so chance need not have a ratio of 1.
        let mut rng = Rng::new(0);
        let pairs = (0..SAMPLE_PAIRS).map(|_| [0; 2].map(|_| rng.below(tracks.len())));
        let ratios = pairs
            .filter(|[a, b]| a != b)
            .filter_map(|[a, b]| timetable.ratio(&tracks[a], &tracks[b]));
        let by_chance = mean(ratios).unwrap_or(1.0);

        let ranking = |(own, track): (&Nearest, &Track)| {
            let corrected =
                own.iter().map(|&(at, likeness)| gauge.stretched(likeness) - crowding[at] / 2.0);
            let best = highest(&Vec::from_iter(corrected), RANKS.min(tracks.len() / 3) + 1);
            let ratio = |&(place, _): &(usize, f32)| {
                Some(timetable.ratio(track, &tracks[own[place].0])? / by_chance)
            };
            Ranking {
                scores: best.iter().map(|near| near.1).collect(),
                time_ratios: best.iter().map(ratio).collect(),
            }
        };
        self.nearest.par_iter().zip(tracks).map(ranking).collect()
    }

    /// The same neighbors with `weight` times the evidence of time added.
    pub(super) fn with_time(
        mut self,
        tracks: &[Track],
        timetable: &Timetable,
        weight: f32,
    ) -> Self {
        self.nearest.par_iter_mut().zip(tracks).for_each(|(own, track)| {
            own.iter_mut()
                .for_each(|(at, score)| *score += weight * timetable.evidence(track, &tracks[*at]));
            own.sort_by(|a, b| b.1.total_cmp(&a.1));
        });
        self
    }
}

fn merged(old: &Nearest, new: impl Iterator<Item = (usize, f32)>) -> Nearest {
    let mut all = Vec::from_iter(old.iter().copied().chain(new));
    all.sort_by_key(|near| near.0);
    all.dedup_by_key(|near| near.0);
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all[..all.len().min(KEPT)].to_vec()
}
