//! Recognizing how a folder is laid out, and reading labels from its names.

mod benchmarks;
mod tree;

use std::fmt;
use std::path::{Path, PathBuf};

use reid_core::{Error, Label, Result};

use crate::image_file::{Labeled, key_of};
use crate::{ImageFile, folder};

/// A public benchmark whose folder [`Dataset::open`](crate::Dataset::open) recognizes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Benchmark {
    /// VIPeR (Gray, Brennan and Tao, PETS 2007): `cam_{a,b}/NNN_angle.bmp`.
    Viper,
    /// PRID 2011 (Hirzer et al., SCIA 2011): `single_shot/cam_{a,b}/person_NNNN.png`.
    ///
    /// Only numbers up to 200 are one person in both cameras. The others get their camera's name
    /// as well, as in `0201-cam_a`.
    Prid2011,
    /// PRID 2011's tracks: `multi_shot/cam_{a,b}/person_NNNN/NNNN.png`. Open `multi_shot` itself if
    /// `single_shot` lies beside it. People are named as in [`Prid2011`](Self::Prid2011).
    Prid2011MultiShot,
    /// PRID 450S: `cam_{a,b}/img_NNNN.png`, with `man_NNNN.png` or else `seg_NNNN.png` as the mask.
    Prid450s,
    /// One sequence of ETHZ: `seqN/pNNN/*.png`, without cameras.
    Ethz,
    /// CAVIAR4REID: `CAVIARa/PPPPIII.jpg`. Images 1 to 10 are `cam_a`, and the rest `cam_b`.
    Caviar,
    /// i-LIDS: `Persons/PPPPIII.jpg`, without cameras.
    Ilids,
    /// Market-1501: `bounding_box_train/`, `query/` and `bounding_box_test/`, as a fixed split.
    /// Junk (person `-1`) is dropped, and distractors (person `0000`) stay in the gallery.
    Market1501,
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Viper => "VIPeR",
            Self::Prid2011 => "PRID 2011",
            Self::Prid2011MultiShot => "PRID 2011 multi-shot",
            Self::Prid450s => "PRID 450S",
            Self::Ethz => "ETHZ",
            Self::Caviar => "CAVIAR4REID",
            Self::Ilids => "i-LIDS",
            Self::Market1501 => "Market-1501",
        })
    }
}

/// An image below the folder that was opened.
struct Entry {
    path: PathBuf,
    /// The folders between the opened one and the file.
    folders: Vec<String>,
    /// The file's name up to its first dot, which drops both halves of `.jpg.jpg`.
    stem: String,
}

impl Entry {
    fn new(path: PathBuf, root: &Path) -> Self {
        let mut folders: Vec<_> =
            path.strip_prefix(root).unwrap_or(&path).iter().map(key_of).collect();
        let name = folders.pop().unwrap_or_default();
        let stem = name.split('.').next().unwrap_or_default().to_owned();
        Self { path, folders, stem }
    }

    fn labeled(&self, label: Label) -> Labeled {
        (ImageFile::new(self.path.clone()), label)
    }
}

/// The labeled images of a benchmark or a tree, in sorted order.
pub(crate) fn read_folder(root: &Path) -> Result<(Option<Benchmark>, Vec<Labeled>)> {
    let entries: Vec<_> =
        folder::images_below(root)?.into_iter().map(|path| Entry::new(path, root)).collect();
    let read = || {
        if entries.is_empty() {
            return Err(Error::input("the folder holds no images"));
        }
        Ok(match benchmarks::recognize(&entries)? {
            Some((benchmark, files)) => (Some(benchmark), files),
            None => (None, tree::read(&entries)?),
        })
    };
    read().map_err(|error| error.at(root.display()))
}
