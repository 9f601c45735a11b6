//! One metric for each band of the body.

use std::sync::Arc;

use rayon::prelude::*;
use reid_core::{Component, Context, Metric, MetricLearner, Needs, Result, TrainingSet};

use super::{Joined, Member, Strip, strips};

/// Fits a learner to each horizontal band of the body, and adds the distances (Chen, Yuan, Chen and
/// Zheng, CVPR 2016).
///
/// Each block joins the band nearest to its [extent](reid_core::Block::extent). Blocks that cover
/// more than half of the body form a band of their own. A band sees fewer numbers than the whole,
/// so it overfits less, and an occlusion spoils only some of the terms.
///
/// ```
/// use reid_core::{Block, Context, Layout, Rows, Samples, TrainingSet};
/// use reid_metric::{MetricLearner, PerBand, RandomizedPca};
///
/// let layout = Layout::new([0.0..0.5, 0.5..1.0].map(|half| Block::vector(2).with_extent(half)));
/// let rows = Rows::new(&[0.0, 1.0, 2.0, 0.0, 1.0, 3.0, 0.0, 1.0, 2.0, 4.0, 5.0, 7.0], 4)?;
/// let data = TrainingSet::unlabeled(Samples::new(rows).with_layout(&layout)?)?;
/// let metric = PerBand::new(RandomizedPca::new(1)).with_strips(3).fit(&data, &Context::new())?;
/// assert_eq!(metric.code_layout().blocks().len(), 2);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct PerBand {
    learner: Arc<dyn MetricLearner>,
    strips: usize,
    balancing: bool,
}

impl PerBand {
    /// Seven bands that overlap by half, each with the same mean distance.
    pub fn new(learner: impl MetricLearner) -> Self {
        Self { learner: Arc::new(learner), strips: 7, balancing: true }
    }

    /// Sets the number of bands, from 1 to 64.
    #[must_use]
    pub fn with_strips(self, strips: usize) -> Self {
        Self { strips, ..self }
    }

    /// Sets whether each band's distance is divided by its mean over the training rows. Without
    /// that, a reduction such as PCA keeps the proportions of the descriptor.
    #[must_use]
    pub fn with_balancing(self, balancing: bool) -> Self {
        Self { balancing, ..self }
    }

    fn fit_band(&self, strip: Strip, data: &TrainingSet<'_>, cx: &Context) -> Result<Member> {
        let rows = strip.columns.gather(data.samples().rows())?;
        let metric = self.learner.fit(&data.mapped(&rows, &strip.layout)?, cx)?;
        let member = Member::new(strip.columns, metric).with_extent(strip.extent);
        if self.balancing { member.balanced(1.0, data.samples(), cx) } else { Ok(member) }
    }
}

impl Component for PerBand {}

impl MetricLearner for PerBand {
    fn needs(&self) -> Needs {
        self.learner.needs().and(Needs::new().without_labels())
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let strips = strips(data.samples().layout(), self.strips)?;
        let members: Vec<_> =
            strips.into_par_iter().map(|strip| self.fit_band(strip, data, cx)).collect();
        Ok(Joined::boxed(data.samples().dim(), members.into_iter().collect::<Result<_>>()?))
    }
}
