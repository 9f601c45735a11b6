//! The labels of Ultralytics' `save_txt`: `class x y width height [confidence] [track]`.
//!
//! The box is a center and a size, in fractions of the frame. A pose model adds keypoints to it, and
//! a segmentation model writes a polygon in its place.

use std::ops::RangeInclusive;
use std::path::Path;

use reid_core::{Error, Result};

use super::boxes::Boxes;
use super::cells::{number, unfit, whole};
use super::fields::Shape;
use super::frame_files::{FrameFiles, numbered};
use crate::folder::images_below;
use crate::tracking::row::TrackRow;

/// A box, and 17 keypoints with their visibility.
const POSE_NUMBERS: usize = 4 + 17 * 3;
const POSE_WORDS: RangeInclusive<usize> = 1 + POSE_NUMBERS..=3 + POSE_NUMBERS;

/// Numbers are written with six digits, so those of later tracks run together.
const MOST_TRACKS: f64 = 999_999.0;

pub(super) fn read(files: &FrameFiles, frames: Option<&Path>) -> Result<Boxes> {
    // A box that no track has yet lacks its last number, so one line cannot tell what that is.
    let (mut are_poses, mut has_confidence) = (true, false);
    files.each_line(|_, words| {
        are_poses &= POSE_WORDS.contains(&words.len());
        has_confidence |= words.len() == 7 || words.len() == 6 && whole(words[5]).is_none();
        Ok(())
    })?;
    let mut boxes = Boxes { are_fractions: true, ..Boxes::default() };
    files.each_line(|frame, words| {
        let numbers = words[1..]
            .iter()
            .map(|word| number(word).ok_or_else(|| unfit("value", word, "a number")));
        let mut numbers = numbers.collect::<Result<Vec<_>>>()?;
        let untracked = if are_poses { POSE_NUMBERS } else { 4 + usize::from(has_confidence) };
        let may_have_track = numbers.len() > untracked;
        let track = numbers.pop_if(|last| may_have_track && *last >= 1.0 && last.fract() == 0.0);
        if track.is_some_and(|track| track > MOST_TRACKS) {
            return Err(unfit("track", words[words.len() - 1], "a number with all its digits"));
        }
        let has_one_more =
            if are_poses { numbers.len() > POSE_NUMBERS } else { numbers.len() % 2 == 1 };
        let confidence = numbers.pop_if(|_| has_one_more);
        let bounds = bounds_of(if are_poses { &numbers[..4] } else { &numbers })?;
        let row = TrackRow::new(frame, track.map(|track| track as u64), bounds);
        boxes.push(row, confidence, ["", words[0]])
    })?;

    let images = frames.filter(|path| path.is_dir()).map(images_below).transpose()?;
    let is_zero = |image: &Path| {
        numbered(&image.file_stem().unwrap_or_default().to_string_lossy())
            .is_some_and(|(_, frame)| frame == 0)
    };
    // A video's labels are called VIDEO_1 and so on, and an image's have its name.
    let is_of_video = images.is_none() && files.prefix.ends_with('_');
    boxes.first_frame =
        match files.has_frame_zero() || images.iter().flatten().any(|own| is_zero(own)) {
            true => Some(0),
            false => is_of_video.then_some(1),
        };
    boxes.sees_last_of_stride = is_of_video && boxes.first_frame == Some(1);
    Ok(boxes)
}

fn bounds_of(numbers: &[f64]) -> Result<[f64; 4]> {
    match *numbers {
        _ if numbers.len() < 4 || numbers.iter().any(|own| own.abs() > 2.0) => Err(Error::input(
            "a label is a class and then a box's center and size, in fractions of the frame",
        )),
        [x, y, width, height] => Ok(Shape::CenterAndSize.bounds([x, y, width, height])),
        _ => {
            let extreme = |axis: usize, pick: fn(f64, f64) -> f64| {
                numbers[axis..].iter().copied().step_by(2).fold(numbers[axis], pick)
            };
            let [left, top] = [0, 1].map(|axis| extreme(axis, f64::min));
            Ok(Shape::Corners.bounds([left, top, extreme(0, f64::max), extreme(1, f64::max)]))
        }
    }
}
