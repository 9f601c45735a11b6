//! The best matches between two cameras.
//!
//! A best match's *lead* is its gap to the second best. Among strangers, whose scores have an
//! exponential tail of scale `σ`, the `i`th gap between a track's sorted scores is on average `σ / i`
//! (Rényi 1953). So `σ` is estimated from the later gaps, and a mean lead well over `σ` shows that
//! many best matches are true.

use std::collections::HashSet;

use rayon::prelude::*;
use reid_core::{Context, Matrix, Result};

use crate::Track;
use crate::codes::{Codes, transposed};
use crate::cues::Timetable;
use crate::statistics::highest;

/// CSLS (Conneau et al., ICLR 2018) takes from a likeness each track's mean likeness to this many
/// nearest on the other camera. That keeps common looks from matching everyone.
const NEIGHBORS: usize = 10;

/// The gaps from which the scale is estimated.
const FIRST_GAP: usize = 5;
const LAST_GAP: usize = 16;

/// A lead counts up to this many scales, so that a few obvious matches do not speak for all.
const LONGEST_LEAD: f32 = 3.0;

/// The mean lead among strangers, in scales. It is under 1, as real scores thin out faster.
const STRANGERS_LEAD: f32 = 0.7;

/// The most that strangers were seen to reach.
const STRANGERS_LONGEST_LEAD: f32 = 0.85;

#[derive(Debug, Clone, Copy)]
pub(super) struct Match {
    pub(super) tracks: [usize; 2],
    /// The CSLS score, in scales.
    pub(super) score: f32,
}

#[derive(Debug, Default)]
pub(super) struct CameraPair {
    matches: Vec<Match>,
    /// By looks alone, in scales.
    leads: Vec<f32>,
}

impl CameraPair {
    /// Compares the tracks of one camera with those of another, or with each other.
    pub(super) fn compare(
        tracks: &[Track],
        sides: [&[usize]; 2],
        looks: &Codes<'_>,
        timetable: &Timetable,
        cx: &Context,
    ) -> Result<Self> {
        let [rows, columns] = sides.map(|side| Vec::from_iter(side.iter().map(|&at| tracks[at])));
        let mut scores = looks.likeness(sides[0], sides[1], cx)?;
        if rows[0].camera == columns[0].camera {
            for (row, track) in rows.iter().enumerate() {
                let others = scores.row_mut(row).iter_mut().zip(&columns).enumerate();
                others
                    .filter(|(column, (_, other))| *column == row || track.is_beside(other))
                    .for_each(|(_, (score, _))| *score = f32::NEG_INFINITY);
            }
        }
        let mut rankings = Rankings::of(&scores);
        let Some(scale) = rankings.scale() else { return Ok(Self::default()) };
        let leads = rankings.leads(scale);
        if timetable.information(rows[0].camera, columns[0].camera) > 0.0 {
            timetable.add_evidence(&mut scores, scale, [&rows, &columns]);
            rankings = Rankings::of(&scores);
        }
        let matches = rankings.mutual_best().map(|(row, column, score)| Match {
            tracks: [sides[0][row], sides[1][column]],
            score: score / scale,
        });
        Ok(Self { matches: matches.collect(), leads })
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.absorb_leads(&other);
        self.matches.extend(other.matches);
    }

    pub(super) fn absorb_leads(&mut self, other: &Self) {
        self.leads.extend(&other.leads);
    }

    /// Puts the surest first, and keeps one match for each track.
    pub(super) fn settle(&mut self) {
        self.matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut taken = HashSet::new();
        self.matches.retain(|one| {
            let is_free = one.tracks.iter().all(|track| !taken.contains(track));
            taken.extend(one.tracks.into_iter().filter(|_| is_free));
            is_free
        });
    }

    pub(super) fn surest(&self, share: f64) -> &[Match] {
        &self.matches[..(share * self.matches.len() as f64) as usize]
    }

    pub(super) fn standout(&self) -> f32 {
        self.mean_lead(LONGEST_LEAD)
    }

    /// How much longer the leads are than those of strangers.
    pub(super) fn surplus(&self) -> f32 {
        self.standout() - STRANGERS_LEAD
    }

    /// Whether no strangers could have such leads.
    pub(super) fn surely_stands_out(&self) -> bool {
        self.standout() >= STRANGERS_LONGEST_LEAD + 2.0 * self.standard_error()
    }

    /// Whether typical strangers have shorter leads.
    pub(super) fn stands_out(&self) -> bool {
        self.standout() >= STRANGERS_LEAD + self.standard_error()
    }

    /// Leads spread about as far as their mean, and a match leads on both of its sides.
    fn standard_error(&self) -> f32 {
        STRANGERS_LONGEST_LEAD / (self.leads.len() as f32 / 2.0).sqrt()
    }

    pub(super) fn sureness(&self) -> f32 {
        (1.0 - STRANGERS_LEAD / self.mean_lead(f32::MAX)).max(0.0)
    }

    fn mean_lead(&self, longest: f32) -> f32 {
        let total: f64 = self.leads.iter().map(|&lead| f64::from(lead.min(longest))).sum();
        (total / self.leads.len().max(1) as f64) as f32
    }
}

/// For each row and then for each column, its best places and their CSLS scores.
struct Rankings([Vec<Vec<(usize, f32)>>; 2]);

impl Rankings {
    fn of(scores: &Matrix) -> Self {
        let flipped = transposed(scores);
        fn rows_of(matrix: &Matrix) -> impl IndexedParallelIterator<Item = &[f32]> {
            matrix.as_slice().par_chunks(matrix.ncols()).with_min_len(32)
        }
        let hubness = |matrix| -> Vec<f32> {
            let mean = |row| highest(row, NEIGHBORS).iter().map(|best| best.1).sum::<f32>();
            rows_of(matrix).map(|row| mean(row) / NEIGHBORS as f32).collect()
        };
        let ranked = |matrix, own: &[f32], others: &[f32]| {
            let ranking = |(row, own): (&[f32], &f32)| {
                let corrected =
                    row.iter().zip(others).map(|(score, other)| score - (own + other) / 2.0);
                highest(&Vec::from_iter(corrected), LAST_GAP + 1)
            };
            rows_of(matrix).zip(own).map(ranking).collect()
        };
        let (of_rows, of_columns) = (hubness(scores), hubness(&flipped));
        Self([ranked(scores, &of_rows, &of_columns), ranked(&flipped, &of_columns, &of_rows)])
    }

    fn full(&self) -> impl Iterator<Item = &Vec<(usize, f32)>> {
        self.0.iter().flatten().filter(|best| best.len() > LAST_GAP)
    }

    /// `None` if the scores do not vary.
    fn scale(&self) -> Option<f32> {
        let gaps = self.full().flat_map(|best| {
            (FIRST_GAP..=LAST_GAP)
                .map(|rank| rank as f64 * f64::from(best[rank - 1].1 - best[rank].1))
        });
        let count = self.full().count() * (LAST_GAP - FIRST_GAP + 1);
        Some((gaps.sum::<f64>() / count as f64) as f32).filter(|scale| scale.is_normal())
    }

    fn leads(&self, scale: f32) -> Vec<f32> {
        self.full().map(|best| (best[0].1 - best[1].1) / scale).collect()
    }

    fn mutual_best(&self) -> impl Iterator<Item = (usize, usize, f32)> {
        let [of_rows, of_columns] = &self.0;
        of_rows.iter().enumerate().filter_map(|(row, best)| {
            let &(column, score) = best.first()?;
            (of_columns[column].first()?.0 == row).then_some((row, column, score))
        })
    }
}
