//! A folder of images as a video.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use image::{RgbImage, imageops};
use reid_core::{Error, Result};

use super::decoder::Layout;
use crate::codec::read_image;
use crate::folder::images_below;

#[derive(Debug, Clone)]
pub(super) struct ImageFolder {
    /// The file of each frame.
    pub(super) files: BTreeMap<u64, PathBuf>,
    pub(super) size: [usize; 2],
}

impl ImageFolder {
    /// The first file is frame 1, and `2.jpg` comes before `10.jpg`.
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let fault = |problem: String| Error::input(problem).at(folder.display());
        let mut files = images_below(folder)?;
        if let Some(other) = files.iter().find(|file| file.parent() != files[0].parent()) {
            let (first, other) = (files[0].display(), other.display());
            return Err(fault(format!("{first} and {other} are in different folders; name one")));
        }
        files.sort_by_cached_key(|file| in_counting_order(file));
        let first = read_image(files.first().ok_or_else(|| fault("there are no images".into()))?)?;
        Ok(Self { files: (1..).zip(files).collect(), size: [first.width(), first.height()] })
    }

    /// The bytes of the frame `number`, in `size`.
    pub(super) fn read(&self, number: u64, size: [usize; 2], layout: Layout) -> Result<Vec<u8>> {
        let file = &self.files[&number];
        let image = read_image(file)?;
        let [width, height] = self.size;
        if [image.width(), image.height()] != self.size {
            let problem = format!("frame {number} is not {width} × {height}, like the first");
            return Err(Error::input(problem).at(file.display()));
        }
        let mut rgb = image.rgb().to_vec();
        if size != self.size {
            let full =
                RgbImage::from_raw(width as u32, height as u32, rgb).expect("the sizes agree");
            rgb = imageops::thumbnail(&full, size[0] as u32, size[1] as u32).into_raw();
        }
        Ok(match layout {
            Layout::Rgb => rgb,
        })
    }
}

/// The name's words, and its numbers with their lengths, so that shorter numbers come first.
fn in_counting_order(file: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = stem(file).chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

fn stem(file: &Path) -> &[u8] {
    file.file_stem().unwrap_or_default().as_encoded_bytes()
}
