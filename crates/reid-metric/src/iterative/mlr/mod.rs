//! Metric learning to rank.

mod oracle;
mod planes;

use reid_core::{
    Component, Context, Error, Event, FitReport, Metric, MetricLearner, Options, Result,
    StopReason, TrainingSet,
};
use reid_linalg::Mat;

use self::planes::Planes;
use super::batch::Batch;
use super::{check_count, check_positive};
use crate::pairs::Pairs;
use crate::span::{Span, positive_factor};

/// How far the objective may end above its least value, as a share of the slack weight.
const TOLERANCE: f64 = 1e-3;

/// Metric learning to rank (McFee and Lanckriet, ICML 2010) for the mean reciprocal rank, which
/// Wu et al. (AVSS 2011) call OMRR.
///
/// A structural SVM: it minimizes `|W|² / 2 + C mean(slack)` over positive semidefinite `W`, where
/// each image's true ranking must beat every other by that ranking's loss `1 - 1 / rank`. Cutting
/// planes add the worst rankings one round at a time.
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::{MetricLearner, Mlr};
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1])?;
/// let metric = Mlr::new().with_cutoff(20).fit(&data, &Context::new())?;
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Mlr {
    slack_weight: f64,
    cutoff: Option<usize>,
    rounds: usize,
}

impl Default for Mlr {
    fn default() -> Self {
        Self { slack_weight: 1e4, cutoff: None, rounds: 200 }
    }
}

impl Mlr {
    /// The learner with its default parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `C` (default 10,000), for data scaled to a mean squared distance of 1. A higher one
    /// fits the training rankings more closely.
    #[must_use]
    pub fn with_slack_weight(mut self, weight: f64) -> Self {
        self.slack_weight = weight;
        self
    }

    /// Gives the full loss to a match at `rank` or later. By default there is no such rank.
    #[must_use]
    pub fn with_cutoff(mut self, rank: usize) -> Self {
        self.cutoff = Some(rank);
        self
    }

    /// Sets the most cutting planes to add (default 200).
    #[must_use]
    pub fn with_rounds(mut self, rounds: usize) -> Self {
        self.rounds = rounds;
        self
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        let learner = options.apply("slack-weight", Self::new(), Self::with_slack_weight)?;
        let learner = options.apply("cutoff", learner, Self::with_cutoff)?;
        options.apply("rounds", learner, Self::with_rounds)
    }

    pub(super) fn validate(&self) -> Result<()> {
        if self.cutoff.is_some_and(|rank| rank < 2) {
            return Err(Error::parameter("cutoff", "must be at least 2"));
        }
        check_positive("slack-weight", self.slack_weight)?;
        check_count("rounds", self.rounds)
    }

    /// The learned projection of `points`, with one axis in each column.
    pub(super) fn axes(&self, points: &Mat, pairs: &Pairs, cx: &Context) -> Result<Mat> {
        let batches = Batch::cover(points, pairs, cx)?;
        let mut planes = Planes::new(points.ncols(), self.slack_weight);
        let mut matrix = Mat::identity(points.ncols());
        let (mut best, mut lowest, mut bound) = (matrix.clone(), f64::INFINITY, 0.0);
        let mut done = 0;
        let reason = loop {
            cx.progress("mlr", done, self.rounds)?;
            let (normal, loss, slack) = self.worst_plane(&batches, &matrix);
            let objective = 0.5 * matrix.inner(&matrix) + self.slack_weight * slack;
            if objective < lowest {
                (best, lowest) = (matrix, objective);
            }
            if lowest - bound <= TOLERANCE * self.slack_weight {
                break StopReason::Converged;
            }
            if done == self.rounds {
                break StopReason::IterationLimit;
            }
            planes.add(normal, loss);
            (matrix, bound) = planes.solve()?;
            done += 1;
        };
        cx.emit(&Event::Fitted(&FitReport::new("mlr", done, lowest, reason)));
        positive_factor(&best)
    }

    /// The means over anchors of the worst ranking's margin matrix, loss and slack.
    fn worst_plane(&self, batches: &[Batch], matrix: &Mat) -> (Mat, f64, f64) {
        let (mut loss, mut slack) = (0.0, 0.0);
        let (normal, anchors) =
            Batch::mean_scatter(batches, matrix, |anchor, distances, weights| {
                let (match_rows, matches) = nearest_first(anchor.matches(), distances);
                let (rival_rows, rivals) = nearest_first(anchor.rivals(), distances);
                let worst = oracle::most_violated(&matches, &rivals, self.cutoff);
                let matches = match_rows.into_iter().zip(worst.match_weights);
                let rivals = rival_rows.into_iter().zip(worst.rival_weights);
                matches.chain(rivals).for_each(|(row, weight)| weights[row] = weight);
                loss += worst.loss;
                slack += worst.slack;
            });
        (normal, loss / anchors, slack / anchors)
    }
}

fn nearest_first(rows: impl Iterator<Item = usize>, distances: &[f64]) -> (Vec<usize>, Vec<f64>) {
    // The bits of numbers from zero up sort as the numbers do, and faster.
    let mut ranked: Vec<(u64, usize)> = rows.map(|row| (distances[row].to_bits(), row)).collect();
    ranked.sort_unstable_by_key(|&(bits, _)| bits);
    ranked.into_iter().map(|(bits, row)| (row, f64::from_bits(bits))).unzip()
}

impl Component for Mlr {}

impl MetricLearner for Mlr {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        self.validate()?;
        data.people()?;
        let (pairs, span) = (Pairs::of(data, cx)?, Span::of(data.samples().rows())?);
        span.metric(&self.axes(span.coordinates(), &pairs, cx)?)
    }
}

#[cfg(test)]
mod tests {
    use super::super::descent::Objective;
    use super::super::testing::{People, check_gradient, random};
    use super::*;

    struct Slack(Vec<Batch>);

    impl Objective for Slack {
        fn evaluate(&mut self, matrix: &Mat) -> (f64, Mat) {
            let (normal, _, slack) = Mlr::new().worst_plane(&self.0, matrix);
            (slack, normal * -1.0)
        }
    }

    #[test]
    fn the_worst_plane_is_the_gradient_of_the_slack() {
        check_gradient(&mut Slack(People::new(6, 3, 4).batches()), &random(4, 4, 1).gram(), true);
    }
}
