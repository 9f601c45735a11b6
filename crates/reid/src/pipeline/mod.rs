//! From labeled crops to a model.

mod descriptors;
mod prepared;
mod preset;
mod tuned;

use std::any::Any;
use std::sync::Arc;

use reid_core::{
    CameraId, Context, Error, Extractor, Labels, Layout, MetricLearner, Options, Registry, Result,
    Samples, TrainingSet,
};
use reid_data::Dataset;
use reid_metric::{Bhattacharyya, Chain, GroupCentering, Pca};

use crate::calibration::HeldOut;
use crate::model::{Encoder, Model};
use descriptors::Descriptors;
pub(crate) use prepared::{Input, Prepared};
pub use preset::Preset;

/// A recipe for a [`Model`]: a descriptor and a learner.
///
/// ```
/// use reid::features::Dense;
/// use reid::metric::Kissme;
/// use reid::{Pipeline, data::Scene};
///
/// let people = Scene::new().with_people(30).dataset()?;
/// let model = Pipeline::new(Dense::color(), Kissme::new()).with_pca(10).train(&people)?;
/// assert!(model.code_dim() <= 10);
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Pipeline {
    name: String,
    preset: Option<Preset>,
    extractor: Option<Arc<dyn Extractor>>,
    pca: Option<usize>,
    learner: Arc<dyn MetricLearner>,
    calibration_share: f64,
    cx: Context,
}

impl Pipeline {
    /// A ready-made pipeline.
    pub fn preset(preset: Preset) -> Self {
        Self { preset: Some(preset), ..preset.pipeline() }.with_name(preset.name())
    }

    /// Describes crops with `extractor`, and fits `learner` to the descriptors.
    pub fn new(extractor: impl Extractor, learner: impl MetricLearner) -> Self {
        Self { extractor: Some(Arc::new(extractor)), ..Self::for_embeddings(learner) }
    }

    /// Fits `learner` to embeddings that you bring.
    pub fn for_embeddings(learner: impl MetricLearner) -> Self {
        Self::of(None, Arc::new(learner))
    }

    /// One pipeline for each of `learners`, by the names of the command line. They share the
    /// descriptor `features`, such as `dch+whsv`; without one they take embeddings.
    pub fn named(
        registry: &Registry,
        features: Option<&str>,
        learners: &[(&str, Options)],
    ) -> Result<Vec<Self>> {
        let extractor = features.map(|names| extractor_named(registry, names)).transpose()?;
        let pipelines = learners.iter().map(|(name, options)| {
            Ok(Self::of(extractor.clone(), registry.learner(name, options)?.into()).with_name(name))
        });
        pipelines.collect()
    }

    fn of(extractor: Option<Arc<dyn Extractor>>, learner: Arc<dyn MetricLearner>) -> Self {
        let name = "custom".to_owned();
        let (calibration_share, cx) = (HeldOut::DEFAULT_SHARE, Context::new());
        Self { name, preset: None, extractor, pca: None, learner, calibration_share, cx }
    }

    /// Reduces descriptors to at most `dim` principal components before the learner sees them.
    #[must_use]
    pub fn with_pca(mut self, dim: usize) -> Self {
        self.pca = Some(dim);
        self
    }

    /// Sets the share of people that training keeps out of the fit, to measure the model's
    /// [`Calibration`](crate::Calibration) on them: 0.2 by default, and at most 300 people. Where
    /// that is under 12 people, none are kept out and the model is not calibrated.
    ///
    /// If you only rank and never [`identify`](crate::Gallery::identify), 0 is more accurate.
    #[must_use]
    pub fn with_calibration_share(mut self, share: f64) -> Self {
        self.calibration_share = share;
        self
    }

