//! Labeled crops whose pixels are read on demand.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use reid_core::{Context, Error, Image, Label, Labels, Result};

use crate::benchmark::Benchmark;
use crate::drawing::Shot;
use crate::image_file::ImageFile;
use crate::reading::Reading;
use crate::spool::Spooled;
#[cfg(feature = "images")]
use crate::tracking::KeptCrop;

/// Images between two reports of progress.
pub(crate) const BATCH: usize = 256;

/// A list of labeled crops. Pixels are read or drawn when they are asked for, so a dataset of any
/// size opens at once and is cheap to clone.
///
/// ```no_run
/// use reid_core::Context;
/// use reid_data::Dataset;
///
/// let dataset = Dataset::open("people/")?;
/// println!("{} images of {} people", dataset.len(), dataset.labels().person_count());
/// let first_two = dataset.load(&[0, 1], &Context::new())?;
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Dataset {
    sources: Vec<Arc<Source>>,
    labels: Labels,
    benchmark: Option<Benchmark>,
    reading: Reading,
    uses_masks: bool,
}

pub(crate) enum Source {
    File(ImageFile),
    Memory {
        key: String,
        image: Image,
    },
    Drawn {
        key: String,
        shot: Shot,
    },
    Spooled {
        key: String,
        image: Spooled,
    },
    #[cfg(feature = "images")]
    Kept {
        key: String,
        crop: KeptCrop,
    },
}

impl Dataset {
    /// Takes images that are already in memory, with one label each. Their keys are `0`, `1`, ….
    pub fn from_images(images: Vec<Image>, labels: Labels) -> Result<Self> {
        if images.len() != labels.len() {
            let (images, labels) = (images.len(), labels.len());
            return Err(Error::input(format!("there are {images} images and {labels} labels")));
        }
        let sources = images.into_iter().enumerate();
        let sources = sources.map(|(row, image)| Source::Memory { key: row.to_string(), image });
        Ok(Self::new(sources.map(Arc::new).collect(), labels))
    }

    /// Takes spooled images, each with its key and label.
    pub fn from_spool(images: impl Iterator<Item = (String, Spooled, Label)>) -> Self {
        Self::from_rows(images.map(|(key, image, label)| (Source::Spooled { key, image }, label)))
    }

    /// Takes the crops of kept recordings, each with its key and label.
    #[cfg(feature = "images")]
    pub fn from_kept(crops: impl Iterator<Item = (String, KeptCrop, Label)>) -> Self {
        Self::from_rows(crops.map(|(key, crop, label)| (Source::Kept { key, crop }, label)))
    }

    fn new(sources: Vec<Arc<Source>>, labels: Labels) -> Self {
        Self { sources, labels, benchmark: None, reading: Reading::default(), uses_masks: true }
    }

    pub(crate) fn from_rows(rows: impl Iterator<Item = (Source, Label)>) -> Self {
        let (sources, labels): (_, Vec<_>) =
            rows.map(|(source, label)| (Arc::new(source), label)).unzip();
        Self::new(sources, labels.into_iter().collect())
    }

    pub(crate) fn read_as(self, benchmark: Option<Benchmark>, reading: Reading) -> Self {
        Self { benchmark, reading: reading.counting(&self.labels), ..self }
    }

    /// The same images under other labels, one each: to give them a fixed split, say.
    pub fn with_labels(self, labels: Labels) -> Result<Self> {
        if self.len() != labels.len() {
            let (images, labels) = (self.len(), labels.len());
            return Err(Error::input(format!("there are {images} images and {labels} labels")));
        }
        Ok(Self { labels, ..self })
    }

    /// The same images without their foreground masks.
    #[must_use]
    pub fn without_masks(self) -> Self {
        Self { uses_masks: false, ..self }
    }

    /// The number of images.
    pub fn len(&self) -> usize {
        self.sources.len()
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    /// Each image's label.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The benchmark that the folder was recognized as.
    pub fn benchmark(&self) -> Option<Benchmark> {
        self.benchmark
    }

    /// How the folder or the manifest was understood, and what was left out.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// An image's name: for a file, its path. Like slice indexing, it panics if there is no such
    /// image.
    pub fn key(&self, index: usize) -> &str {
        match &*self.sources[index] {
            Source::File(file) => file.key(),
            Source::Memory { key, .. }
            | Source::Drawn { key, .. }
            | Source::Spooled { key, .. } => key,
            #[cfg(feature = "images")]
            Source::Kept { key, .. } => key,
        }
    }

    /// An image's file, if it has one. Like slice indexing, it panics if there is no such image.
    pub fn path(&self, index: usize) -> Option<&Path> {
        match &*self.sources[index] {
            Source::File(file) => Some(file.path()),
            _ => None,
        }
    }

    /// Reads or draws one image, with its mask if it has one.
    pub fn image(&self, index: usize) -> Result<Image> {
        let source = self.sources.get(index).ok_or_else(|| {
            Error::input(format!("there is no image {index} in a dataset of {}", self.len()))
        })?;
        let image = match &**source {
            Source::File(file) if self.uses_masks => file.load()?,
            Source::File(file) => ImageFile::new(file.path().to_owned()).load()?,
            Source::Memory { image, .. } => image.clone(),
            Source::Drawn { shot, .. } => shot.draw()?,
            Source::Spooled { image, .. } => image.load()?,
            #[cfg(feature = "images")]
            Source::Kept { crop, .. } => crop.load()?,
        };
        if image.mask().is_some() && !self.uses_masks {
            return Image::new(image.rgb().to_vec(), image.width(), image.height());
        }
        Ok(image)
    }

    /// Reads or draws the images at `indices`, in parallel. The error names the first bad one;
    /// [`audit`](Self::audit) finds them all.
    pub fn load(&self, indices: &[usize], cx: &Context) -> Result<Vec<Image>> {
        let load = |&index| cx.check_cancelled().and_then(|()| self.image(index));
        // Collected in two steps, so that the error does not depend on which thread came first.
        indices.par_iter().map(load).collect::<Vec<_>>().into_iter().collect()
    }

    /// The images at `indices`, in that order. Like slice indexing, it panics if one is out of
    /// bounds.
    #[must_use]
    pub fn select(&self, indices: &[usize]) -> Self {
        let sources = indices.iter().map(|&index| Arc::clone(&self.sources[index])).collect();
        Self {
            sources,
            labels: self.labels.select(indices),
            reading: self.reading.clone(),
            ..*self
        }
    }
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Dataset({} images of {} people)", self.len(), self.labels.person_count())
    }
}
