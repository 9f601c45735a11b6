//! The parts and settings from which a model is trained.

use std::sync::Arc;

use reid_core::{Context, Extractor, MetricLearner, Options, Registry, Result};
use reid_features::Concat;
use reid_metric::training::Recipe;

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
    /// If the learner was [named](Self::named): its name, and then each option's name and value.
    #[cfg_attr(not(feature = "images"), expect(dead_code))]
    pub(super) learner_words: Vec<String>,
    pub(super) recipe: Recipe,
    pub(super) ignores_people: bool,
    pub(super) calibration_share: f64,
    pub(super) cx: Context,
}

impl Pipeline {
    /// A ready-made pipeline.
    pub fn preset(preset: Preset) -> Self {
        let (extractor, pca, learner) = preset.parts();
        let plain = Self { preset: Some(preset), ..Self::of(Some(extractor), learner) };
        pca.into_iter().fold(plain, Self::with_pca).with_name(preset.name())
    }

    /// Describes crops with `extractor`, and fits `learner` to the descriptors.
    pub fn new(extractor: impl Extractor, learner: impl MetricLearner) -> Self {
        Self::of(Some(Arc::new(extractor)), Arc::new(learner))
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
            let plain = Self::of(extractor.clone(), registry.learner(name, options)?.into());
            let (mut learner_words, mut options) = (vec![name.to_string()], options.clone());
            for parameter in registry.learner_parameters(name)? {
                let value: Option<String> = options.take(&parameter)?;
                learner_words.extend(value.map(|value| [parameter, value]).into_iter().flatten());
            }
            Ok(Self { learner_words, ..plain }.with_name(name))
        });
        pipelines.collect()
    }

    /// A text that changes with every part and setting. It fails if the descriptor cannot be saved.
    #[cfg(feature = "images")]
    pub(crate) fn description(&self) -> Result<String> {
        let state =
            self.recipe.extractor.as_ref().map(|own| reid_format::to_bytes(&own.to_state()?));
        let extractor = state.transpose()?.map(|bytes| blake3::hash(&bytes));
        let recipe = Recipe { extractor: None, ..self.recipe.clone() };
        Ok(format!("{extractor:?} {:?}", Self { recipe, cx: Context::new(), ..self.clone() }))
    }

    pub(super) fn of(
        extractor: Option<Arc<dyn Extractor>>,
        learner: Arc<dyn MetricLearner>,
    ) -> Self {
        Self {
            name: "custom".to_owned(),
            preset: None,
            learner_words: Vec::new(),
            recipe: Recipe::new(extractor, learner),
            ignores_people: false,
            calibration_share: DEFAULT_CALIBRATION_SHARE,
            cx: Context::new(),
        }
    }

    /// Joins the embedding of `network` to the descriptor. The learner is fitted to each apart, and
    /// training weighs one against the other, with labels or without. If the network alone does far
    /// worse than the descriptor, as it does after the wrong preprocessing, the observer is warned.
    ///
    /// A preset gains [camera means](Self::with_camera_means). In a pipeline
    /// [for embeddings](Self::for_embeddings), the network becomes the whole descriptor.
    #[must_use]
    pub fn with_network(mut self, network: impl Extractor) -> Self {
        self.recipe.extractor = Some(match self.recipe.extractor.take() {
            None => Arc::new(network),
            Some(descriptor) => {
                self.recipe.network_dim = Some(network.layout().dim());
                self.recipe.has_camera_means |= self.preset.is_some();
                self.name.push_str(" + network");
                Arc::new(Concat::new().with(descriptor, 1.0).with(network, 1.0))
            }
        });
        self
    }

    /// Reduces descriptors to at most `dim` principal components before the learner sees them.
    #[must_use]
    pub fn with_pca(mut self, dim: usize) -> Self {
        self.recipe.pca = Some(dim);
        self
    }

    /// Lets only the direction of a descriptor or embedding count: scales it to unit length, takes
    /// the training mean from it, and scales it again.
    #[must_use]
    pub fn with_unit_length(mut self) -> Self {
        self.recipe.has_unit_length = true;
        self
    }

    /// Takes its camera's mean from each descriptor, as training without labels always does. The
    /// model is then at its best only when it is told each crop's camera.
    #[must_use]
    pub fn with_camera_means(mut self) -> Self {
        self.recipe.has_camera_means = true;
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
        match (&self.recipe.extractor, &other.recipe.extractor) {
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
}

/// The descriptor called `names`: one name, or several joined by `+`.
fn extractor_named(registry: &Registry, names: &str) -> Result<Arc<dyn Extractor>> {
    let named = |name| registry.extractor(name, &Options::new()).map(Arc::from);
    if !names.contains('+') {
        return named(names);
    }
    let mut all = Concat::new();
    for name in names.split('+') {
        all = all.with(named(name)?, 1.0);
    }
    Ok(Arc::new(all))
}
