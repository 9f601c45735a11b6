//! The flags that choose a pipeline.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use reid::metric::BandedXqda;
use reid::{Error, Options, Pipeline, Preset, Registry};

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::network_args::NetworkArgs;

#[derive(Debug, Args)]
#[command(next_help_heading = "Pipeline")]
#[command(group(ArgGroup::new("descriptor").requires("learner")))]
#[command(group(ArgGroup::new("input").multiple(true).args(["features", "embeddings", "network"])))]
pub(crate) struct PipelineArgs {
    #[arg(long, value_name = "NAME", value_delimiter = ',', help = preset_help())]
    #[arg(conflicts_with_all = ["descriptor", "learner", "pca", "set", "unit_length"])]
    preset: Vec<Preset>,

    #[arg(long, value_name = "NAME[+NAME]", group = "descriptor", help = features_help())]
    #[arg(requires = "learner")]
    features: Option<String>,

    /// Your own embeddings, in place of images: row i belongs to row i of the manifest
    #[arg(long, value_name = "NPY", group = "descriptor", conflicts_with = "network")]
    pub(crate) embeddings: Option<PathBuf>,

    /// The network that made the embeddings. Galleries of the model then refuse another's
    #[arg(long, value_name = "NAME", requires = "embeddings")]
    #[arg(conflicts_with_all = ["preset", "features", "network"])]
    pub(crate) source: Option<String>,

    /// Take its camera's mean from each descriptor, as training without labels always does. The
    /// model then wants to know each crop's camera
    #[arg(long)]
    camera_means: bool,

    #[command(flatten)]
    network: NetworkArgs,

    /// Scale each descriptor or embedding to unit length, as a part of the model
    #[arg(long, requires = "learner")]
    pub(crate) unit_length: bool,

    /// Reduce to N principal components before learning
    #[arg(long, value_name = "N", requires = "learner")]
    pca: Option<usize>,

    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "input")]
    #[arg(help = learner_help())]
    learner: Vec<String>,

    /// Set a learner's parameter, such as `neighbors=3` or `lmnn.neighbors=3`
    #[arg(long, value_name = "NAME=VALUE", requires = "learner", value_parser = Setting::parse)]
    #[arg(long_help = parameter_help())]
    set: Vec<Setting>,
}

impl PipelineArgs {
    /// The files that a pipeline reads.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.embeddings.iter().chain(&self.network.network)
    }

    pub(crate) fn pipelines(&self, console: &Console) -> Result<Vec<Pipeline>> {
        if self.network.network.is_some() && self.preset.contains(&Preset::Boosted) {
            return Err(Failure::Usage("the preset `boosted` cannot take a network".into()));
        }
        let (pipelines, network) = (self.without_network()?, self.network.open(console)?);
        let completed = pipelines.into_iter().map(|pipeline| {
            let pipeline = network.iter().cloned().fold(pipeline, Pipeline::with_network);
            if self.camera_means { pipeline.with_camera_means() } else { pipeline }
        });
        Ok(completed.collect())
    }

    fn without_network(&self) -> Result<Vec<Pipeline>> {
        if self.learner.is_empty() && self.embeddings.is_some() {
            return Ok(vec![Pipeline::for_embeddings(BandedXqda::new()).with_name("banded-xqda")]);
        }
        if self.learner.is_empty() {
            let presets = if self.preset.is_empty() { &[Preset::default()] } else { &*self.preset };
            return Ok(presets.iter().copied().map(Pipeline::preset).collect());
        }
        let registry = reid::registry();
        let pipelines =
            Pipeline::named(&registry, self.features.as_deref(), &self.learners(&registry)?)?;
        let adjusted = pipelines.into_iter().map(|pipeline| {
            let pipeline = self.pca.into_iter().fold(pipeline, Pipeline::with_pca);
            if self.unit_length { pipeline.with_unit_length() } else { pipeline }
        });
        Ok(adjusted.collect())
    }

    /// Whether any flag asks for something other than a ready model.
    pub(crate) fn is_chosen(&self) -> bool {
        !self.preset.is_empty()
            || !self.learner.is_empty()
            || self.network.network.is_some()
            || self.camera_means
    }

    pub(crate) fn single_pipeline(&self, console: &Console) -> Result<Pipeline> {
        let [pipeline] = self.pipelines(console)?.try_into().map_err(|_| {
            Failure::Usage("a model has one preset or learner; `reid eval` compares several".into())
        })?;
        Ok(pipeline)
    }

    /// Each learner with its settings. A setting that names no learner goes to all that have it.
    fn learners(&self, registry: &Registry) -> Result<Vec<(&str, Options)>> {
        let mut learners = Vec::new();
        let mut known = Vec::new();
        for learner in self.learner.iter().map(|name| name.trim()) {
            let mut options = Options::new();
            for parameter in registry.learner_parameters(learner)? {
                let names = [parameter.clone(), format!("{learner}.{parameter}")];
                for setting in self.set.iter().filter(|setting| names.contains(&setting.name)) {
                    options = options.with(&parameter, &setting.value);
                }
                known.extend(names);
            }
            learners.push((learner, options));
        }
        if let Some(Setting { name, .. }) = self.set.iter().find(|set| !known.contains(&set.name)) {
            let alike = known.iter().filter(|known| known.contains('.') == name.contains('.'));
            return Err(Error::unknown_name("parameter", name, alike.map(String::as_str)).into());
        }
        Ok(learners)
    }
}

#[derive(Debug, Clone)]
struct Setting {
    name: String,
    value: String,
}

impl Setting {
    fn parse(text: &str) -> std::result::Result<Self, &'static str> {
        let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
        Ok(Self { name: name.to_owned(), value: value.to_owned() })
    }
}

pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().collect::<Vec<_>>().join(", ")
}

fn preset_help() -> String {
    let names = listed(Preset::ALL.iter().map(|preset| preset.name()));
    format!("A ready-made pipeline: {names} [default: {}]", Preset::default())
}

fn features_help() -> String {
    format!("The descriptor: {}", listed(reid::registry().extractor_names()))
}

fn learner_help() -> String {
    let names = listed(reid::registry().learner_names());
    format!("The learner: {names}. In `eval`, a list with commas compares several")
}

fn parameter_help() -> String {
    let registry = reid::registry();
    let mut help =
        "Set a learner's parameter, such as `neighbors=3` or `lmnn.neighbors=3`\n".to_owned();
    for learner in registry.learner_names() {
        let parameters = registry.learner_parameters(learner).unwrap_or_default();
        if !parameters.is_empty() {
            help += &format!("\n{learner}: {}", parameters.join(", "));
        }
    }
    help
}
