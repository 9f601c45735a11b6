//! Codes for the very tracks that a metric was fitted to.
//!
//! With more dimensions than pseudo-labels, a learner memorizes them: the wrong ones look as alike as
//! the right ones, and linking would only confirm them. So each person is encoded by a metric that was
//! fitted without them, as in cross-fitting (Chernozhukov et al., 2018). Each such metric is turned to
//! agree with the whole one, so that their codes can be compared.

use reid_core::{Context, Matrix, Metric, MetricLearner, Result, Samples, Side};
use reid_linalg::{Mat, multiply, multiply_transposed, strided, transposed_multiply, with_rows};

use super::SelfTraining;
use super::round::Round;
use crate::codes::{at_unit_length, means};
use crate::statistics::highest;

const FOLDS: usize = 6;

/// The frames on which two metrics are made to agree.
const SAMPLE_FRAMES: usize = 2000;

/// A direction that is this much weaker than the strongest is rounding.
const LEAST_STRENGTH: f64 = 1e-8;

#[derive(Debug)]
pub(super) struct HeldOut {
    /// The direction of each person under the whole metric. The `n`th is left out of fold `n % FOLDS`.
    people: Matrix,
    /// Each with its turn.
    folds: Vec<(Box<dyn Metric>, Matrix)>,
    /// The length of the whole metric's part of a code, beside a held-out part of 1.
    trust: f32,
}

impl HeldOut {
    /// The codes of `learner` must be points in space.
    pub(super) fn of(
        training: &SelfTraining<'_>,
        learner: &dyn MetricLearner,
        round: &Round,
    ) -> Result<Self> {
        let ((rows, person_of), cx) = (&round.examples, &training.cx.silent());
        let encode = |metric: &dyn Metric, rows: &[usize]| {
            with_rows(training.frames.samples(), rows, |own| directions(metric, &own, cx))
        };
        let whole = encode(&*round.metric, rows)?;
        let fold = |fold: usize| {
            let seen = Vec::from_iter((0..rows.len()).filter(|&at| person_of[at] % FOLDS != fold));
            let examples = seen.iter().map(|&at| (rows[at], person_of[at])).unzip();
            let metric = training.fit(learner, &examples)?;
            let sample = Vec::from_iter(strided(seen.into_iter(), SAMPLE_FRAMES));
            let own = encode(&*metric, &Vec::from_iter(sample.iter().map(|&at| rows[at])))?;
            training.cx.progress("cross-fitting", fold + 1, FOLDS)?;
            Ok((metric, turn(&own, &whole.view().select(&sample))?))
        };
        let count = person_of.last().map_or(0, |last| last + 1);
        Ok(Self {
            people: at_unit_length(means(whole.view(), person_of, count)),
            folds: (0..FOLDS).map(fold).collect::<Result<_>>()?,
            trust: round.trust(),
        })
    }

    /// Each row is encoded without the person whom it resembles most under the `whole` metric.
    pub(super) fn encode(
        &self,
        whole: &dyn Metric,
        rows: &Samples<'_>,
        cx: &Context,
    ) -> Result<Matrix> {
        let known = directions(whole, rows, cx)?;
        let likeness = multiply_transposed(known.view(), self.people.view());
        let nearest = likeness.iter().map(|own| highest(own, 1).first().map_or(0, |best| best.0));
        let fold_of = Vec::from_iter(nearest.map(|person| person % FOLDS));
        let (dim, parts) = (known.ncols(), if self.trust > 0.0 { 2 } else { 1 });
        let mut codes = Matrix::zeros(rows.len(), parts * dim);
        for (fold, (metric, turn)) in self.folds.iter().enumerate() {
            let own = Vec::from_iter((0..rows.len()).filter(|&at| fold_of[at] == fold));
            if own.is_empty() {
                continue;
            }
            let held_out = with_rows(rows, &own, |own| directions(&**metric, &own, cx))?;
            for (&at, code) in own.iter().zip(multiply(held_out.view(), turn.view()).iter()) {
                let (first, second) = codes.row_mut(at).split_at_mut(dim);
                first.copy_from_slice(code);
                second.iter_mut().zip(known.row(at)).for_each(|(to, own)| *to = self.trust * own);
            }
        }
        Ok(codes)
    }
}

fn directions(metric: &dyn Metric, rows: &Samples<'_>, cx: &Context) -> Result<Matrix> {
    metric.encode(rows, Side::Gallery, cx).map(at_unit_length)
}

/// The rotation that brings the rows of `from` closest to those of `to` (Schönemann, 1966).
fn turn(from: &Matrix, to: &Matrix) -> Result<Matrix> {
    let shared = Mat::from_rows(transposed_multiply(from.view(), to.view()).view());
    let eigen = shared.scatter().eigen()?;
    let least = LEAST_STRENGTH * eigen.values.last().unwrap_or(&0.0);
    Ok(shared.times(&eigen.above(least).map(|own| own.sqrt().recip())).to_matrix())
}

#[cfg(test)]
mod tests {
    use reid_linalg::Rng;

    use super::*;

    #[test]
    fn a_turn_undoes_a_shuffle_of_columns_and_ignores_empty_ones() {
        let mut rng = Rng::new(1);
        let to = Matrix::from_fn(20, 4, |_, at| if at < 3 { rng.normal() as f32 } else { 0.0 });
        let from = Matrix::from_fn(20, 3, |row, at| -to.row(row)[(at + 1) % 3]);
        let turned = multiply(from.view(), turn(&from, &to).unwrap().view());
        assert!(turned.as_slice().iter().zip(to.as_slice()).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}
