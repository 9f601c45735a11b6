//! The keywords that choose a pipeline.

use std::path::PathBuf;

use pyo3::prelude::*;
use reid::{Context, Error, Network, Options, Pipeline, Preset, Result};

#[derive(Debug, FromPyObject)]
pub(crate) struct Recipe {
    preset: Option<String>,
    features: Option<String>,
    learner: Option<String>,
    settings: Vec<(String, String)>,
    pca: Option<usize>,
    network: Option<PathBuf>,
    preprocessing: Option<String>,
    pub(crate) unit_length: bool,
    camera_means: bool,
    pub(crate) no_labels: bool,
    pub(crate) seed: u64,
}

impl Recipe {
    pub(crate) fn pipeline(&self, takes_embeddings: bool, cx: &Context) -> Result<Pipeline> {
        let mut pipeline =
            self.pca.into_iter().fold(self.base(takes_embeddings)?, Pipeline::with_pca);
        if let Some(path) = &self.network {
            let preprocessing = self.preprocessing.as_deref().map(str::parse).transpose()?;
            let network =
                preprocessing.into_iter().fold(Network::open(path)?, Network::with_preprocessing);
            pipeline = pipeline.with_network(network);
        }
        let switches: [(bool, fn(_) -> _); 3] = [
            (self.unit_length, Pipeline::with_unit_length),
            (self.camera_means, Pipeline::with_camera_means),
            (self.no_labels, Pipeline::without_labels),
        ];
        let switches = switches.into_iter().filter(|(is_on, _)| *is_on);
        let pipeline = switches.fold(pipeline, |pipeline, (_, switch)| switch(pipeline));
        Ok(pipeline.with_context(cx.clone().with_seed(self.seed)))
    }

    fn base(&self, takes_embeddings: bool) -> Result<Pipeline> {
        let describes = self.preset.is_some() || self.features.is_some() || self.network.is_some();
        if takes_embeddings && describes {
            return Err(Error::input(
                "embeddings take a learner, but no preset, features or network",
            ));
        }
        let default = takes_embeddings.then_some("banded-xqda");
        let Some(learner) = self.learner.as_deref().or(default) else {
            let preset = self.preset.as_deref().map_or(Ok(Preset::default()), str::parse)?;
            return Ok(Pipeline::preset(preset));
        };
        if !takes_embeddings && !describes {
            return Err(Error::parameter("learner", "needs features, a network or embeddings"));
        }
        let options =
            self.settings.iter().fold(Options::new(), |all, (name, value)| all.with(name, value));
        let named =
            Pipeline::named(&reid::registry(), self.features.as_deref(), &[(learner, options)]);
        Ok(named?.remove(0))
    }
}
