//! One learner fitted on the codes of another.

use std::sync::Arc;

use reid_core::{
    CameraId, Component, Context, Geometry, Layout, Matrix, Metric, MetricLearner, Needs, Registry,
    Result, Sample, Samples, Side, State, TrainingSet,
};

use crate::LinearMetric;

/// Fits `first`, and then fits `second` on its codes. Two linear metrics become one.
///
/// ```
/// use reid_metric::{Chain, Eiml, Pca};
///
/// let thesis = Chain::new(Pca::new(80), Eiml::new());
/// ```
#[derive(Debug)]
pub struct Chain(Arc<dyn MetricLearner>, Arc<dyn MetricLearner>);

impl Chain {
    /// `first`, then `second`.
    pub fn new(first: impl MetricLearner, second: impl MetricLearner) -> Self {
        Self(Arc::new(first), Arc::new(second))
    }

    /// The metric that hands the codes of `first` to `second`.
    pub fn join(first: Box<dyn Metric>, second: Box<dyn Metric>) -> Result<Box<dyn Metric>> {
        Samples::new(&Matrix::zeros(0, first.code_layout().dim())).check_dim(second.input_dim())?;
        match (first.downcast_ref::<LinearMetric>(), second.downcast_ref()) {
            (Some(first), Some(second)) => Ok(Box::new(first.then(second)?)),
            _ => Ok(Box::new(Chained(first.into(), second.into()))),
        }
    }

    /// The first metric, and its codes of `data`.
    fn fit_first(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<(Box<dyn Metric>, Matrix)> {
        let first = self.0.fit(data, cx)?;
        let codes = first.encode(data.samples(), Side::Gallery, cx)?;
        Ok((first, codes))
    }

    pub(crate) fn load(state: &State, registry: &Registry) -> Result<Box<dyn Metric>> {
        Self::join(registry.load_metric(state.child(0)?)?, registry.load_metric(state.child(1)?)?)
    }
}

impl Component for Chain {}

impl MetricLearner for Chain {
    fn needs(&self) -> Needs {
        self.0.needs().and(self.1.needs())
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let (first, codes) = self.fit_first(data, cx)?;
        let second = self.1.fit(&data.mapped(&codes, first.code_layout())?, cx)?;
        Self::join(first, second)
    }

    fn tune(
        &self,
        alternatives: &[TrainingSet<'_>],
        cx: &Context,
    ) -> Result<Option<(usize, Box<dyn MetricLearner>)>> {
        if !self.1.needs().tuning() {
            return Ok(None);
        }
        let firsts = alternatives.iter().map(|data| self.fit_first(data, cx));
        let firsts: Vec<_> = firsts.collect::<Result<_>>()?;
        let sets = alternatives.iter().zip(&firsts);
        let sets = sets.map(|(data, (first, codes))| data.mapped(codes, first.code_layout()));
        let tuned = self.1.tune(&sets.collect::<Result<Vec<_>>>()?, cx)?;
        Ok(tuned.map(|(best, second)| (best, Box::new(Self(self.0.clone(), second.into())) as _)))
    }
}

#[derive(Debug)]
struct Chained(Arc<dyn Metric>, Arc<dyn Metric>);

impl Component for Chained {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("chain", 1).with_child(self.0.to_state()?).with_child(self.1.to_state()?))
    }
}

impl Metric for Chained {
    fn input_dim(&self) -> usize {
        self.0.input_dim()
    }

    fn code_layout(&self) -> &Layout {
        self.1.code_layout()
    }

    fn encode(&self, descriptors: &Samples<'_>, side: Side, cx: &Context) -> Result<Matrix> {
        let codes = self.0.encode(descriptors, side, cx)?;
        self.1.encode(&descriptors.mapped(&codes, self.0.code_layout())?, side, cx)
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        self.1.distances(query, gallery, out)
    }

    fn geometry(&self) -> Geometry {
        self.1.geometry()
    }

    fn centered_cameras(&self) -> Option<&[CameraId]> {
        self.0.centered_cameras().or(self.1.centered_cameras())
    }

    fn with_camera_means(&self, descriptors: &TrainingSet<'_>) -> Result<Box<dyn Metric>> {
        if self.0.centered_cameras().is_some() {
            let first = self.0.with_camera_means(descriptors)?;
            return Ok(Box::new(Self(first.into(), self.1.clone())));
        }
        let codes = self.0.encode(descriptors.samples(), Side::Gallery, &Context::new())?;
        let second =
            self.1.with_camera_means(&descriptors.mapped(&codes, self.0.code_layout())?)?;
        Ok(Box::new(Self(self.0.clone(), second.into())))
    }
}
