//! Finds each frame in a folder of images.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use reid_core::{Error, Result};

use crate::folder::images_below;

/// The file of each of `frames`, which count from 1.
///
/// The first file is frame 1, and `2.jpg` comes before `10.jpg`. But where numbered files have gaps
/// or start late, and their numbers fit the frames, they go by those.
pub(super) fn files_of(folder: &Path, frames: &[u64]) -> Result<BTreeMap<u64, PathBuf>> {
    let fault = |problem: String| Error::input(problem).at(folder.display());
    let mut files = images_below(folder)?;
    if let Some(other) = files.iter().find(|file| file.parent() != files[0].parent()) {
        let (first, other) = (files[0].display(), other.display());
        return Err(fault(format!("{first} and {other} are in different folders; name one")));
    }
    files.sort_by_cached_key(|file| in_counting_order(file));
    let count = files.len();
    let numbers: Option<Vec<_>> = files.iter().map(|file| last_number(file)).collect();
    let numbers = numbers.and_then(|numbers| frames_by_name(numbers, frames));
    let is_by_name = numbers.is_some();
    let numbers = numbers.unwrap_or_else(|| (1..=count as u64).collect());
    let files: BTreeMap<_, _> = numbers.into_iter().zip(files).collect();
    match (frames.iter().find(|frame| !files.contains_key(frame)), frames.last()) {
        (Some(frame), _) if is_by_name => {
            Err(fault(format!("frame {frame} has tracks and no image")))
        }
        (Some(_), Some(last)) => Err(fault(format!(
            "the folder is shorter than its tracks: it has {count} frames, and they go on to frame {last}"
        ))),
        _ => Ok(files),
    }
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
