//! Goes on with the pipeline or the model that tracked folders were last linked by.

use std::path::Path;

use reid_core::{Error, Result, State};

use super::batch::Linking;
use super::footage::Footage;
use super::kept_looks::{self, source_of};
use super::looks::Origin;
use crate::model::Model;
use crate::pipeline::Pipeline;

impl Linking {
    /// Links by the pipeline or the model that was last used in the folders of `footage`, or else by
    /// the [default](Self::default). A pipeline learns again if the recordings are not the same.
    ///
    /// It fails if the folders disagree, or if a pipeline of your own parts would have to learn again.
    pub fn resuming(footage: &Footage) -> Result<Self> {
        let paths = footage.recordings().iter().filter_map(|own| own.path()?.parent()?.parent());
        let mut folders = Vec::from_iter(paths);
        folders.sort_unstable();
        folders.dedup();
        let mut kept = folders.into_iter().filter_map(|own| Some((own, kept_looks::read_in(own)?)));
        let Some((folder, state)) = kept.next() else { return Ok(Self::default()) };
        let source = |state: &State| state.parameter::<String>("source").ok();
        if let Some((other, _)) = kept.find(|(_, other)| source(other) != source(&state)) {
            let [a, b] = [folder, other].map(Path::display);
            return Err(Error::input(format!(
                "{a} and {b} were tracked or linked by different pipelines or models; name the one to use"
            )));
        }
        origin(&state, footage).map(Self::of).map_err(|error| error.at(folder.display()))
    }
}

fn origin(state: &State, footage: &Footage) -> Result<Origin> {
    let registry = crate::registry();
    let model = Model::from_bytes(state.bytes("model")?, &registry)?;
    let Some(settings) = state.children().first() else { return Ok(Origin::Given(model)) };
    let is_faithful = |origin: &Origin| source_of(origin).ok() == state.parameter("source").ok();
    let restored = Pipeline::restored(settings, &model, &registry).map(Origin::Learned);
    match restored.ok().filter(is_faithful) {
        Some(origin) => Ok(origin),
        None if footage.material.kept.as_ref().is_some_and(|own| own.holds(state)) => {
            Ok(Origin::Resumed(model))
        }
        None => Err(Error::input(format!(
            "the pipeline `{}` has parts of its own, so name it again for these recordings",
            model.name()
        ))),
    }
}
