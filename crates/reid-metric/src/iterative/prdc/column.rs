//! The loss of PRDC as a function of its next column.

use rayon::prelude::*;
use reid_core::{Context, Error, Result, Rows};
use reid_linalg::{Mat, Rng};

use crate::iterative::descent::Objective;
use crate::iterative::labeled::{sample_matching, softplus};
use crate::iterative::vector::{add_scaled, dot, vectorized};
use crate::pairs::Pairs;

/// More matching pairs than this are sampled, to bound the time of a step.
const MAX_MATCHING: usize = 1_000;

const MAX_DOUBLINGS: usize = 12;

/// A share of the loss.
const CLEAR_EFFECT: f64 = 0.02;

/// Comparisons that one thread takes at a time.
const BLOCK: usize = 64;

/// An image that should be closer to its match than to each of some rivals.
struct Comparison {
    anchor: usize,
    matched: usize,
    /// Each with `d(anchor, matched) - d(anchor, rival)` under the columns so far.
    rivals: Vec<(usize, f64)>,
}

/// All comparisons, and the columns so far.
pub(super) struct Comparisons<'a> {
    rows: Rows<'a>,
    comparisons: Vec<Comparison>,
    /// The root mean square distance to a rival. Columns are meant for rows divided by it.
    unit: f64,
    /// The columns so far, at unit length.
    directions: Vec<Mat>,
}

impl<'a> Comparisons<'a> {
    pub(super) fn draw(rows: Rows<'a>, pairs: &Pairs, count: usize, cx: &Context) -> Result<Self> {
        let (mut rng, mut comparisons) = (Rng::new(cx.seed()), Vec::new());
        let (mut squares, mut triples) = (0.0, 0);
        for (a, b) in sample_matching(pairs, MAX_MATCHING, &mut rng) {
            cx.check_cancelled()?;
            for (anchor, matched) in [(a, b), (b, a)] {
                let mut rivals: Vec<_> = pairs.rivals_of(anchor).collect();
                rng.shuffle(&mut rivals);
                let rivals: Vec<_> = rivals.iter().take(count).map(|&rival| (rival, 0.0)).collect();
                for &(rival, _) in &rivals {
                    let ends = rows.row(anchor).iter().zip(rows.row(rival));
                    squares += ends.map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>();
                }
                triples += rivals.len();
                comparisons.extend((!rivals.is_empty()).then_some(Comparison {
                    anchor,
                    matched,
                    rivals,
                }));
            }
        }
        if triples == 0 {
            return Err(Error::input(
                "PRDC needs person labels, or rows that are in both a same and a different pair",
            ));
        }
        Ok(Self { rows, comparisons, unit: (squares / triples as f64).sqrt(), directions: vec![] })
    }

    /// The mean absolute difference from a rival, less that from the match.
    pub(super) fn start(&self) -> Mat {
        let scale = (self.triples() * self.unit).recip();
        let (_, sum) = self.sum(
            #[inline(always)]
            |Comparison { anchor, matched, rivals }, sum| {
                self.add_difference(sum, -scale * rivals.len() as f64, *anchor, *matched);
                for &(rival, _) in rivals {
                    self.add_difference(sum, scale, *anchor, rival);
                }
                0.0
            },
        );
        sum
    }

    /// `column`, doubled until it has a clear effect on the loss. Near zero the loss is so flat that
    /// descent would take it for a minimum.
    pub(super) fn lengthened(&mut self, mut column: Mat) -> Mat {
        let at_zero = self.evaluate(&(column.clone() * 0.0)).0;
        for _ in 0..MAX_DOUBLINGS {
            if (self.evaluate(&column).0 - at_zero).abs() > CLEAR_EFFECT * at_zero {
                break;
            }
            column = column * 2.0;
        }
        column
    }

    /// Makes `column` part of the distance, and returns it in the units of the rows.
    pub(super) fn accept(&mut self, column: &Mat) -> Vec<f32> {
        let (weights, rows) = (self.narrowed(column), self.rows);
        for Comparison { anchor, matched, rivals } in &mut self.comparisons {
            let near = projected(rows, &weights, *anchor, *matched);
            for (rival, offset) in rivals {
                *offset += near.powi(2) - projected(rows, &weights, *anchor, *rival).powi(2);
            }
        }
        if column.norm() > 0.0 {
            self.directions.push(column.clone() * column.norm().recip());
        }
        weights
    }

    fn triples(&self) -> f64 {
        self.comparisons.iter().map(|comparison| comparison.rivals.len()).sum::<usize>() as f64
    }

