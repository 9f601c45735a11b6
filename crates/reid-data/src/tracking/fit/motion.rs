//! Which pixels change at each look, and how well boxes cover those.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use reid_core::{Context, Image, Result};

use super::geometry::Geometry;
use super::looks::Look;
use crate::video::{Turn, Video};

/// To seek costs about as much as to decode this many frames.
const SEEK_FRAMES: u64 = 300;

/// Small copies of frames, as they are stored.
pub(super) struct Thumbnails {
    video: Video,
    side: usize,
    images: BTreeMap<u64, Image>,
}

impl Thumbnails {
    pub(super) fn new(video: &Video, side: usize) -> Self {
        Self { video: video.clone().with_turn(Turn::default()), side, images: BTreeMap::new() }
    }

    pub(super) fn read<'a>(
        &mut self,
        looks: impl Iterator<Item = &'a Look>,
        cx: &Context,
    ) -> Result<()> {
        let frames = BTreeSet::from_iter(looks.flat_map(|look| look.frames));
        let frames = Vec::from_iter(frames.into_iter().filter(|it| !self.images.contains_key(it)));
        for run in frames.chunk_by(|a, b| b - a <= SEEK_FRAMES || !self.video.can_seek()) {
            for frame in self.video.select(run.iter().copied(), &cx.silent()).within([self.side; 2])
            {
                let frame = frame?;
                self.images.insert(frame.number(), frame.into_image());
            }
        }
        Ok(())
    }
}

/// How well some boxes cover what changes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cover {
    pub(super) boxes: usize,
    /// The mean share of a box that changes, and the share that would at any other look.
    pub(super) changed: f64,
    pub(super) expected: f64,
    /// Cohen's kappa of those two: 0 by chance, and 0.2 to 0.5 for boxes on real people.
    pub(super) kappa: f64,
    pub(super) kappa_error: f64,
    /// The share of the boxes with some change in them.
    pub(super) hits: f64,
    /// The mean response of a matched filter. It is highest for boxes of the right place and size.
    pub(super) response: f64,
}

/// The changes at some looks.
pub(super) struct Motion<'a> {
    looks: Vec<(&'a Look, Sums)>,
    /// How often each pixel changes. Trees, traffic and clocks do so with or without boxes.
    usual: Sums,
}

impl<'a> Motion<'a> {
    /// There is none if too few of the looks have their frames.
    pub(super) fn at(looks: &'a [Look], thumbnails: &Thumbnails) -> Option<Self> {
        let changes = |look: &'a Look| {
            let [before, now, after] = look.frames.map(|frame| thumbnails.images.get(&frame));
            Some((look, now?.width(), changes([before?, now?, after?])))
        };
        let changes = Vec::from_iter(looks.iter().filter_map(changes));
        let (_, width, first) = changes.first().filter(|_| changes.len() >= 6)?;
        let usual =
            |at: usize| changes.iter().map(|own| own.2[at]).sum::<f32>() / changes.len() as f32;
        Some(Self {
            usual: Sums::of(&Vec::from_iter((0..first.len()).map(usual)), *width),
            looks: changes.iter().map(|(look, _, own)| (*look, Sums::of(own, *width))).collect(),
        })
    }

    /// The share of all pixels that change. It is large if the camera moves.
    pub(super) fn share(&self) -> f64 {
        self.usual.share()
    }

    pub(super) fn all(&self) -> Range<usize> {
        0..self.looks.len()
    }

    /// The early, middle and late looks.
    pub(super) fn thirds(&self) -> [Range<usize>; 3] {
        [0, 1, 2].map(|third| self.looks.len() * third / 3..self.looks.len() * (third + 1) / 3)
    }

    pub(super) fn frame(&self, look: usize) -> u64 {
        self.looks[look].0.frames[1]
    }

    /// There are none beyond the end of a run of looks.
    fn changes_after(&self, look: usize, lag: isize) -> Option<&Sums> {
        let later = look.checked_add_signed(lag)?;
        let between = self.looks.get(look.min(later)..=look.max(later))?;
        let is_one_run = between.array_windows().all(|[a, b]| a.0.frames[2] == b.0.frames[1]);
        is_one_run.then_some(&self.looks[later].1)
    }

    /// The boxes of `looks`, against the changes `lag` looks later.
    pub(super) fn cover(&self, geometry: Geometry, lag: isize, looks: Range<usize>) -> Cover {
        let (mut sum, mut squares) = (Cover::default(), 0.0);
        for at in looks {
            let Some(changes) = self.changes_after(at, lag) else { continue };
            // A flicker or a shake changes all of one frame.
            let flicker = changes.share() - self.usual.share();
            for &bounds in &self.looks[at].0.boxes {
                sum.boxes += 1;
                let Some((corners, area)) = changes.pixels(geometry.corners(bounds)) else {
                    continue;
                };
                let changed = changes.within(corners) / area;
                let expected = self.usual.within(corners) / area + flicker;
                sum.changed += changed;
                sum.expected += expected;
                sum.hits += f64::from(changed > 0.05);
                sum.response += (changed - expected) * area.sqrt();
                squares += (changed - expected).powi(2);
            }
        }
        let count = sum.boxes.max(1) as f64;
        let [changed, expected, hits, response, squares] =
            [sum.changed, sum.expected, sum.hits, sum.response, squares].map(|sum| sum / count);
        let (excess, room) = (changed - expected, (1.0 - expected).max(0.1));
        let kappa_error = ((squares - excess * excess).max(0.0) / count).sqrt() / room;
        Cover {
            boxes: sum.boxes,
            changed,
            expected,
            kappa: excess / room,
            kappa_error,
            hits,
            response,
        }
    }
}

