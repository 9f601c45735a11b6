//! Opening a gallery, for every command that takes one.

use reid::data::ImageFile;
use reid::{Gallery, Image, Location, person_in};

use crate::console::Console;
use crate::failure::{Failure, Result};

pub(crate) fn open(location: impl Into<Location>, console: &Console) -> Result<Gallery> {
    watched(Gallery::open(location)?, console)
}

/// Says what is amiss with `gallery`, and has it show its progress.
pub(crate) fn watched(gallery: Gallery, console: &Console) -> Result<Gallery> {
    console.name_engine(gallery.model());
    gallery.warnings().iter().for_each(|warning| console.warn(warning));
    if gallery.needs_scrub()? {
        console.warn(
            "an erasure has not finished, so the file still holds traces of a person; if it was \
             interrupted, `reid remove GALLERY --scrub` finishes it",
        );
    }
    Ok(gallery.with_context(console.context()))
}

/// Fails if `image`, which was read from `file`, is a whole frame. Its code would be nobody's.
pub(crate) fn check_is_crop(file: &ImageFile, image: &Image) -> Result {
    person_in(image.view(), None, None).map(drop).map_err(|_| {
        Failure::Work(format!(
            "{} is a whole frame, not a crop; cut the person out of it",
            file.key()
        ))
    })
}

/// Fails unless the gallery holds the embeddings of the network `source`.
pub(crate) fn check_source(gallery: &Gallery, source: &str) -> Result {
    let model =
        gallery.model().clone().for_source(source).map_err(|error| error.at("in this gallery"))?;
    if model.fingerprint() == gallery.model().fingerprint() {
        return Ok(());
    }
    Err(Failure::Work("the gallery's model names no network, so --source cannot be checked".into()))
}
