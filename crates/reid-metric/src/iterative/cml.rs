//! Coupled metric learning.

use reid_core::{Component, Context, Metric, MetricLearner, Options, Result, TrainingSet};

use super::{Mcml, Mlr};
use crate::pairs::Pairs;
use crate::span::Span;

/// Coupled metric learning (Li, Wu, Mukunoki and Minoh): [`Mcml`] finds a projection `L₁`, and
/// [`Mlr`] learns `L₂` on the projected data. Codes are `(L₁ L₂)' x`.
///
/// On VIPeR, CAVIAR4REID and i-LIDS it ranks no better than [`Mlr`] alone. Where MCML already
/// separates the training people, the second stage has no error left to mend.
///
/// The reverse order is `Chain::new(Mlr::new(), Mcml::new())`.
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::{Cml, MetricLearner, Mlr};
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1])?;
/// let metric = Cml::new().with_mlr(Mlr::new().with_cutoff(20)).fit(&data, &Context::new())?;
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Cml {
    mcml: Mcml,
    mlr: Mlr,
}

impl Cml {
    /// The learner with its default parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the first stage.
    #[must_use]
    pub fn with_mcml(mut self, mcml: Mcml) -> Self {
        self.mcml = mcml;
        self
    }

    /// Sets the second stage.
    #[must_use]
    pub fn with_mlr(mut self, mlr: Mlr) -> Self {
        self.mlr = mlr;
        self
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        Ok(Self { mcml: Mcml::from_options(options)?, mlr: Mlr::from_options(options)? })
    }
}

impl Component for Cml {}

impl MetricLearner for Cml {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        self.mcml.validate()?;
        self.mlr.validate()?;
        data.people()?;
        let (pairs, span) = (Pairs::of(data, cx)?, Span::of(data.samples().rows())?);
        let first = self.mcml.axes(span.coordinates(), &pairs, cx)?;
        let projected = span.coordinates().times(&first);
        // MLR's slack weight is meant for the scale that the span had.
        let scale = span.coordinates().norm() / projected.norm().max(1e-100);
        let second = self.mlr.axes(&(projected * scale), &pairs, cx)?;
        span.metric(&(first.times(&second) * scale))
    }
}
