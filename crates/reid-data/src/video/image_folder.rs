//! A folder of images as a video.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use reid_core::{Error, Image, Result};

use super::decoder::Layout;
use super::planes;
#[cfg(feature = "images")]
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

    /// Where numbered files have gaps or start late, and their numbers fit the rising `frames` of a
    /// tracker, they go by those.
    pub(super) fn numbered_for(&self, frames: &[u64]) -> Option<Self> {
        let numbers = self.files.values().map(|file| last_number(file)).collect::<Option<_>>()?;
        let files = frames_by_name(numbers, frames)?.into_iter().zip(self.files.values().cloned());
        Some(Self { files: files.collect(), size: self.size })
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
        let rgb = if size == self.size { image.rgb().to_vec() } else { resized(&image, size) };
        Ok(match layout {
            Layout::Rgb => rgb,
            Layout::I420 => planes::from_rgb(&rgb, size[0]),
        })
    }
}

#[cfg(not(feature = "images"))]
fn read_image(path: &Path) -> Result<Image> {
    let problem = "reading image files needs the `images` feature";
    Err(Error::new(reid_core::ErrorKind::Unsupported, problem).at(path.display()))
}

/// Each pixel is the mean of those that it covers.
fn resized(image: &Image, [width, height]: [usize; 2]) -> Vec<u8> {
    let covered = |at: usize, new: usize, old: usize| {
        at * old / new..((at + 1) * old / new).max(at * old / new + 1)
    };
    let pixels = image.rgb().as_chunks::<3>().0;
    let mean = |at: usize| {
        let (rows, columns) = (
            covered(at / width, height, image.height()),
            covered(at % width, width, image.width()),
        );
        let count = rows.len() * columns.len();
        let own = rows.flat_map(|y| &pixels[y * image.width()..][columns.clone()]);
        let sums =
            own.fold([0; 3], |sums, pixel| [0, 1, 2].map(|it| sums[it] + usize::from(pixel[it])));
        sums.map(|sum| (sum / count) as u8)
    };
    (0..width * height).flat_map(mean).collect()
}

/// The frame of each file, if the `numbers` in their names are frame numbers.
fn frames_by_name(mut numbers: Vec<u64>, frames: &[u64]) -> Option<Vec<u64>> {
    if !numbers.is_sorted_by(|a, b| a < b) {
        return None;
    }
    if *numbers.first()? == 0 {
        numbers.iter_mut().for_each(|number| *number = number.saturating_add(1));
    }
    let fits = frames.iter().all(|frame| numbers.binary_search(frame).is_ok());
    let steps_of_one = numbers.windows(2).filter(|pair| pair[1] - pair[0] == 1).count();
    // Counting the files would shift every frame after one that was lost.
    let has_lost_some = (numbers.len() / 2..numbers.len() - 1).contains(&steps_of_one)
        && frames.first() >= Some(&(numbers[0] - 1));
    (fits || has_lost_some).then_some(numbers)
}

/// The name's words, and its numbers with their lengths, so that shorter numbers come first.
fn in_counting_order(file: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = stem(file).chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

fn last_number(file: &Path) -> Option<u64> {
    let digits = stem(file).rsplit(|byte| !byte.is_ascii_digit()).find(|run| !run.is_empty())?;
    str::from_utf8(digits).ok()?.parse().ok()
}

fn stem(file: &Path) -> &[u8] {
    file.file_stem().unwrap_or_default().as_encoded_bytes()
}
