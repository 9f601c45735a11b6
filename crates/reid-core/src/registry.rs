//! Finds components by name: to load them, and to choose them on a command line.

use std::collections::BTreeMap;

use crate::{
    Error, ErrorKind, Extractor, FittedCue, Metric, MetricLearner, Options, Result, State,
};

/// Rebuilds a component from its state. It gets the registry so that it can load its own parts.
pub type Loader<T> = fn(&State, &Registry) -> Result<Box<T>>;

/// Makes a component from settings given as text.
pub type Factory<T> = fn(&mut Options) -> Result<Box<T>>;

/// Maps saved kinds to loaders, and names to learners and descriptors.
///
/// `reid::registry()` holds all built-in components. Add your own to it, and they are saved, loaded
/// and chosen by name in the same way. Adding a name again replaces it.
#[derive(Debug, Clone, Default)]
pub struct Registry {
    extractor_loaders: BTreeMap<String, (u32, Loader<dyn Extractor>)>,
    metric_loaders: BTreeMap<String, (u32, Loader<dyn Metric>)>,
    cue_loaders: BTreeMap<String, (u32, Loader<dyn FittedCue>)>,
    extractors: BTreeMap<String, Factory<dyn Extractor>>,
    learners: BTreeMap<String, Factory<dyn MetricLearner>>,
}

impl Registry {
    /// An empty registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the loader for extractors saved as `kind`, in any version up to `version`.
    pub fn add_extractor_loader(&mut self, kind: &str, version: u32, load: Loader<dyn Extractor>) {
        self.extractor_loaders.insert(kind.to_owned(), (version, load));
    }

    /// Adds the loader for metrics saved as `kind`, in any version up to `version`.
    pub fn add_metric_loader(&mut self, kind: &str, version: u32, load: Loader<dyn Metric>) {
        self.metric_loaders.insert(kind.to_owned(), (version, load));
    }

    /// Adds the loader for cues saved as `kind`, in any version up to `version`.
    pub fn add_cue_loader(&mut self, kind: &str, version: u32, load: Loader<dyn FittedCue>) {
        self.cue_loaders.insert(kind.to_owned(), (version, load));
    }

    /// Offers an extractor under `name`.
    pub fn add_extractor(&mut self, name: &str, make: Factory<dyn Extractor>) {
        self.extractors.insert(name.to_owned(), make);
    }

    /// Offers a learner under `name`.
    pub fn add_learner(&mut self, name: &str, make: Factory<dyn MetricLearner>) {
        self.learners.insert(name.to_owned(), make);
    }

    /// Rebuilds a saved extractor.
    pub fn load_extractor(&self, state: &State) -> Result<Box<dyn Extractor>> {
        self.load(&self.extractor_loaders, state)
    }

    /// Rebuilds a saved metric.
    pub fn load_metric(&self, state: &State) -> Result<Box<dyn Metric>> {
        self.load(&self.metric_loaders, state)
    }

    /// Rebuilds a saved cue.
    pub fn load_cue(&self, state: &State) -> Result<Box<dyn FittedCue>> {
        self.load(&self.cue_loaders, state)
    }

    /// The extractor called `name`.
    pub fn extractor(&self, name: &str, options: &Options) -> Result<Box<dyn Extractor>> {
        make(&self.extractors, "descriptor", name, options)
    }

    /// The learner called `name`.
    pub fn learner(&self, name: &str, options: &Options) -> Result<Box<dyn MetricLearner>> {
        make(&self.learners, "learner", name, options)
    }

    /// The names of all extractors, sorted.
    pub fn extractor_names(&self) -> impl Iterator<Item = &str> {
        self.extractors.keys().map(String::as_str)
    }

    /// The names of all learners, sorted.
    pub fn learner_names(&self) -> impl Iterator<Item = &str> {
        self.learners.keys().map(String::as_str)
    }

    /// The names of the settings that the learner called `name` takes.
    pub fn learner_parameters(&self, name: &str) -> Result<Vec<String>> {
        let mut options = Options::new();
        find(&self.learners, "learner", name)?(&mut options)?;
        Ok(options.into_asked())
    }

    fn load<T: ?Sized>(
        &self,
        loaders: &BTreeMap<String, (u32, Loader<T>)>,
        state: &State,
    ) -> Result<Box<T>> {
        let kind = state.kind();
        let Some(&(newest, load)) = loaders.get(kind) else {
            let message = format!(
                "no loader is registered for `{kind}`: it comes from a newer release, or from a \
                 crate that must add itself to the registry"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        state.check(kind, newest)?;
        load(state, self)
    }
}

fn find<T: ?Sized>(
    factories: &BTreeMap<String, Factory<T>>,
    what: &str,
    name: &str,
) -> Result<Factory<T>> {
    let unknown = || Error::unknown_name(what, name, factories.keys().map(String::as_str));
    factories.get(name).copied().ok_or_else(unknown)
}

fn make<T: ?Sized>(
    factories: &BTreeMap<String, Factory<T>>,
    what: &str,
    name: &str,
    options: &Options,
) -> Result<Box<T>> {
    let mut options = options.clone();
    let component = find(factories, what, name)?(&mut options)?;
    options.refuse_unused(name)?;
    Ok(component)
}
