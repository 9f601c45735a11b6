//! Information-theoretic metric learning.

use reid_core::{
    Component, Context, Event, FitReport, Metric, MetricLearner, Options, Result, Side, StopReason,
    TrainingSet,
};
use reid_linalg::{Mat, Rng};

use super::labeled::LabeledPairs;
use super::vector::{add_scaled, dot, pair_distances, vectorized};
use super::{check_count, check_positive};
use crate::LinearMetric;
use crate::pairs::Pairs;
use crate::span::Span;

/// Projections whose rank-one updates are applied as one matrix product.
const BLOCK: usize = 16;

/// What the bounds are multiplied by when no prior is given.
const TIGHTENING: f64 = 0.01;

/// Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon, ICML 2007).
///
/// Finds the matrix `M` nearest to a prior, in LogDet divergence, under which matching pairs are
/// closer than an upper bound and the others are beyond a lower bound. The bounds start at the 5th
/// and 95th percentiles of the pairs' distances, and give way at a cost. Bregman projections visit
/// the pairs in turn.
///
/// Without a prior of yours, the prior is the Euclidean distance and both bounds are divided by 100.
/// Shrinking a direction then costs less, which is what it takes to discount the difference between
/// two cameras. That and the defaults were chosen by looking at VIPeR and PRID 2011.
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::*;
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::from_pairs(Samples::new(rows), &[(0, 1), (2, 3)], &[(0, 2)])?;
/// let euclidean = LinearMetric::new(reid_core::Matrix::new(vec![1.0, 0.0, 0.0, 1.0], 2)?)?;
/// let metric = Itml::new().with_prior(euclidean).fit(&data, &Context::new())?;
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Itml {
    slack_weight: f64,
    negatives: usize,
    sweeps: usize,
    tolerance: f64,
    prior: Option<LinearMetric>,
}

impl Default for Itml {
    fn default() -> Self {
        Self { slack_weight: 0.5, negatives: 10, sweeps: 10, tolerance: 1e-3, prior: None }
    }
}

impl Itml {
    /// The learner with its default parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `γ`, the cost of moving a bound (default 0.5). A lower one stays nearer to the prior.
    #[must_use]
    pub fn with_slack_weight(mut self, weight: f64) -> Self {
        self.slack_weight = weight;
        self
    }

    /// Sets how many non-matching pairs are drawn for each matching one (default 10).
    #[must_use]
    pub fn with_negatives(mut self, negatives: usize) -> Self {
        self.negatives = negatives;
        self
    }

    /// Sets the most passes over the pairs (default 10).
    #[must_use]
    pub fn with_sweeps(mut self, sweeps: usize) -> Self {
        self.sweeps = sweeps;
        self
    }

    /// Stops once a pass changes the dual variables by less than this share (default 0.001).
    #[must_use]
    pub fn with_tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = tolerance;
        self
    }

    /// Stays near `prior` in place of the Euclidean distance. In directions where the training rows
    /// do not vary, the result is the prior.
    #[must_use]
    pub fn with_prior(mut self, prior: LinearMetric) -> Self {
        self.prior = Some(prior);
        self
    }

    /// The square root of the matrix nearest to the identity.
    fn axes(&self, points: &Mat, pairs: &LabeledPairs, cx: &Context) -> Result<Mat> {
        let scale = if self.prior.is_some() { 1.0 } else { TIGHTENING };
        let mut constraints = Constraint::all(points, pairs, scale);
        Rng::stream(cx.seed(), 1).shuffle(&mut constraints);
        let mut matrix = Mat::identity(points.ncols());
        let (mut done, mut reason) = (0, StopReason::IterationLimit);
        while done < self.sweeps && reason != StopReason::Converged {
            cx.progress("itml", done, self.sweeps)?;
            let mut change = 0.0;
            for block in constraints.chunks_mut(BLOCK) {
                cx.check_cancelled()?;
                change += project(&mut matrix, points, block, self.slack_weight);
            }
            if change <= self.tolerance * constraints.iter().map(|each| each.dual).sum::<f64>() {
                reason = StopReason::Converged;
            }
            done += 1;
        }
        let eigen = matrix.eigen()?;
        let divergence = |ratio: f64| ratio - ratio.max(f64::MIN_POSITIVE).ln() - 1.0;
        let slack: f64 = constraints.iter().map(|each| divergence(each.bound / each.goal)).sum();
        let distortion: f64 = eigen.values.iter().copied().map(divergence).sum();
        let objective = distortion + self.slack_weight * slack;
        cx.emit(&Event::Fitted(&FitReport::new("itml", done, objective, reason)));
        Ok(eigen.map(|value| value.max(0.0).sqrt()))
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        let learner = options.apply("slack-weight", Self::new(), Self::with_slack_weight)?;
        let learner = options.apply("negatives", learner, Self::with_negatives)?;
        let learner = options.apply("sweeps", learner, Self::with_sweeps)?;
        options.apply("tolerance", learner, Self::with_tolerance)
    }
}

impl Component for Itml {}

impl MetricLearner for Itml {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        check_positive("slack-weight", self.slack_weight)?;
        check_count("negatives", self.negatives)?;
        check_count("sweeps", self.sweeps)?;
        check_positive("tolerance", self.tolerance)?;
        let pairs = LabeledPairs::draw(&Pairs::of(data, cx)?, self.negatives, cx);
        let Some(prior) = &self.prior else {
            let span = Span::of(data.samples().rows())?;
            return span.metric(&self.axes(span.coordinates(), &pairs, cx)?);
        };
        // The divergence survives any change of basis, and on its own codes the prior is Euclidean.
        let codes = prior.encode(data.samples(), Side::Gallery, cx);
        let span = Span::of(codes.map_err(|error| error.at("the prior"))?.view())?;
        let change = self.axes(span.coordinates(), &pairs, cx)?.plus_diagonal(-1.0);
        let basis = Mat::from_rows(span.linear(&Mat::identity(span.dim()))?.axes()) * span.unit();
        let axes = Mat::from_rows(prior.axes());
        let change = basis.transposed_times(&change.times(&basis.times(&axes)));
        Ok(Box::new(LinearMetric::new((axes + &change).to_matrix())?))
    }
}

