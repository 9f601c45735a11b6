//! The codes of a folder's crops, which are made as searches need them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use reid::link::model_of_folder;
use reid::track::review::Leg;
use reid::{Context, Gallery, Image, Item, Model, Pipeline, Preset, Result};

use super::media::{Crop, Media, clearest};
use crate::source::lock;

/// A visit is searched by this many crops, or by one where that would make more than `MOST_CROPS`.
const CROPS_PER_VISIT: usize = 3;
const MOST_CROPS: usize = 6000;

const DESCRIBED_AT_ONCE: usize = 256;

#[derive(Debug)]
pub(super) struct Index {
    folder: PathBuf,
    /// The codes, and the crop of each key.
    contents: Mutex<Option<(Gallery, HashMap<String, Crop>)>>,
}

impl Index {
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), contents: Mutex::default() }
    }

    pub(super) fn including(&self, legs: &[&Leg], media: &Media, cx: &Context) -> Result<Gallery> {
        let mut contents = lock(&self.contents);
        let (gallery, crops) = match &mut *contents {
            Some(contents) => contents,
            empty => empty.insert((Gallery::in_memory(self.model()?)?, HashMap::new())),
        };
        let per_visit =
            if legs.len() * CROPS_PER_VISIT <= MOST_CROPS { CROPS_PER_VISIT } else { 1 };
        let mut missing = Vec::new();
        for leg in legs {
            let all = media.crops(leg)?;
            let chosen = all.chunks(all.len().div_ceil(per_visit).max(1)).filter_map(clearest);
            missing.extend(
                chosen
                    .map(|crop| (item_of(crop, leg), crop))
                    .filter(|own| !crops.contains_key(own.0.key())),
            );
        }
        for (done, some) in missing.chunks(DESCRIBED_AT_ONCE).enumerate() {
            cx.progress("describing", done * DESCRIBED_AT_ONCE, missing.len())?;
            let images = some.iter().map(|own| own.1.load()).collect::<Result<Vec<_>>>()?;
            gallery.add_all(some.iter().map(|own| own.0.clone()).zip(&images))?;
            crops
                .extend(some.iter().map(|&(ref item, crop)| (item.key().to_owned(), crop.clone())));
        }
        Ok(gallery.clone())
    }

    pub(super) fn crop_of(&self, item: &Item) -> Result<Option<Image>> {
        let crop = lock(&self.contents).as_ref().and_then(|own| own.1.get(item.key()).cloned());
        crop.as_ref().map(Crop::load).transpose()
    }

    /// A folder that was linked by embeddings has none for crops.
    fn model(&self) -> Result<Model> {
        let own = model_of_folder(&self.folder)?.filter(|model| model.extractor().is_some());
        own.map_or_else(|| Pipeline::preset(Preset::Descriptive).untrained(), Ok)
    }
}

fn item_of(crop: &Crop, leg: &Leg) -> Item {
    let item = Item::new(format!("{:?}", crop.id)).with_track(leg.track());
    let item = if leg.camera().is_empty() { item } else { item.with_camera(leg.camera()) };
    crop.time.into_iter().fold(item, Item::with_time)
}
