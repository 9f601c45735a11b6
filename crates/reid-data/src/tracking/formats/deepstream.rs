//! The files of DeepStream's `kitti-track-output-dir`, called `APP_STREAM_FRAME.txt` from frame 0.
//!
//! A line is `label track 0.0 0 0.0 left top right bottom`, seven more zeros, and the confidence. A
//! box that is not tracked may lack its track.

use reid_core::{Error, Result};

use super::boxes::Boxes;
use super::cells::{self, number, unfit};
use super::fields::Shape;
use super::frame_files::FrameFiles;
use crate::tracking::row::TrackRow;

/// Places among the numbers that follow the track.
const BOX: usize = 3;
const CONFIDENCE: usize = 14;

/// Whether the files are named as DeepStream names them, or their lines start with a word.
pub(super) fn wrote(files: &FrameFiles) -> Result<bool> {
    let shape = files.prefix.replace(|letter: char| letter.is_ascii_digit(), "0");
    Ok(shape == "00_000_" || files.first_word()?.is_some_and(|word| number(&word).is_none()))
}

pub(super) fn read(files: &FrameFiles) -> Result<Boxes> {
    let mut boxes = Boxes { first_frame: Some(0), ..Boxes::default() };
    files.each_line(|frame, words| {
        // A label may have several words, or none.
        let (label, numbers) =
            words.split_at(words.iter().take_while(|word| number(word).is_none()).count());
        let (track, numbers) = match numbers {
            [first, rest @ ..] if !first.contains('.') => (cells::track(first)?, rest),
            _ => (None, numbers),
        };
        let Some(&[left, top, right, bottom]) = numbers.get(BOX..BOX + 4) else {
            return Err(Error::input(
                "a line is a label, a track, three zeros and a box's corners",
            ));
        };
        let [left, top, right, bottom] = [left, top, right, bottom]
            .map(|word| number(word).ok_or_else(|| unfit("corner", word, "a number")));
        let row =
            TrackRow::new(frame, track, Shape::Corners.bounds([left?, top?, right?, bottom?]));
        let confidence = numbers.get(CONFIDENCE).copied().and_then(cells::confidence);
        boxes.push(row, confidence, [&label.join(" "), ""])
    })?;
    Ok(boxes)
}