/// `sign * d(pair) <= sign * bound`.
#[derive(Clone)]
struct Constraint {
    pair: (usize, usize),
    sign: f64,
    /// Where the bound started.
    goal: f64,
    bound: f64,
    dual: f64,
}

impl Constraint {
    fn all(points: &Mat, labeled: &LabeledPairs, scale: f64) -> Vec<Self> {
        let mut distances = pair_distances(points, &labeled.pairs);
        distances.sort_by(f64::total_cmp);
        let percentile = |share: usize| scale * distances[distances.len() * share / 100].max(1e-9);
        let constraint = |(index, &pair)| {
            let matches = index < labeled.matching;
            let (sign, goal) = if matches { (1.0, percentile(5)) } else { (-1.0, percentile(95)) };
            Self { pair, sign, goal, bound: goal, dual: 0.0 }
        };
        labeled.pairs.iter().enumerate().map(constraint).collect()
    }

    /// Moves the bound and the dual variable. Returns the latter's change, and the `β` of the
    /// update `M + β (M v)(M v)'`.
    #[inline]
    fn meet(&mut self, distance: f64, slack_weight: f64) -> (f64, f64) {
        // No matrix can part two rows that coincide.
        if distance < 1e-12 * self.goal {
            return (0.0, 0.0);
        }
        let gap = self.sign * (distance.recip() - self.bound.recip());
        let step = self.dual.min(gap * slack_weight / (slack_weight + 1.0));
        self.dual -= step;
        self.bound = (self.bound.recip() + self.sign * step / slack_weight).recip();
        (step, self.sign * step / (1.0 - self.sign * step * distance))
    }
}

/// Projects `matrix` on each constraint in turn. Returns how far the dual variables moved.
fn project(matrix: &mut Mat, points: &Mat, block: &mut [Constraint], slack_weight: f64) -> f64 {
    let dim = points.ncols();
    let mut differences = Mat::zeros(block.len(), dim);
    for (index, Constraint { pair, .. }) in block.iter().enumerate() {
        differences.row_mut(index).copy_from_slice(points.row(pair.0));
        add_scaled(differences.row_mut(index), -1.0, points.row(pair.1));
    }
    // Each row is `M v`, and is kept up to date in place of `M`.
    let mut images = differences.times(matrix);
    let (mut scaled, mut moved) = (Mat::zeros(block.len(), dim), 0.0);
    vectorized(
        #[inline(always)]
        || {
            for (index, constraint) in block.iter_mut().enumerate() {
                let (image, later) = images.as_mut_slice()[index * dim..].split_at_mut(dim);
                let (step, beta) =
                    constraint.meet(dot(image, differences.row(index)), slack_weight);
                if step == 0.0 {
                    continue;
                }
                moved += step.abs();
                add_scaled(scaled.row_mut(index), beta, image);
                for (row, other) in (index + 1..).zip(later.chunks_exact_mut(dim)) {
                    add_scaled(other, beta * dot(image, differences.row(row)), image);
                }
            }
        },
    );
    let update = images.transposed_times(&scaled);
    vectorized(
        #[inline(always)]
        || add_scaled(matrix.as_mut_slice(), 1.0, update.as_slice()),
    );
    moved
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::super::testing::{People, random};
    use super::*;

    fn distance(matrix: &Mat, points: &Mat, constraint: &Constraint) -> f64 {
        pair_distances(&points.times(&matrix.cholesky().unwrap()), &[constraint.pair])[0]
    }

    #[test]
    fn a_projection_lands_on_its_constraint_and_blocks_change_nothing() {
        let people = People::new(6, 3, 11);
        let mut singly = Constraint::all(&people.points, &people.labeled(), 1.0);
        let mut together = singly.clone();
        let (mut matrix, mut twin, mut met) = (Mat::identity(11), Mat::identity(11), 0);
        for _ in 0..3 {
            for constraint in &mut singly {
                project(&mut matrix, &people.points, std::slice::from_mut(constraint), 2.0);
                let distance = distance(&matrix, &people.points, constraint);
                assert!(constraint.sign * (distance - constraint.bound) < 1e-9);
                if constraint.dual > 0.0 {
                    assert_relative_eq!(distance, constraint.bound, max_relative = 1e-9);
                    met += 1;
                }
            }
            for block in together.chunks_mut(BLOCK) {
                project(&mut twin, &people.points, block, 2.0);
            }
        }
        assert!(met > 20);
        assert_abs_diff_eq!(matrix.as_slice(), twin.as_slice(), epsilon = 1e-9);
    }

    #[test]
    fn the_prior_stands_where_the_data_does_not_outweigh_it() {
        // Six rows span five of the twelve directions.
        let (people, prior) = (People::new(3, 2, 12), random(12, 12, 4));
        let change = |weight| {
            let learner = Itml::new().with_prior(LinearMetric::new(prior.to_matrix()).unwrap());
            let metric = people.fit(&learner.with_slack_weight(weight));
            let axes = Mat::from_rows(metric.downcast_ref::<LinearMetric>().unwrap().axes());
            (axes - &prior).gram().eigen().unwrap().above(1e-8).values.len()
        };
        assert_eq!((change(1e-9), change(1.0)), (0, 5));
    }
}