    /// Sets the name shown in results and kept in the model.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        self.name = name.to_owned();
        self
    }

    /// Sets the seed, observer and cancellation for training.
    #[must_use]
    pub fn with_context(mut self, cx: Context) -> Self {
        self.cx = cx;
        self
    }

    /// The name shown in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Trains on `dataset`: on the images marked `train` if it has a fixed split, or else on all.
    pub fn train(&self, dataset: &Dataset) -> Result<Model> {
        self.train_on(Input::Images(dataset))
    }

    /// Trains on embeddings, one row for each label. A fixed split counts as in
    /// [`train`](Self::train).
    pub fn train_embeddings<'a>(
        &self,
        embeddings: impl Into<reid_core::Rows<'a>>,
        labels: &'a Labels,
    ) -> Result<Model> {
        self.train_on(Input::embeddings(embeddings.into(), labels)?)
    }

    /// Trains on embeddings or descriptors with any supervision, such as pairs.
    pub fn train_samples(&self, data: &TrainingSet<'_>) -> Result<Model> {
        Model::new(&self.name, self.fit_metric(data, &self.cx)?)
    }

    /// The model of a pipeline that learns nothing, such as [`Preset::Descriptive`].
    pub fn untrained(&self) -> Result<Model> {
        let Some(extractor) = &self.extractor else {
            return Err(Error::input("a pipeline for embeddings needs some to know their length"));
        };
        let nothing = reid_core::Matrix::zeros(0, extractor.layout().dim());
        let samples = Samples::new(&nothing).with_layout(extractor.layout())?;
        self.train_samples(&TrainingSet::unlabeled(samples)?)
            .map_err(|error| error.at(format!("`{}` must be trained", self.name)))
    }

    /// Whether one [`Prepared`] serves both.
    pub(crate) fn shares_descriptors(&self, other: &Self) -> bool {
        match (&self.extractor, &other.extractor) {
            (Some(own), Some(other)) => Arc::ptr_eq(own, other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    /// Whether evaluation refines each ranking with the boosted stage.
    pub(crate) fn is_boosted(&self) -> bool {
        self.preset == Some(Preset::Boosted)
    }

    fn train_on(&self, input: Input<'_>) -> Result<Model> {
        let labels = input.labels();
        let is_training = |&index: &usize| {
            labels.as_slice()[index].role().is_none_or(|role| role == reid_core::Role::Train)
        };
        let mut indices: Vec<usize> = (0..labels.len()).filter(is_training).collect();
        let held_out = HeldOut::take(&mut indices, labels, self.calibration_share, &self.cx)?;
        let descriptors = Descriptors::of(self, input, &indices, &self.cx)?;
        let labels = labels.select(&indices);
        let encoder = self.fit(&descriptors, labels.people(), labels.cameras(), &self.cx)?;
        let model = Model::new(&self.name, encoder)?;
        match held_out {
            Some(held_out) => held_out.calibrate(model, input, &self.cx),
            None => Ok(model),
        }
    }

    fn fit(
        &self,
        descriptors: &Descriptors,
        people: &[usize],
        cameras: &[Option<CameraId>],
        cx: &Context,
    ) -> Result<Encoder> {
        self.fit_metric(&TrainingSet::new(descriptors.samples(cameras)?, people)?, cx)
    }

    fn fit_metric(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Encoder> {
        let learner: &dyn Any = &*self.learner;
        if let (Some(tuned), None) = (learner.downcast_ref::<tuned::Tuned>(), self.pca) {
            let columns = self.extractor.as_deref().and_then(Extractor::mirrored_columns);
            let (metric, mirrored) = tuned.fit_with_mirror(data, columns, cx)?;
            return Encoder::new(self.extractor.clone(), metric.into(), mirrored);
        }
        let metric = self.learner_for(data.samples().layout()).fit(data, cx)?;
        Encoder::new(self.extractor.clone(), metric.into(), false)
    }

    /// The learner, behind the steps that come before it.
    fn learner_for(&self, layout: &Layout) -> Arc<dyn MetricLearner> {
        let mut learner = self.learner.clone();
        if let Some(dim) = self.pca {
            learner = Arc::new(Chain::new(Pca::new(dim), learner));
        }
        // A centered histogram is no histogram.
        let takes_histograms = (&*self.learner as &dyn Any).is::<Bhattacharyya>();
        if !takes_histograms
            && layout.blocks().iter().any(|block| block.centered_length().is_some())
        {
            learner = Arc::new(Chain::new(GroupCentering::new(), learner));
        }
        learner
    }
}

/// The descriptor called `names`: one name, or several joined by `+`.
fn extractor_named(registry: &Registry, names: &str) -> Result<Arc<dyn Extractor>> {
    let named = |name| registry.extractor(name, &Options::new()).map(Arc::from);
    if !names.contains('+') {
        return named(names);
    }
    let mut all = reid_features::Concat::new();
    for name in names.split('+') {
        all = all.with(named(name)?, 1.0);
    }
    Ok(Arc::new(all))
}
