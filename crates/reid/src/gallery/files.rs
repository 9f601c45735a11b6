//! Adding image files.

use rayon::prelude::*;
use reid_core::{Context, Error, Image, ImageView, Result};
use reid_data::ImageFile;
use reid_gallery::{Changes, Item, time_at};

use super::Gallery;
use super::parts::Part;

impl Gallery {
    /// Scales the crops that are [kept](Self::with_crops) down until no side is longer than `side`
    /// pixels. Their codes are still made from the whole crop.
    #[must_use]
    pub fn with_crop_limit(mut self, side: u32) -> Self {
        self.crop_limit = Some(side.max(1));
        self
    }

    /// Adds image files under their keys and labels, a few hundred or 64 MB in each write. `camera`
    /// names the camera of those that have none.
    ///
    /// A file that cannot be read is passed over, and its error is returned beside the changes. If
    /// the call fails or is cancelled, the earlier writes stay.
    pub fn add_files(
        &self,
        files: &[ImageFile],
        camera: Option<&str>,
        cx: &Context,
    ) -> Result<(Changes, Vec<Error>)> {
        self.model.warn_of_unseen(files.iter().map(|file| file.camera().or(camera)), cx);
        let gallery = self.clone().with_context(cx.silent());
        let (mut changes, mut failures, mut done) = (Changes::default(), Vec::new(), 0);
        let mut part = Part::new();
        // A file's size is known only once it is decoded, so each thread takes one at a time.
        for some in files.chunks(rayon::current_num_threads()) {
            let read = |file: &ImageFile| Ok((item_of(file, camera)?, file.load()?));
            for loaded in some.par_iter().map(read).collect::<Vec<Result<_>>>() {
                match loaded {
                    Ok(loaded) => part.push(loaded, |(_, image)| Some(image)),
                    Err(error) => failures.push(error),
                }
            }
            done += some.len();
            if part.is_full() || done == files.len() {
                let loaded = part.take();
                changes +=
                    gallery.add_all(loaded.iter().map(|(item, image)| (item.clone(), image)))?;
                cx.progress("indexing", done, files.len())?;
            }
        }
        Ok((changes, failures))
    }
}

pub(super) fn scaled_down(crop: ImageView<'_>, side: u32) -> Result<Image> {
    if crop.width().max(crop.height()) <= side as usize {
        return Ok(crop.to_image());
    }
    let small = reid_data::scale_to_fit(crop, side, side)?;
    if !crop.has_mask() {
        return Ok(small);
    }
    let (width, height) = (small.width(), small.height());
    let middle = |at: usize, of: usize, whole: usize| (2 * at + 1) * whole / (2 * of);
    let rows = (0..height).filter_map(|y| crop.mask_row(middle(y, height, crop.height())));
    let mask = rows.flat_map(|row| (0..width).map(move |x| row[middle(x, width, row.len())]));
    small.with_mask(mask.collect())
}

fn item_of(file: &ImageFile, camera: Option<&str>) -> Result<Item> {
    let item = file.person().into_iter().fold(Item::new(file.key()), Item::with_person);
    let item = file.camera().or(camera).into_iter().fold(item, Item::with_camera);
    let item = file.track().into_iter().fold(item, Item::with_track);
    let time = file.time().map(time_at).transpose().map_err(|error| error.at(file.key()))?;
    let item = time.into_iter().fold(item, Item::with_time);
    item.check().map_err(|error| error.at(file.key()))?;
    Ok(item)
}
