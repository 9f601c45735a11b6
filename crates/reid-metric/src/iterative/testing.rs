//! What the tests of these learners share.

use reid_core::{Context, Matrix, Metric, MetricLearner, Samples, Side, TrainingSet};
use reid_linalg::{Mat, Rng, distance_matrix};

use super::batch::Batch;
use super::descent::Objective;
use super::labeled::LabeledPairs;
use crate::pairs::Pairs;

/// Normal entries, scaled so that a row's length is about 1.
pub(super) fn random(nrows: usize, ncols: usize, seed: u64) -> Mat {
    let mut rng = Rng::new(seed);
    Mat::from_fn(nrows, ncols, |_, _| rng.normal() / (ncols as f64).sqrt())
}

/// Images of people, one person after another. The first column is mostly noise.
pub(super) struct People {
    pub(super) points: Mat,
    pub(super) rows: Matrix,
    labels: Vec<usize>,
}

impl People {
    pub(super) fn new(count: usize, images: usize, dim: usize) -> Self {
        let labels: Vec<usize> = (0..count * images).map(|row| row / images).collect();
        let spreads: Vec<f64> = (0..dim).map(|axis| if axis == 0 { 2.0 } else { 0.1 }).collect();
        let noise = random(labels.len(), dim, 8).scale_columns(&spreads);
        let points = random(count, dim, 7).select_rows(&labels) + &noise;
        Self { rows: points.to_matrix(), points, labels }
    }

    pub(super) fn data(&self) -> TrainingSet<'_> {
        TrainingSet::new(Samples::new(&self.rows), &self.labels).unwrap()
    }

    pub(super) fn pairs(&self) -> Pairs {
        Pairs::of(&self.data(), &Context::new()).unwrap()
    }

    pub(super) fn batches(&self) -> Vec<Batch> {
        Batch::cover(&self.points, &self.pairs(), &Context::new()).unwrap()
    }

    pub(super) fn labeled(&self) -> LabeledPairs {
        LabeledPairs::draw(&self.pairs(), 3, &Context::new())
    }

    pub(super) fn fit(&self, learner: &dyn MetricLearner) -> Box<dyn Metric> {
        learner.fit(&self.data(), &Context::new()).unwrap()
    }

    /// The lower of two shares: of matching pairs that `accepts`, and of the others that it refuses.
    pub(super) fn agreement(&self, metric: &dyn Metric, accepts: impl Fn(f32) -> bool) -> f64 {
        let cx = Context::new();
        let codes = metric.encode(&Samples::new(&self.rows), Side::Gallery, &cx).unwrap();
        let codes = Samples::new(&codes);
        let distances = distance_matrix(metric, &codes, &codes, &cx).unwrap();
        let (mut right, mut all) = ([0.0_f64; 2], [0.0; 2]);
        for (row, person) in self.labels.iter().enumerate() {
            for (other, &distance) in self.labels[..row].iter().zip(distances.row(row)) {
                let kind = usize::from(person == other);
                all[kind] += 1.0;
                right[kind] += f64::from(accepts(distance) == (person == other));
            }
        }
        (right[0] / all[0]).min(right[1] / all[1])
    }
}

/// Compares the gradient with central differences along random directions.
pub(super) fn check_gradient(goal: &mut impl Objective, point: &Mat, symmetric: bool) {
    let (_, gradient) = goal.evaluate(point);
    assert!(gradient.norm() > 1e-3, "a flat place tests nothing");
    for seed in 100..120 {
        let mut step = random(point.nrows(), point.ncols(), seed) * 1e-7;
        if symmetric {
            step = step.transposed() + &step;
        }
        let rise =
            goal.evaluate(&(point.clone() + &step)).0 - goal.evaluate(&(point.clone() - &step)).0;
        let error = (rise / 2.0 - gradient.inner(&step)).abs() / (gradient.norm() * step.norm());
        assert!(error < 1e-5, "the gradient is off by {error}");
    }
}
