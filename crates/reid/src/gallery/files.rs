//! Adding image files.

use rayon::prelude::*;
use reid_core::{Context, Error, Result};
use reid_data::ImageFile;
use reid_gallery::{Changes, Item};

use super::Gallery;

/// Images that are in memory at a time.
const FILES_PER_WRITE: usize = 256;

impl Gallery {
    /// Adds image files under their keys, a few hundred in each write. `camera` names the camera
    /// of those that have none.
    ///
    /// A file that cannot be read is passed over, and its error is returned beside the changes. If
    /// the call fails or is cancelled, the earlier writes stay.
    pub fn add_files(
        &self,
        files: &[ImageFile],
        camera: Option<&str>,
        cx: &Context,
    ) -> Result<(Changes, Vec<Error>)> {
        let (mut changes, mut failures, mut done) = (Changes::default(), Vec::new(), 0);
        for part in files.chunks(FILES_PER_WRITE) {
            let read = |file: &ImageFile| Ok((item_of(file, camera)?, file.load()?));
            let loaded: Vec<Result<_>> = part.par_iter().map(read).collect();
            let readable = loaded.iter().flatten().map(|(item, image)| (item.clone(), image));
            changes += self.add_all(readable)?;
            failures.extend(loaded.into_iter().filter_map(Result::err));
            done += part.len();
            cx.progress("indexing", done, files.len())?;
        }
        Ok((changes, failures))
    }
}

fn item_of(file: &ImageFile, camera: Option<&str>) -> Result<Item> {
    let item = file.person().into_iter().fold(Item::new(file.key()), Item::with_person);
    let item = file.camera().or(camera).into_iter().fold(item, Item::with_camera);
    item.check().map_err(|error| error.at(file.key()))?;
    Ok(item)
}
