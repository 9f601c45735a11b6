//! A weighted sum of the metrics of several learners.

use std::sync::Arc;

use reid_core::{
    Component, Context, Error, Matrix, Metric, MetricLearner, Needs, Result, TrainingSet,
};

use super::{Columns, Joined, Member};
use crate::LinearMetric;

/// Fits several learners to the same rows, and adds their distances: `d = Σ wₖ dₖ / mean(dₖ)`.
///
/// Each mean is taken over training rows, so the weights do not depend on the members' scales
/// (compare Paisitkriangkrai, Shen and van den Hengel, CVPR 2015). If every member is a
/// [`LinearMetric`], so is the sum; if every member is squared Euclidean, so is the sum. Either way
/// search stays fast.
///
/// ```
/// use reid_core::{Context, Rows, Samples, TrainingSet};
/// use reid_metric::{Ensemble, LinearMetric, MetricLearner, Pca, Xqda};
///
/// let rows = Rows::new(&[0.0, 3.0, 0.1, -3.0, 1.0, -2.0, 1.1, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let ensemble = Ensemble::new().with_member(Xqda::new(), 1.0).with_member(Pca::new(1), 0.2);
/// assert!(ensemble.fit(&data, &Context::new())?.downcast_ref::<LinearMetric>().is_some());
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Ensemble {
    members: Vec<(Arc<dyn MetricLearner>, f64)>,
}

impl Ensemble {
    /// An ensemble without members. It needs at least one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a learner, with a positive weight.
    #[must_use]
    pub fn with_member(mut self, learner: impl MetricLearner, weight: f64) -> Self {
        self.members.push((Arc::new(learner), weight));
        self
    }

    fn validate(&self) -> Result<()> {
        if self.members.is_empty() {
            return Err(Error::parameter("members", "must be at least one"));
        }
        let mut weights = self.members.iter().map(|&(_, weight)| weight);
        match weights.find(|&weight| !(weight > 0.0 && (weight as f32).is_finite())) {
            Some(bad) => Err(Error::parameter("weight", format!("must be positive, not {bad}"))),
            None => Ok(()),
        }
    }
}

impl Component for Ensemble {}

impl MetricLearner for Ensemble {
    fn needs(&self) -> Needs {
        let each = self.members.iter().map(|(learner, _)| learner.needs());
        each.fold(Needs::new().without_labels(), Needs::and)
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        self.validate()?;
        let dim = data.samples().dim();
        let all_columns: Columns = std::iter::once(0..dim).collect();
        let members = self.members.iter().map(|(learner, weight)| {
            let member = Member::new(all_columns.clone(), learner.fit(data, cx)?);
            member.balanced(*weight, data.samples(), cx)
        });
        let members: Vec<Member> = members.collect::<Result<_>>()?;
        let linear =
            members.iter().map(|member| Some((member.metric.downcast_ref()?, member.weight)));
        match linear.collect::<Option<Vec<_>>>() {
            Some(linear) => stacked(&linear),
            None => Ok(Joined::boxed(dim, members)),
        }
    }
}

/// One metric with the axes of all, each scaled by the root of its weight.
fn stacked(members: &[(&LinearMetric, f32)]) -> Result<Box<dyn Metric>> {
    let mut axes = Matrix::zeros(0, members[0].0.input_dim());
    for (metric, weight) in members {
        let (own, scale) = (metric.axes(), weight.sqrt());
        let scaled = |row: usize, column: usize| scale * own.row(row)[column];
        axes.append(Matrix::from_fn(own.nrows(), own.ncols(), scaled).view())?;
    }
    Ok(Box::new(LinearMetric::new(axes)?))
}