    fn narrowed(&self, column: &Mat) -> Vec<f32> {
        column.row(0).iter().map(|value| (value / self.unit) as f32).collect()
    }

    #[inline(always)]
    fn add_difference(&self, sum: &mut [f32], factor: f64, a: usize, b: usize) {
        for (sum, (a, b)) in sum.iter_mut().zip(self.rows.row(a).iter().zip(self.rows.row(b))) {
            *sum += factor as f32 * (a - b).abs();
        }
    }

    /// Adds up a number and a vector over the comparisons. The vector loses its part along the
    /// earlier columns, which is the same as taking that part from every difference.
    fn sum(&self, term: impl Fn(&Comparison, &mut [f32]) -> f64 + Sync) -> (f64, Mat) {
        let of_block = |block: &[Comparison]| {
            let (mut number, mut vector) = (0.0, vec![0.0; self.rows.ncols()]);
            vectorized(
                #[inline(always)]
                || {
                    for comparison in block {
                        number += term(comparison, &mut vector);
                    }
                },
            );
            (number, Mat::from_rows(Rows::single(&vector)))
        };
        let blocks: Vec<_> = self.comparisons.par_chunks(BLOCK).map(of_block).collect();
        let zero = (0.0, Mat::zeros(1, self.rows.ncols()));
        let (number, mut vector) = blocks.iter().fold(zero, |a, b| (a.0 + b.0, a.1 + &b.1));
        for direction in &self.directions {
            let along = dot(vector.row(0), direction.row(0));
            add_scaled(vector.row_mut(0), -along, direction.row(0));
        }
        (number, vector)
    }
}

/// `weights' abs(row a - row b)`.
#[inline(always)]
fn projected(rows: Rows<'_>, weights: &[f32], a: usize, b: usize) -> f64 {
    const LANES: usize = 32;
    let (weights, weight_tail) = weights.as_chunks::<LANES>();
    let ((a, a_tail), (b, b_tail)) =
        (rows.row(a).as_chunks::<LANES>(), rows.row(b).as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (weights, (a, b)) in weights.iter().zip(a.iter().zip(b)) {
        for lane in 0..LANES {
            sums[lane] += weights[lane] * (a[lane] - b[lane]).abs();
        }
    }
    let tail = weight_tail.iter().zip(a_tail.iter().zip(b_tail));
    f64::from(sums.iter().sum::<f32>() + tail.map(|(w, (a, b))| w * (a - b).abs()).sum::<f32>())
}

impl Objective for Comparisons<'_> {
    fn evaluate(&mut self, column: &Mat) -> (f64, Mat) {
        let weights = self.narrowed(column);
        let (loss, gradient) = self.sum(
            #[inline(always)]
            |Comparison { anchor, matched, rivals }, gradient| {
                let near = projected(self.rows, &weights, *anchor, *matched);
                let (mut loss, mut slopes) = (0.0, 0.0);
                for &(rival, offset) in rivals {
                    let far = projected(self.rows, &weights, *anchor, rival);
                    let (value, slope) = softplus(offset + near * near - far * far);
                    (loss, slopes) = (loss + value, slopes + slope);
                    // A comparison that is long settled adds nothing that `f32` could hold.
                    if slope > 1e-9 {
                        self.add_difference(gradient, -slope * far / self.unit, *anchor, rival);
                    }
                }
                self.add_difference(gradient, slopes * near / self.unit, *anchor, *matched);
                loss
            },
        );
        (loss / self.triples(), gradient * (2.0 / self.triples()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::iterative::testing::{People, random};

    #[test]
    fn the_gradient_matches_finite_differences_and_avoids_earlier_columns() {
        let people = People::new(6, 3, 40);
        let mut goal =
            Comparisons::draw(people.rows.view(), &people.pairs(), 4, &Context::new()).unwrap();
        let first = random(1, 40, 1);
        goal.accept(&first);
        let across = |seed| {
            let vector = random(1, 40, seed);
            first.clone() * (-vector.inner(&first) / first.inner(&first)) + &vector
        };
        let (point, (_, gradient)) = (across(2), goal.evaluate(&across(2)));
        assert!(gradient.inner(&first).abs() < 1e-12 && goal.start().inner(&first).abs() < 1e-12);
        // The loss is computed in `f32`, so the steps are long.
        for step in (3..20).map(|seed| across(seed) * 0.01) {
            let [up, down] = [point.clone() + &step, point.clone() - &step];
            let error =
                (goal.evaluate(&up).0 - goal.evaluate(&down).0) / 2.0 - gradient.inner(&step);
            assert!(error.abs() < 1e-3 * gradient.norm() * step.norm(), "{error}");
        }
    }
}
