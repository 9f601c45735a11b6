//! Logistic discriminant metric learning.

use reid_core::{
    Component, Context, Geometry, Layout, Matrix, Metric, MetricLearner, Options, Registry, Result,
    Sample, Samples, Side, State, TrainingSet,
};
use reid_linalg::Mat;

use super::check_count;
use super::descent::{Descent, Objective, Steps};
use super::labeled::{LabeledPairs, Logistic, softplus};
use crate::pairs::Pairs;
use crate::span::Span;

/// Logistic discriminant metric learning (Guillaumin, Verbeek and Schmid, ICCV 2009).
///
/// Models the probability that a pair matches as `1 / (1 + exp(d - b))`, and maximizes the
/// likelihood over the projection and the bias `b` by L-BFGS. The matching pairs weigh as much in
/// all as the others. The result is an [`LdmlMetric`].
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::*;
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::from_pairs(Samples::new(rows), &[(0, 1), (2, 3)], &[(0, 2)])?;
/// let metric = Ldml::new().fit(&data, &Context::new())?;
/// let metric = metric.downcast_ref::<LdmlMetric>().unwrap();
/// assert!(metric.match_probability(0.0) > 0.5);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Ldml {
    negatives: usize,
    iterations: usize,
}

impl Default for Ldml {
    fn default() -> Self {
        Self { negatives: 100, iterations: 50 }
    }
}

impl Ldml {
    /// The learner with its default parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many non-matching pairs are drawn for each matching one (default 100).
    #[must_use]
    pub fn with_negatives(mut self, negatives: usize) -> Self {
        self.negatives = negatives;
        self
    }

    /// Sets the most steps (default 50). Stopping early is the only regularizer.
    #[must_use]
    pub fn with_iterations(mut self, iterations: usize) -> Self {
        self.iterations = iterations;
        self
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        let learner = options.apply("negatives", Self::new(), Self::with_negatives)?;
        options.apply("iterations", learner, Self::with_iterations)
    }
}

impl Component for Ldml {}

impl MetricLearner for Ldml {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        check_count("negatives", self.negatives)?;
        check_count("iterations", self.iterations)?;
        let pairs = LabeledPairs::draw(&Pairs::of(data, cx)?, self.negatives, cx);
        let span = Span::of(data.samples().rows())?;
        let descent = Descent {
            learner: "ldml",
            iterations: self.iterations,
            tolerance: 1e-6,
            first_step: 0.1,
            steps: Steps::QuasiNewton,
        };
        let start = pack(&Mat::identity(span.dim()), 1.0);
        let mut likelihood = Likelihood { points: span.coordinates(), pairs };
        let (axes, bias) = unpack(&descent.run(&mut likelihood, start, cx)?);
        Ok(Box::new(LdmlMetric { linear: span.metric(&axes)?, bias }))
    }
}

/// The axes, and below them a row that starts with the bias.
fn pack(axes: &Mat, bias: f64) -> Mat {
    let dim = axes.nrows();
    let mut point = Mat::zeros(dim + 1, dim);
    point.as_mut_slice()[..dim * dim].copy_from_slice(axes.as_slice());
    point[(dim, 0)] = bias;
    point
}

fn unpack(point: &Mat) -> (Mat, f64) {
    let dim = point.ncols();
    (Mat::from_fn(dim, dim, |row, column| point[(row, column)]), point[(dim, 0)])
}

struct Likelihood<'a> {
    points: &'a Mat,
    pairs: LabeledPairs,
}

impl Objective for Likelihood<'_> {
    fn evaluate(&mut self, point: &Mat) -> (f64, Mat) {
        let (axes, threshold) = unpack(point);
        let negative_weight = self.pairs.matching as f64 / self.pairs.different() as f64;
        let shape = Logistic { threshold, sharpness: 1.0, negative_weight };
        let (loss, gradient, bias_slope) = self.pairs.logistic_loss(self.points, &axes, shape);
        (loss, pack(&gradient, bias_slope))
    }
}

/// What [`Ldml`] fits: a Mahalanobis distance that also gives a probability.
#[derive(Debug)]
pub struct LdmlMetric {
    linear: Box<dyn Metric>,
    bias: f64,
}

impl LdmlMetric {
    /// The probability that a pair at `distance` matches, if half of all pairs do.
    ///
    /// It is fitted to the training pairs, and is overconfident about new people.
    pub fn match_probability(&self, distance: f32) -> f64 {
        softplus(self.bias - f64::from(distance)).1
    }

    pub(super) fn load(state: &State, registry: &Registry) -> Result<Box<dyn Metric>> {
        let linear = registry.load_metric(state.child(0)?)?;
        Ok(Box::new(Self { linear, bias: state.parameter("bias")? }))
    }
}

impl Component for LdmlMetric {
    fn to_state(&self) -> Result<State> {
        let state = State::new("ldml", 1).with_parameter("bias", self.bias);
        Ok(state.with_child(self.linear.to_state()?))
    }
}

impl Metric for LdmlMetric {
    fn input_dim(&self) -> usize {
        self.linear.input_dim()
    }

    fn code_layout(&self) -> &Layout {
        self.linear.code_layout()
    }

    fn encode(&self, descriptors: &Samples<'_>, side: Side, cx: &Context) -> Result<Matrix> {
        self.linear.encode(descriptors, side, cx)
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        self.linear.distances(query, gallery, out)
    }

    fn geometry(&self) -> Geometry {
        self.linear.geometry()
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{People, check_gradient, random};
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let people = People::new(6, 3, 4);
        let mut likelihood = Likelihood { points: &people.points, pairs: people.labeled() };
        check_gradient(&mut likelihood, &pack(&random(4, 4, 1), 0.7), false);
    }

    #[test]
    fn the_probability_tells_matches_from_others_after_loading() {
        let people = People::new(10, 3, 6);
        let mut registry = Registry::new();
        crate::register(&mut registry);
        let metric = registry.load_metric(&people.fit(&Ldml::new()).to_state().unwrap()).unwrap();
        let ldml = metric.downcast_ref::<LdmlMetric>().unwrap();
        assert!(people.agreement(ldml, |distance| ldml.match_probability(distance) > 0.5) > 0.95);
    }
}
