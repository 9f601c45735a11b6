//! A pipeline's settings in a saved form, from which it can be trained again.

use reid_core::{Options, Registry, Result, State};

use super::recipe::Pipeline;
use crate::model::Model;

const KIND: &str = "pipeline-settings";

impl Pipeline {
    /// All but the descriptor, which its models hold.
    pub(crate) fn settings(&self) -> State {
        State::new(KIND, 1)
            .with_parameter("preset", self.preset.map_or("", |own| own.name()).to_owned())
            .with_parameter("learner", self.learner_words.clone())
            .with_parameter("pca", Vec::from_iter(self.recipe.pca))
            .with_parameter("network_dim", Vec::from_iter(self.recipe.network_dim))
            .with_parameter("unit_length", self.recipe.has_unit_length)
            .with_parameter("camera_means", self.recipe.has_camera_means)
            .with_parameter("ignores_people", self.ignores_people)
            .with_parameter("calibration_share", self.calibration_share)
    }

    /// The one that has these `settings` and trained `model`. It fails unless that was a preset, or had
    /// a learner that was [named](Self::named).
    pub(crate) fn restored(settings: &State, model: &Model, registry: &Registry) -> Result<Self> {
        settings.check(KIND, 1)?;
        let mut own = match settings.parameter::<Vec<String>>("learner")?.split_first() {
            Some((name, words)) => {
                let pairs = words.as_chunks().0.iter();
                let options =
                    pairs.fold(Options::new(), |all, [name, value]| all.with(name, value));
                Self::named(registry, None, &[(name, options)])?.remove(0)
            }
            None => Self::preset(settings.parameter::<String>("preset")?.parse()?),
        };
        let optional =
            |name| settings.parameter::<Vec<usize>>(name).map(|own| own.first().copied());
        own.recipe.extractor = model.encoder().extractor().cloned();
        own.recipe.pca = optional("pca")?;
        own.recipe.network_dim = optional("network_dim")?;
        own.recipe.has_unit_length = settings.parameter("unit_length")?;
        own.recipe.has_camera_means = settings.parameter("camera_means")?;
        own.ignores_people = settings.parameter("ignores_people")?;
        own.calibration_share = settings.parameter("calibration_share")?;
        Ok(own.with_name(model.name()))
    }
}
