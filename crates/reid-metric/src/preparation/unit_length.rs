//! Codes of unit length, so that the squared distance is `2 - 2 cos`.

use reid_core::{Component, Context, Layout, Metric, MetricLearner, Needs, Result, TrainingSet};

use super::centering::centered_groups;

/// Takes the training mean from each row and scales it to unit length, so that rows are compared by
/// their angle. After a learned metric, this tends to help when there are many cameras.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{MetricLearner, UnitLength};
///
/// // To put it after a learner: `Chain::new(Xqda::new(), UnitLength::new())`.
/// let data = TrainingSet::unlabeled(Samples::new(Rows::new(&[3.0, 4.0, -3.0, -4.0], 2)?))?;
/// let metric = UnitLength::new().fit(&data, &Context::new())?;
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// assert_eq!(codes.row(0), [0.6, 0.8]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct UnitLength;

impl UnitLength {
    /// The step, which has no parameters.
    pub fn new() -> Self {
        Self
    }
}

impl Component for UnitLength {}

impl MetricLearner for UnitLength {
    fn needs(&self) -> Needs {
        Needs::new().without_labels()
    }

    fn fit(&self, data: &TrainingSet<'_>, _cx: &Context) -> Result<Box<dyn Metric>> {
        let blocks = data.samples().layout().blocks().iter();
        let one_group = blocks.map(|block| block.clone().with_group("").with_centered_length(1.0));
        centered_groups(Layout::new(one_group), data.samples().rows())
    }
}
