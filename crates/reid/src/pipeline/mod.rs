//! From labeled crops to a model.

mod descriptors;
mod examples;
mod front;
mod held_out;
mod input;
mod labeled;
mod prepared;
mod preset;

use std::sync::Arc;

use reid_core::{
    Context, Error, Extractor, Labels, Layout, Matrix, MetricLearner, Options, Registry, Result,
    Samples, TrainingSet,
};
use reid_data::Dataset;
use reid_metric::{CameraCentering, Chain, GroupCentering, Pca, UnitLength};

use crate::model::{Encoder, Model, average_with_mirror};
use descriptors::Descriptors;
use examples::Examples;
pub(crate) use input::Input;
pub(crate) use prepared::Prepared;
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
    has_unit_length: bool,
    has_camera_means: bool,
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
        Self {
            name: "custom".to_owned(),
            preset: None,
            extractor,
            pca: None,
            learner,
            has_unit_length: false,
            has_camera_means: false,
            calibration_share: held_out::DEFAULT_SHARE,
            cx: Context::new(),
        }
    }

    /// Reduces descriptors to at most `dim` principal components before the learner sees them.
    #[must_use]
    pub fn with_pca(mut self, dim: usize) -> Self {
        self.pca = Some(dim);
        self
    }

    /// Takes the training mean from each descriptor or embedding and scales it to unit length, so
    /// that only its direction counts.
    #[must_use]
    pub fn with_unit_length(mut self) -> Self {
        self.has_unit_length = true;
        self
    }

    /// Takes its camera's mean from each descriptor, as training without labels always does. The
    /// model is then at its best only when it is told each crop's camera.
    #[must_use]
    pub fn with_camera_means(mut self) -> Self {
        self.has_camera_means = true;
        self
    }

    /// Sets the share of people on whom the model's [`Calibration`](crate::Calibration) is
    /// measured: 0.2 by default, and at most 300 people. Where that is under 12 people, the model is
    /// not calibrated, and the observer gets a warning.
    ///
    /// The model itself learns from everyone; calibrating takes a second fit without those people.
    /// If you never [`identify`](crate::Gallery::identify), 0 saves that time.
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
        let mut steps = self.centering(data.samples().layout());
        steps.extend(self.pca.map(|dim| Arc::new(Pca::new(dim)) as _));
        let chained = |rest, step| Arc::new(Chain::new(step, rest)) as Arc<dyn MetricLearner>;
        let learner = steps.into_iter().rfold(self.learner.clone(), chained);
        let mirror = self.mirror()?;
        if let Some(columns) = mirror {
            data.samples().check_dim(columns.len())?;
        }
        let mirrored =
            mirror.map(|_| average_with_mirror(data.samples().rows().to_matrix(), mirror));
        let rows = mirrored.as_ref().map_or(data.samples().rows(), Matrix::view);
        let metric = learner.fit(&data.mapped(rows, data.samples().layout())?, &self.cx)?;
        Model::new(
            &self.name,
            Encoder::new(self.extractor.clone(), metric.into(), mirror.is_some())?,
        )
    }

    /// The model of a pipeline that learns nothing, such as [`Preset::Descriptive`].
    pub fn untrained(&self) -> Result<Model> {
        let Some(extractor) = &self.extractor else {
            return Err(Error::input("a pipeline for embeddings needs some to know their length"));
        };
        let nothing = Matrix::zeros(0, extractor.layout().dim());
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

    /// Whether this is the descriptive search, with or without its boosted stage.
    pub(crate) fn is_descriptive(&self) -> bool {
        matches!(self.preset, Some(Preset::Descriptive | Preset::Boosted))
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
        let share = self.calibration_share;
        if !(0.0..1.0).contains(&share) {
            let problem = format!("must be at least 0 and under 1, not {share}");
            return Err(Error::parameter("calibration_share", problem));
        }
        let indices: Vec<usize> = (0..labels.len()).filter(is_training).collect();
        let labels = labels.select(&indices);
        let examples = Examples::new(&indices, labels.people(), labels.cameras());
        let descriptors = Descriptors::new(input, self.extractor.clone())?;
        let (encoder, calibration) = self.fit_labeled(&descriptors, &examples, share, &self.cx)?;
        Ok(Model::new(&self.name, encoder)?.with_calibration(calibration))
    }

    /// The step, if any, that centers descriptors of `layout` for the learner.
    fn centering(&self, layout: &Layout) -> Vec<Arc<dyn MetricLearner>> {
        let has_groups = layout.blocks().iter().any(|block| block.centered_length().is_some());
        match () {
            _ if self.learner.needs().raw_descriptors() => vec![],
            _ if self.has_camera_means => vec![Arc::new(CameraCentering::new())],
            _ if has_groups => vec![Arc::new(GroupCentering::new())],
            _ if self.has_unit_length => vec![Arc::new(UnitLength::new())],
            _ => vec![],
        }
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
