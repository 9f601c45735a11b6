//! Keeps the people in a gallery.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;

use reid::{
    Batch, Context, Correction, ErrorKind, Gallery, Labels, Links, Location, Model, Preset,
};

use super::args::Link;
use crate::console::Console;
use crate::failure::Result;
use crate::galleries;

/// The gallery's counter that holds a hash of the input from which its model was learned.
const LEARNED_FROM: &str = "learned from";

const HASHED_BYTES: u64 = 1 << 20;

impl Link {
    /// The model of an existing gallery, unless it is better to learn one.
    pub(super) fn model_of_gallery(&self) -> Result<Option<Model>> {
        let Some(gallery) = self.existing_gallery()? else { return Ok(None) };
        let is_untrained = gallery.model().name() == Preset::Descriptive.name();
        // Only learning again gives the very result of the run that made the gallery.
        let is_rerun = gallery.counter(LEARNED_FROM)? == Some(self.hash_of_input());
        let learns = !self.online && (self.pipeline.is_chosen() || is_untrained || is_rerun);
        Ok((!learns).then(|| gallery.model().clone()))
    }

    /// What an operator has said in the gallery of these very crops.
    pub(super) fn corrections_of_gallery(&self, labels: &Labels) -> Result<Vec<Correction>> {
        Ok(self.existing_gallery()?.map_or(Ok(Vec::new()), |own| own.corrections_for(labels))?)
    }

    fn existing_gallery(&self) -> Result<Option<Gallery>> {
        match self.gallery.as_ref().map(Gallery::open).transpose() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            opened => Ok(opened?),
        }
    }

    /// Calls `save` with the final result. The gallery comes last, so a failure adds nothing to it.
    pub(super) fn keep(
        &self,
        links: &mut Links,
        mut save: impl FnMut(&Links) -> reid::Result<()>,
        cx: &Context,
        console: &Console,
    ) -> Result {
        let Some(location) = &self.gallery else {
            return Ok(save(links)?);
        };
        let gallery = match Gallery::open(location) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.create_gallery(location.into(), links.model())?
            }
            opened => opened?,
        };
        let gallery = galleries::watched(gallery.with_crops(!self.no_crops), console)?;
        Ok(links.index_after(&gallery, cx, save)?)
    }

    fn create_gallery(&self, location: Location, model: &Model) -> Result<Gallery> {
        // Another run may be creating it at the same moment, with a model of its own.
        let gallery = match Gallery::create(&location, model.clone()) {
            Ok(gallery) => gallery,
            Err(error) => return Ok(Gallery::open(location).map_err(|_| error)?),
        };
        if self.model.is_none() && !self.pipeline.is_chosen() {
            gallery.write(Batch::new().raise_counter(LEARNED_FROM, self.hash_of_input()))?;
        }
        Ok(gallery)
    }

    /// Of the start of each file, and the path of anything else. A wrong answer costs only time.
    fn hash_of_input(&self) -> i64 {
        let mut hasher = DefaultHasher::new();
        for path in &self.tracks {
            let mut start = Vec::new();
            // Reading a pipe would use it up.
            let file = path.is_file().then(|| File::open(path).ok()).flatten();
            match file.and_then(|file| file.take(HASHED_BYTES).read_to_end(&mut start).ok()) {
                Some(_) => start.hash(&mut hasher),
                None => path.hash(&mut hasher),
            }
        }
        hasher.finish() as i64
    }

    pub(super) fn open_gallery(&self, model: &Model, console: &Console) -> Result<Option<Gallery>> {
        let Some(location) = self.gallery.as_ref().map(Location::from) else { return Ok(None) };
        galleries::watched(
            Gallery::open_or_create(location, model.clone())?.with_crops(!self.no_crops),
            console,
        )
        .map(Some)
    }
}
