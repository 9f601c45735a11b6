//! Each image with its matches and rivals, for the learners that rank them all.
//!
//! A large training set is dealt into batches, and rows meet only the rivals in their own. Time and
//! memory then grow in step with the number of rows.

use reid_core::{Context, Error, Result};
use reid_linalg::{Mat, Rng};

use super::vector::add_scaled;
use crate::pairs::{Pairs, scatter_from_pulls};

const MAX_ROWS: usize = 800;

/// One person's images stay together in clumps of at most this many.
const MAX_CLUMP: usize = 64;

/// Some rows of the training set.
pub(super) struct Batch {
    pub(super) points: Mat,
    pub(super) anchors: Vec<Anchor>,
}

/// A row with at least one match and one rival. Rows are numbered within the batch.
pub(super) struct Anchor {
    pub(super) row: usize,
    matches: Vec<u16>,
    rivals: Vec<u16>,
}

impl Anchor {
    pub(super) fn matches(&self) -> impl ExactSizeIterator<Item = usize> {
        self.matches.iter().map(|&row| usize::from(row))
    }

    pub(super) fn rivals(&self) -> impl Iterator<Item = usize> {
        self.rivals.iter().map(|&row| usize::from(row))
    }
}

impl Batch {
    /// At least one batch, each with at least one anchor.
    pub(super) fn cover(points: &Mat, pairs: &Pairs, cx: &Context) -> Result<Vec<Self>> {
        let matches = pairs.matches_by_row();
        let mut clumps = clumps(&matches);
        Rng::new(cx.seed()).shuffle(&mut clumps);
        let order = clumps.concat();
        let mut batches = Vec::new();
        for rows in order.chunks(order.len().div_ceil(order.len().div_ceil(MAX_ROWS))) {
            cx.check_cancelled()?;
            let mut rows = rows.to_vec();
            rows.sort_unstable();
            let anchor = |(row, &own): (usize, &usize)| {
                let present =
                    matches[own].iter().filter_map(|other| rows.binary_search(other).ok());
                let matches: Vec<u16> = present.map(|other| other as u16).collect();
                let rivals = (0..rows.len()).filter(|&other| pairs.are_rivals(own, rows[other]));
                let rivals: Vec<u16> = rivals.map(|other| other as u16).collect();
                (!matches.is_empty() && !rivals.is_empty()).then_some(Anchor {
                    row,
                    matches,
                    rivals,
                })
            };
            let anchors: Vec<Anchor> = rows.iter().enumerate().filter_map(anchor).collect();
            if !anchors.is_empty() {
                batches.push(Self { points: points.select_rows(&rows), anchors });
            }
        }
        if batches.is_empty() {
            return Err(Error::input(
                "no image has both a match and another person to compare with",
            ));
        }
        Ok(batches)
    }

    /// The mean over all anchors of `Σ weight (x - z)(x - z)'`, and the number of anchors.
    ///
    /// `weigh` gets an anchor and its distances under `matrix`, and sets weights that start at 0.
    pub(super) fn mean_scatter(
        batches: &[Self],
        matrix: &Mat,
        mut weigh: impl FnMut(&Anchor, &[f64], &mut [f64]),
    ) -> (Mat, f64) {
        let mut sum = Mat::zeros(matrix.nrows(), matrix.ncols());
        for batch @ Self { points, .. } in batches {
            let count = points.nrows();
            let (mut weights, mut totals) = (Mat::zeros(count, count), vec![0.0; count]);
            batch.visit(&points.times(matrix).times_transposed(points), |anchor, distances| {
                let weights = weights.row_mut(anchor.row);
                weigh(anchor, distances, weights);
                add_scaled(&mut totals, 1.0, weights);
                totals[anchor.row] += weights.iter().sum::<f64>();
            });
            // The symmetric part of `X' (diag(totals) - 2 W) X` is the sum over the pairs.
            let mut pulls = weights.times(points) * -2.0;
            for (row, &total) in totals.iter().enumerate() {
                add_scaled(pulls.row_mut(row), total, points.row(row));
            }
            sum = sum + &scatter_from_pulls(points, &pulls);
        }
        let anchors = batches.iter().map(|batch| batch.anchors.len()).sum::<usize>() as f64;
        (sum * anchors.recip(), anchors)
    }

    /// Hands over each anchor with its squared distance to every row, given their dot `products`.
    pub(super) fn visit(&self, products: &Mat, mut visit: impl FnMut(&Anchor, &[f64])) {
        let lengths: Vec<f64> = (0..products.nrows()).map(|row| products[(row, row)]).collect();
        let mut distances = Vec::new();
        for anchor in &self.anchors {
            let (own, terms) = (lengths[anchor.row], lengths.iter().zip(products.row(anchor.row)));
            distances.clear();
            distances.extend(terms.map(|(other, product)| (own + other - 2.0 * product).abs()));
            visit(anchor, &distances);
        }
    }
}

/// Splits the rows into small sets that matches connect.
fn clumps(matches: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let (mut clumps, mut placed) = (Vec::new(), vec![false; matches.len()]);
    for first in 0..matches.len() {
        if std::mem::replace(&mut placed[first], true) {
            continue;
        }
        let (mut clump, mut next) = (vec![first], 0);
        while let Some(&row) = clump.get(next) {
            for &other in &matches[row] {
                if clump.len() < MAX_CLUMP && !std::mem::replace(&mut placed[other], true) {
                    clump.push(other);
                }
            }
            next += 1;
        }
        clumps.push(clump);
    }
    clumps
}

#[cfg(test)]
mod tests {
    use super::super::testing::People;
    use super::*;

    #[test]
    fn large_sets_are_dealt_into_small_batches_in_which_most_rows_are_anchors() {
        for (count, images) in [(1_000, 3), (3, 1_000)] {
            let batches = People::new(count, images, 2).batches();
            assert!(batches.iter().all(|batch| batch.points.nrows() <= MAX_ROWS));
            let anchors: usize = batches.iter().map(|batch| batch.anchors.len()).sum();
            assert!(anchors > 2_900, "{anchors}");
        }
    }
}
