//! Maximally collapsing metric learning.

use reid_core::{Component, Context, Error, Metric, MetricLearner, Options, Result, TrainingSet};
use reid_linalg::Mat;

use super::batch::Batch;
use super::descent::{Descent, Objective, Steps};
use super::{check_count, nearest_semidefinite};
use crate::pairs::Pairs;
use crate::span::{Span, positive_factor};

/// Maximally collapsing metric learning (Globerson and Roweis, NIPS 2005).
///
/// Each image picks a neighbor with probability `P(j|i) ∝ exp(-d(i, j))`. Projected gradient
/// descent finds the positive semidefinite matrix that brings this closest, in Kullback-Leibler
/// divergence, to picking only among the same person's images.
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::{Mcml, MetricLearner};
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1])?;
/// let metric = Mcml::new().with_iterations(30).fit(&data, &Context::new())?;
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Mcml {
    iterations: usize,
    kept_share: f64,
}

impl Default for Mcml {
    fn default() -> Self {
        Self { iterations: 20, kept_share: 0.8 }
    }
}

impl Mcml {
    /// The learner with its default parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of steps (default 20). Stopping early is the only regularizer.
    #[must_use]
    pub fn with_iterations(mut self, iterations: usize) -> Self {
        self.iterations = iterations;
        self
    }

    /// Sets the share of the data's directions that codes may keep (default 0.8).
    #[must_use]
    pub fn with_kept_share(mut self, share: f64) -> Self {
        self.kept_share = share;
        self
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        let learner = options.apply("iterations", Self::new(), Self::with_iterations)?;
        options.apply("kept-share", learner, Self::with_kept_share)
    }

    pub(super) fn validate(&self) -> Result<()> {
        if !(self.kept_share > 0.0 && self.kept_share <= 1.0) {
            return Err(Error::parameter("kept-share", "must be above 0 and at most 1"));
        }
        check_count("iterations", self.iterations)
    }

    /// The learned projection of `points`, with one axis in each column.
    pub(super) fn axes(&self, points: &Mat, pairs: &Pairs, cx: &Context) -> Result<Mat> {
        let descent = Descent {
            learner: "mcml",
            iterations: self.iterations,
            tolerance: 1e-6,
            first_step: 1.0,
            steps: Steps::Gradient { growth: 1.2 },
        };
        let mut collapse = Collapse(Batch::cover(points, pairs, cx)?);
        let matrix = descent.run(&mut collapse, Mat::identity(points.ncols()), cx)?;
        let axes = positive_factor(&matrix)?;
        let kept = (self.kept_share * points.ncols() as f64).round() as usize;
        Ok(axes.select_columns(0..kept.clamp(1, axes.ncols())))
    }
}

impl Component for Mcml {}

impl MetricLearner for Mcml {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        self.validate()?;
        data.people()?;
        let (pairs, span) = (Pairs::of(data, cx)?, Span::of(data.samples().rows())?);
        span.metric(&self.axes(span.coordinates(), &pairs, cx)?)
    }
}

/// The mean over anchors of `mean d(anchor, match) + ln Σ exp(-d(anchor, other))`.
struct Collapse(Vec<Batch>);

impl Objective for Collapse {
    fn evaluate(&mut self, matrix: &Mat) -> (f64, Mat) {
        let mut value = 0.0;
        let (gradient, anchors) =
            Batch::mean_scatter(&self.0, matrix, |anchor, distances, weights| {
                let others = || anchor.matches().chain(anchor.rivals());
                let nearest = others().map(|row| distances[row]).fold(f64::MAX, f64::min);
                let mut total = 0.0;
                for row in others() {
                    // The floor keeps subnormal numbers, which are slow, out of the products.
                    weights[row] = (nearest - distances[row]).max(-200.0).exp();
                    total += weights[row];
                }
                let normalizer = -total.recip();
                weights.iter_mut().for_each(|weight| *weight *= normalizer);
                value += total.ln() - nearest;
                let share = 1.0 / anchor.matches().len() as f64;
                for row in anchor.matches() {
                    value += share * distances[row];
                    weights[row] += share;
                }
            });
        (value / anchors, gradient)
    }

    fn project(&self, matrix: Mat) -> Result<Mat> {
        nearest_semidefinite(&matrix)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{People, check_gradient, random};
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut collapse = Collapse(People::new(6, 3, 4).batches());
        check_gradient(&mut collapse, &random(4, 4, 1).gram(), true);
    }
}
