//! Large margin nearest neighbors.

use reid_core::{Component, Context, Metric, MetricLearner, Options, Result, TrainingSet};

use super::batch::Batch;
use super::margin::{Margin, Reach};
use super::{check_count, check_positive};
use crate::pairs::Pairs;
use crate::span::Span;

/// Large margin nearest neighbors (Weinberger and Saul, JMLR 2009).
///
/// Pulls each image `i` towards its target neighbors `j`, and pushes other people `l` a margin
/// beyond them. L-BFGS on the projection minimizes
/// `Σ d(i, j) + μ Σ max(0, 1 + d(i, j) - d(i, l))`.
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::*;
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1])?;
/// let metric = Lmnn::new().with_neighbors(3).fit(&data, &Context::new())?;
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Lmnn {
    neighbors: usize,
    push_weight: f64,
    iterations: usize,
}

impl Default for Lmnn {
    fn default() -> Self {
        Self { neighbors: 1, push_weight: 1.0, iterations: 30 }
    }
}

impl Lmnn {
    /// The learner with its default parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many of an image's nearest matches are its targets (default 1).
    #[must_use]
    pub fn with_neighbors(mut self, neighbors: usize) -> Self {
        self.neighbors = neighbors;
        self
    }

    /// Sets `μ`, the weight of the impostors against the targets (default 1).
    #[must_use]
    pub fn with_push_weight(mut self, weight: f64) -> Self {
        self.push_weight = weight;
        self
    }

    /// Sets the most steps (default 30). Stopping early is the only regularizer.
    #[must_use]
    pub fn with_iterations(mut self, iterations: usize) -> Self {
        self.iterations = iterations;
        self
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        let learner = options.apply("neighbors", Self::new(), Self::with_neighbors)?;
        let learner = options.apply("push-weight", learner, Self::with_push_weight)?;
        options.apply("iterations", learner, Self::with_iterations)
    }
}

impl Component for Lmnn {}

impl MetricLearner for Lmnn {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        check_count("neighbors", self.neighbors)?;
        check_positive("push-weight", self.push_weight)?;
        check_count("iterations", self.iterations)?;
        data.people()?;
        let (pairs, span) = (Pairs::of(data, cx)?, Span::of(data.samples().rows())?);
        let batches = Batch::cover(span.coordinates(), &pairs, cx)?;
        let mut margin = Margin::new(batches, self.neighbors, self.push_weight, Reach::OwnTarget);
        span.metric(&margin.minimize("lmnn", self.iterations, cx)?)
    }
}