/// 1 for each pixel of the middle frame that differs from both others, and so shows what moves.
fn changes(frames: [&Image; 3]) -> Vec<f32> {
    let [before, now, after] = frames.map(|image| image.rgb().as_chunks::<3>().0);
    // In a dim or hazy picture, people differ less from the ground.
    let mean = now.iter().map(|pixel| f32::from(pixel[1])).sum::<f32>() / now.len() as f32;
    let spread = now.iter().map(|pixel| (f32::from(pixel[1]) - mean).abs()).sum::<f32>();
    let least = (spread / now.len() as f32 / 2.0).clamp(3.0, 12.0) as u8;
    let differ = |a: &[u8; 3], b: &[u8; 3]| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > least);
    let pixels = now.iter().zip(before.iter().zip(after));
    pixels
        .map(|(now, (before, after))| f32::from(differ(now, before) && differ(now, after)))
        .collect()
}

/// A summed-area table, with a row and a column of zeros in front.
struct Sums {
    size: [usize; 2],
    sums: Vec<f32>,
}

impl Sums {
    fn of(values: &[f32], width: usize) -> Self {
        let mut sums = vec![0.0; width + 1];
        for row in values.chunks(width) {
            let mut in_row = 0.0;
            sums.push(0.0);
            for value in row {
                in_row += value;
                sums.push(sums[sums.len() - width - 1] + in_row);
            }
        }
        Self { size: [width, values.len() / width], sums }
    }

    /// The corners and the area in pixels of a box in fractions, unless it has none.
    fn pixels(&self, corners: [f64; 4]) -> Option<([usize; 4], f64)> {
        let pixel =
            |at: usize| (corners[at].clamp(0.0, 1.0) * self.size[at % 2] as f64 + 0.5) as usize;
        let corners @ [left, top, right, bottom] = [0, 1, 2, 3].map(pixel);
        (left < right && top < bottom).then(|| (corners, ((right - left) * (bottom - top)) as f64))
    }

    fn within(&self, [left, top, right, bottom]: [usize; 4]) -> f64 {
        let sum = |x: usize, y: usize| f64::from(self.sums[y * (self.size[0] + 1) + x]);
        sum(right, bottom) - sum(left, bottom) - sum(right, top) + sum(left, top)
    }

    fn share(&self) -> f64 {
        let [width, height] = self.size;
        self.within([0, 0, width, height]) / (width * height) as f64
    }
}
