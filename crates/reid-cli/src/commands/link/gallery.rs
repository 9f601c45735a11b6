//! Keeps the people in a gallery.

use reid::{Context, Gallery, Links, Location, Model};

use super::args::Link;
use crate::console::Console;
use crate::failure::Result;
use crate::galleries;

impl Link {
    pub(super) fn add_to_gallery(
        &self,
        links: &mut Links,
        cx: &Context,
        console: &Console,
    ) -> Result {
        if let Some(gallery) = self.open_gallery(links.model(), console)? {
            links.index(&gallery, cx)?;
        }
        Ok(())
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
