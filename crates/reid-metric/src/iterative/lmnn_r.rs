//! Large margin nearest neighbors with rejection.

use reid_core::{Component, Context, Metric, MetricLearner, Options, Result, TrainingSet};

use super::batch::Batch;
use super::margin::{Margin, Reach};
use super::{check_count, check_positive};
use crate::pairs::Pairs;
use crate::span::Span;

/// Large margin nearest neighbors with rejection (Dikmen, Akbas, Huang and Ahuja, ACCV 2010).
///
/// Like [`Lmnn`](crate::Lmnn), but other people are pushed beyond `R`, the mean distance to all
/// targets: the hinge is `max(0, 1 + R - d(i, l))`. One threshold then serves every query. The
/// fitted metric is scaled so that this threshold, `R + 1/2`, is a distance of 1.
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::*;
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1])?;
/// let metric = LmnnR::new().fit(&data, &Context::new())?;
/// let codes = metric.encode(data.samples(), reid_core::Side::Gallery, &Context::new())?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 4]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert_eq!(distances.map(LmnnR::rejects), [false, false, true, true]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct LmnnR {
    neighbors: usize,
    push_weight: f64,
    iterations: usize,
}

impl Default for LmnnR {
    fn default() -> Self {
        Self { neighbors: 1, push_weight: 1.0, iterations: 30 }
    }
}

impl LmnnR {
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

    /// The rejection rule: whether a query whose nearest neighbor is at `distance`, under a metric
    /// that this learner fitted, has no match in the gallery.
    ///
    /// Matches among new people lie further apart than in training, so it rejects too readily when
    /// there are few people to train on.
    pub fn rejects(distance: f32) -> bool {
        distance > 1.0
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        let learner = options.apply("neighbors", Self::new(), Self::with_neighbors)?;
        let learner = options.apply("push-weight", learner, Self::with_push_weight)?;
        options.apply("iterations", learner, Self::with_iterations)
    }
}

impl Component for LmnnR {}

impl MetricLearner for LmnnR {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        check_count("neighbors", self.neighbors)?;
        check_positive("push-weight", self.push_weight)?;
        check_count("iterations", self.iterations)?;
        data.people()?;
        let (pairs, span) = (Pairs::of(data, cx)?, Span::of(data.samples().rows())?);
        let batches = Batch::cover(span.coordinates(), &pairs, cx)?;
        let mut margin = Margin::new(batches, self.neighbors, self.push_weight, Reach::MeanTarget);
        let axes = margin.minimize("lmnn-r", self.iterations, cx)?;
        let threshold = margin.mean_target_distance(&axes) + 0.5;
        span.metric(&(axes * threshold.sqrt().recip()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::People;
    use super::*;

    #[test]
    fn it_rejects_other_people_and_accepts_matches() {
        let people = People::new(10, 3, 6);
        let metric = people.fit(&LmnnR::new());
        assert!(people.agreement(metric.as_ref(), |distance| !LmnnR::rejects(distance)) > 0.9);
    }
}
