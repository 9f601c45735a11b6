//! Catches a mistyped camera.

use std::collections::BTreeSet;

use reid::{CameraId, Error, Filter, Gallery, Item};

use crate::console::Console;
use crate::failure::Result;

/// Warns if the camera that took some images is known neither to the gallery nor to its model.
pub(crate) fn check_source(camera: &str, gallery: &Gallery, console: &Console) -> Result {
    let trained = gallery.model().metric().centered_cameras().unwrap_or_default();
    if trained.contains(&CameraId::named(camera)) || gallery.is_empty()? {
        return Ok(());
    }
    check_filter(camera, gallery, console)
}

/// Warns if no item is of `camera`, and suggests the nearest name that is there.
pub(crate) fn check_filter(camera: &str, gallery: &Gallery, console: &Console) -> Result {
    if gallery.count(&Filter::new().with_camera(camera))? == 0 {
        let items = gallery.items(&Filter::new())?;
        let known: BTreeSet<_> = items.iter().filter_map(Item::camera).collect();
        console.warn(Error::unknown_name("camera", camera, known).at("in this gallery"));
    }
    Ok(())
}
