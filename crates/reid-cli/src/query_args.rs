//! The arguments that show the person to look for.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use reid::data::{Reader, read_npy_query};
use reid::report::Tile;
use reid::{BoundingBox, Detector, Gallery, Image, Matrix, OnnxDetector, Query, person_in};

use crate::failure::{Failure, Result};
use crate::galleries;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("query").required(true)))]
pub(crate) struct QueryArgs {
    /// A crop of the person. Several, or a folder of them, are that one person's track
    #[arg(value_name = "IMAGE", group = "query")]
    images: Vec<PathBuf>,

    /// Where the person is, if IMAGE is a whole frame. In pixels
    #[arg(long = "box", value_name = "LEFT,TOP,WIDTH,HEIGHT", value_parser = region)]
    #[arg(allow_hyphen_values = true, conflicts_with_all = ["key", "embeddings"])]
    region: Option<BoundingBox>,

    /// A detector that finds the person, if IMAGE is a whole frame
    #[arg(long, value_name = "ONNX", conflicts_with_all = ["key", "embeddings"])]
    detector: Option<PathBuf>,

    /// Look for the person of this item, which is left out of the hits
    #[arg(long, group = "query")]
    pub(crate) key: Option<String>,

    /// Your own embedding of the person. Several rows are that one person's track
    #[arg(long, value_name = "NPY", group = "query")]
    embeddings: Option<PathBuf>,

    /// The network that made the embeddings. A gallery of another network's refuses them
    #[arg(long, value_name = "NAME", conflicts_with_all = ["images", "key"])]
    source: Option<String>,
}

/// What is known of the person to look for.
pub(crate) struct Sought {
    /// Each file's or item's name, with its crop if it has one.
    frames: Vec<(String, Option<Image>)>,
    embeddings: Option<Matrix>,
    camera: Option<String>,
}

impl QueryArgs {
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.images.iter().chain(&self.embeddings).chain(&self.detector)
    }

    pub(crate) fn read(&self, gallery: &Gallery) -> Result<Sought> {
        if let Some(key) = &self.key {
            let missing = || Failure::Work(format!("no item has the key {key:?}"));
            let record = gallery.get(key)?.ok_or_else(missing)?;
            let camera = record.item().camera().map(str::to_owned);
            return Ok(Sought {
                frames: vec![(key.clone(), record.into_crop())],
                embeddings: None,
                camera,
            });
        }
        if let Some(array) = &self.embeddings {
            self.source.iter().try_for_each(|source| galleries::check_source(gallery, source))?;
            let frames = vec![(array.display().to_string(), None)];
            return Ok(Sought { frames, embeddings: Some(read_npy_query(array)?), camera: None });
        }
        let files = Reader::new().list_images(&self.images)?.0;
        let detector = self.detector.as_ref().map(OnnxDetector::open).transpose()?;
        let detector = detector.as_ref().map(|own| own as &dyn Detector);
        let frames = files.iter().map(|file| {
            let picture = file.load()?;
            let crop = person_in(picture.view(), self.region, detector).map_err(|error| {
                Failure::Work(format!("{}: {error} (--box LEFT,TOP,WIDTH,HEIGHT)", file.key()))
            })?;
            Ok((file.key().to_owned(), Some(crop.to_image())))
        });
        let camera = files.first().and_then(|file| file.camera()).map(str::to_owned);
        Ok(Sought { frames: frames.collect::<Result<_>>()?, embeddings: None, camera })
    }
}

fn region(text: &str) -> std::result::Result<BoundingBox, &'static str> {
    let numbers =
        text.split(',').map(|own| own.trim().parse().ok().filter(|own: &f32| own.is_finite()));
    match numbers.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[left, top, width, height]) if width > 0.0 && height > 0.0 => {
            Ok(BoundingBox::new(left, top, width, height))
        }
        _ => Err("write it like 310,95,48,130, with a width and a height above 0"),
    }
}

impl Sought {
    /// `None` for an item that has only its code. `camera` overrides the one that is known.
    pub(crate) fn query(&self, camera: Option<&str>) -> Option<Query<'_>> {
        let query = match &self.embeddings {
            Some(rows) => Query::track(rows.iter()),
            None => Query::track(
                self.frames.iter().map(|(_, crop)| crop.as_ref()).collect::<Option<Vec<_>>>()?,
            ),
        };
        Some(camera.or(self.camera.as_deref()).into_iter().fold(query, Query::with_camera))
    }

    pub(crate) fn tiles(&self) -> reid::Result<Vec<Tile>> {
        let tiles = self
            .frames
            .iter()
            .map(|(name, crop)| crop.iter().try_fold(Tile::new(name), Tile::with_crop));
        tiles.collect()
    }
}
