//! Shortens each strip of a descriptor to its principal components.

use reid_core::{Component, Context, Metric, MetricLearner, Result, TrainingSet};

use crate::composite::strips;
use crate::{Euclidean, PerBand, RandomizedPca};

/// The strips share this many numbers. The whole body's problem costs the cube of it.
const MOST_NUMBERS: usize = 2100;

#[derive(Debug)]
pub(super) struct StripReduction {
    pub(super) strips: usize,
}

impl Component for StripReduction {}

impl MetricLearner for StripReduction {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        if data.samples().dim() <= MOST_NUMBERS {
            return Euclidean::new().fit(data, cx);
        }
        let components = MOST_NUMBERS / strips(data.samples().layout(), self.strips)?.len();
        let reduction = PerBand::new(RandomizedPca::new(components)).with_strips(self.strips);
        reduction.with_balancing(false).fit(data, cx)
    }
}
