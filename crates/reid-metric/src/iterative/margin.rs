//! The large-margin objective that LMNN and LMNN-R share.

use reid_core::{Context, Result};
use reid_linalg::Mat;

use super::batch::{Anchor, Batch};
use super::descent::{Descent, Objective, Steps};
use super::vector::{pair_distances, pair_gradient, squared_distance};

/// What an impostor must be pushed beyond.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reach {
    OwnTarget,
    MeanTarget,
}

/// A function of the projection.
pub(super) struct Margin {
    /// Each batch with its pairs of anchor and target, in the order of its anchors.
    batches: Vec<(Batch, Vec<(usize, usize)>)>,
    targets: usize,
    push_weight: f64,
    reach: Reach,
}

impl Margin {
    pub(super) fn new(batches: Vec<Batch>, neighbors: usize, weight: f64, reach: Reach) -> Self {
        let with_targets = |batch: Batch| {
            let of_anchor = |anchor| nearest_matches(&batch.points, anchor, neighbors);
            let targets: Vec<_> = batch.anchors.iter().flat_map(of_anchor).collect();
            (batch, targets)
        };
        let batches: Vec<_> = batches.into_iter().map(with_targets).collect();
        let targets = batches.iter().map(|(_, targets)| targets.len()).sum();
        Self { batches, targets, push_weight: weight, reach }
    }

    /// The projection reached from the identity.
    pub(super) fn minimize(
        &mut self,
        learner: &'static str,
        iterations: usize,
        cx: &Context,
    ) -> Result<Mat> {
        let start = Mat::identity(self.batches[0].0.points.ncols());
        let steps = Steps::QuasiNewton;
        Descent { learner, iterations, tolerance: 1e-6, first_step: 0.1, steps }
            .run(self, start, cx)
    }

    pub(super) fn mean_target_distance(&self, axes: &Mat) -> f64 {
        self.pull(axes).0 / self.targets as f64
    }

    /// The sum of the distances to the targets, and its gradient.
    fn pull(&self, axes: &Mat) -> (f64, Mat) {
        let (mut value, mut gradient) = (0.0, Mat::zeros(axes.nrows(), axes.ncols()));
        for (Batch { points, .. }, targets) in &self.batches {
            let codes = points.times(axes);
            value += pair_distances(&codes, targets).iter().sum::<f64>();
            gradient =
                gradient + &pair_gradient(points, &codes, targets, &vec![1.0; targets.len()]);
        }
        (value, gradient)
    }
}

fn nearest_matches(points: &Mat, anchor: &Anchor, count: usize) -> Vec<(usize, usize)> {
    let distance = |row| squared_distance(points.row(anchor.row), points.row(row));
    let mut matches: Vec<_> = anchor.matches().map(|row| (distance(row), row)).collect();
    matches.sort_by(|a, b| a.0.total_cmp(&b.0));
    matches.into_iter().take(count).map(|(_, row)| (anchor.row, row)).collect()
}

impl Objective for Margin {
    fn evaluate(&mut self, axes: &Mat) -> (f64, Mat) {
        let (pull, pull_gradient) = self.pull(axes);
        let radius = (self.reach == Reach::MeanTarget).then_some(pull / self.targets as f64);
        let (mut push, mut gradient) = (0.0, Mat::zeros(axes.nrows(), axes.ncols()));
        let mut all_impostors = 0.0;
        for (batch, targets) in &self.batches {
            let codes = batch.points.times(axes);
            let mut targets = targets.chunk_by(|a, b| a.0 == b.0);
            // Only the active set, the triples inside the margin, has a gradient.
            let (mut active, mut weights) = (Vec::new(), Vec::new());
            batch.visit(&codes.gram(), |anchor, distances| {
                for &(_, target) in targets.next().unwrap_or_default() {
                    let (limit, before) = (1.0 + radius.unwrap_or(distances[target]), active.len());
                    for rival in anchor.rivals().filter(|&rival| distances[rival] < limit) {
                        push += limit - distances[rival];
                        active.push((anchor.row, rival));
                    }
                    let impostors = (active.len() - before) as f64;
                    weights.resize(active.len(), -1.0);
                    all_impostors += impostors;
                    if radius.is_none() {
                        active.push((anchor.row, target));
                        weights.push(impostors);
                    }
                }
            });
            gradient = gradient + &pair_gradient(&batch.points, &codes, &active, &weights);
        }
        if radius.is_some() {
            gradient.add_scaled(all_impostors / self.targets as f64, &pull_gradient);
        }
        (pull + self.push_weight * push, gradient * self.push_weight + &pull_gradient)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::super::testing::{People, check_gradient, random};
    use super::*;

    #[test]
    fn both_gradients_match_finite_differences() {
        for reach in [Reach::OwnTarget, Reach::MeanTarget] {
            let mut margin = Margin::new(People::new(6, 4, 5).batches(), 2, 0.7, reach);
            check_gradient(&mut margin, &random(5, 5, 1), false);
        }
    }

    #[test]
    fn both_values_are_the_plain_sum_over_triples() {
        let (people, axes) = (People::new(6, 2, 5), random(5, 5, 1));
        let codes = people.points.times(&axes);
        let distance = |a: usize, b: usize| squared_distance(codes.row(a), codes.row(b));
        let pull: f64 = (0..12).map(|row| distance(row, row ^ 1)).sum();
        for reach in [Reach::OwnTarget, Reach::MeanTarget] {
            let mut expected = pull;
            for row in 0..12 {
                let own =
                    if reach == Reach::OwnTarget { distance(row, row ^ 1) } else { pull / 12.0 };
                for other in (0..12).filter(|other| other / 2 != row / 2) {
                    expected += 0.7 * (1.0 + own - distance(row, other)).max(0.0);
                }
            }
            let (value, _) = Margin::new(people.batches(), 3, 0.7, reach).evaluate(&axes);
            assert!(expected > pull);
            assert_relative_eq!(value, expected, max_relative = 1e-10);
        }
    }
}
