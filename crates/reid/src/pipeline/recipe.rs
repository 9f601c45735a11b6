//! The parts and settings from which a model is trained.

use std::sync::Arc;

use reid_core::{
    Component, Context, Extractor, Layout, Metric, MetricLearner, Options, Registry, Result,
    TrainingSet,
};
use reid_metric::{CameraCentering, GroupCentering, UnitLength};

use super::preset::Preset;

const DEFAULT_CALIBRATION_SHARE: f64 = 0.2;

/// A recipe for a [`Model`](crate::Model): a descriptor and a learner.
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
    pub(super) name: String,
    pub(super) preset: Option<Preset>,
    pub(super) extractor: Option<Arc<dyn Extractor>>,
    pub(super) pca: Option<usize>,
    pub(super) learner: Arc<dyn MetricLearner>,
    /// The columns at the end of a descriptor that a network fills, if it does not fill all.
    pub(super) network_dim: Option<usize>,
    pub(super) has_unit_length: bool,
    pub(super) has_camera_means: bool,
    pub(super) ignores_people: bool,
    pub(super) calibration_share: f64,
    pub(super) cx: Context,
}

impl Pipeline {
    /// A ready-made pipeline.
    pub fn preset(preset: Preset) -> Self {
        let (extractor, pca, learner) = preset.parts();
        Self { preset: Some(preset), pca, ..Self::of(Some(extractor), learner) }
            .with_name(preset.name())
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

    pub(super) fn of(
        extractor: Option<Arc<dyn Extractor>>,
        learner: Arc<dyn MetricLearner>,
    ) -> Self {
        Self {
            name: "custom".to_owned(),
            preset: None,
            extractor,
            pca: None,
            learner,
            network_dim: None,
            has_unit_length: false,
            has_camera_means: false,
            ignores_people: false,
            calibration_share: DEFAULT_CALIBRATION_SHARE,
            cx: Context::new(),
        }
    }

    /// Reduces descriptors to at most `dim` principal components before the learner sees them.
    #[must_use]
    pub fn with_pca(mut self, dim: usize) -> Self {
        self.pca = Some(dim);
        self
    }

    /// Lets only the direction of a descriptor or embedding count: scales it to unit length, takes
    /// the training mean from it, and scales it again.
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

    /// Ignores the people that the training data names, and learns from its tracks alone, as it
    /// does anyway where the data names none.
    #[must_use]
    pub fn without_labels(mut self) -> Self {
        self.ignores_people = true;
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

    /// Whether one set of descriptors serves both.
    pub(crate) fn shares_descriptors(&self, other: &Self) -> bool {
        match (&self.extractor, &other.extractor) {
            (Some(own), Some(other)) => {
                // Pipelines that joined one network hold equal descriptors, but not the same one.
                let is_alike =
                    || own.to_state().is_ok_and(|own| other.to_state().ok() == Some(own));
                Arc::ptr_eq(own, other) || is_alike()
            }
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

    /// The steps, if any, that center descriptors of `layout` for the learner.
    pub(super) fn centering(&self, layout: &Layout) -> Vec<Arc<dyn MetricLearner>> {
        let has_groups = layout.blocks().iter().any(|block| block.centered_length().is_some());
        let scales = self.has_unit_length && !has_groups && self.network_dim.is_none();
        let centering: Arc<dyn MetricLearner> = match () {
            _ if self.learner.needs().raw_descriptors() => return vec![],
            _ if self.has_camera_means => Arc::new(CameraCentering::new()),
            _ if has_groups => Arc::new(GroupCentering::new()),
            _ if scales => Arc::new(UnitLength::new()),
            _ => return vec![],
        };
        if scales { vec![Arc::new(Scaling), centering] } else { vec![centering] }
    }
}

/// Scales rows to unit length as they are, so that a long one cannot spoil the mean of the next step.
#[derive(Debug)]
struct Scaling;

impl Component for Scaling {}

impl MetricLearner for Scaling {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        UnitLength::new().fit(&TrainingSet::unlabeled(data.samples().slice(0..0))?, cx)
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
