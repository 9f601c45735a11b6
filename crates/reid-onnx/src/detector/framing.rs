//! From a frame to a detector's input, and from the detector's boxes back to the frame.

use reid_core::{BoundingBox, Error, ErrorKind, ImageView, PixelFormat, Result, ScoredBox};

use crate::graph::Input;
use crate::scaling::{LONGEST_SIDE, scale};

/// The level of the input where the frame does not reach.
const PADDING: f32 = 114.0;

/// How a family of detectors gets its frames.
#[derive(Debug, Clone, Copy)]
pub(super) struct Framing {
    fit: Fit,
    /// Whether it scales as Pillow does, rather than as OpenCV's `INTER_LINEAR`.
    antialiased: bool,
    bgr: bool,
    /// For levels from 0 to 255, in the order of the input's channels.
    mean: [f32; 3],
    deviation: [f32; 3],
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fit {
    TopLeft,
    Centered,
    Stretched,
}

/// Where a frame lies in the input. Pairs are horizontal, then vertical.
pub(super) struct Placement {
    frame: [usize; 2],
    corner: [usize; 2],
    size: [usize; 2],
}

impl Framing {
    pub(super) const ULTRALYTICS: Self = Self {
        fit: Fit::Centered,
        antialiased: false,
        bgr: false,
        mean: [0.0; 3],
        deviation: [255.0; 3],
    };
    pub(super) const ULTRALYTICS_RT_DETR: Self = Self { fit: Fit::Stretched, ..Self::ULTRALYTICS };
    pub(super) const YOLOX: Self =
        Self { fit: Fit::TopLeft, bgr: true, deviation: [1.0; 3], ..Self::ULTRALYTICS };
    pub(super) const RT_DETR: Self = Self { antialiased: true, ..Self::ULTRALYTICS_RT_DETR };
    /// With ImageNet's mean and deviation.
    pub(super) const DETR: Self = Self {
        mean: [123.675, 116.28, 103.53],
        deviation: [58.395, 57.12, 57.375],
        ..Self::RT_DETR
    };
    pub(super) const RF_DETR: Self = Self { antialiased: false, ..Self::DETR };

    pub(super) fn place(&self, frame: ImageView<'_>, input: &Input) -> Result<Placement> {
        if frame.width().max(frame.height()) > LONGEST_SIDE {
            let message = format!("{frame:?} has a side of more than {LONGEST_SIDE} pixels");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let (frame, room) = ([frame.width(), frame.height()], [input.width, input.height]);
        let ratio = (room[0] as f64 / frame[0] as f64).min(room[1] as f64 / frame[1] as f64);
        let size = match self.fit {
            Fit::TopLeft => frame.map(|side| ((side as f64 * ratio) as usize).max(1)),
            Fit::Centered => frame.map(|side| ((side as f64 * ratio).round() as usize).max(1)),
            Fit::Stretched => room,
        };
        let margin =
            |axis: usize| if self.fit == Fit::Centered { (room[axis] - size[axis]) / 2 } else { 0 };
        Ok(Placement { frame, corner: [margin(0), margin(1)], size })
    }

    /// A whole batch, with the frame first.
    pub(super) fn levels(&self, frame: ImageView<'_>, at: &Placement, input: &Input) -> Vec<f32> {
        let (scaled, area) = (self.scaled(frame, at), input.width * input.height);
        let (plane, step) = if input.channels_last { (1, 3) } else { (area, 1) };
        let mut levels = vec![0.0; input.batch * input.values_per_image()];
        for channel in 0..3 {
            let color = if self.bgr { 2 - channel } else { channel };
            let normalized = |level: f32| (level - self.mean[channel]) / self.deviation[channel];
            let table: [f32; 256] = std::array::from_fn(|level| normalized(level as f32));
            let levels = &mut levels[channel * plane..];
            levels
                .iter_mut()
                .step_by(step)
                .take(area)
                .for_each(|level| *level = normalized(PADDING));
            for (y, row) in scaled.as_chunks::<3>().0.chunks(at.size[0]).enumerate() {
                let first = ((at.corner[1] + y) * input.width + at.corner[0]) * step;
                for (level, pixel) in levels[first..].iter_mut().step_by(step).zip(row) {
                    *level = table[usize::from(pixel[color])];
                }
            }
        }
        levels
    }

    /// The frame's RGB pixels, at its size in the input.
    fn scaled(&self, frame: ImageView<'_>, at: &Placement) -> Vec<u8> {
        if self.antialiased {
            return scale(frame.to_image().rgb(), at.frame, at.size, false);
        }
        let [columns, rows] = [0, 1].map(|axis| neighbors(at.frame[axis], at.size[axis]));
        let (bytes, mut scaled) = (frame.format().bytes_per_pixel(), Vec::new());
        let colors = match frame.format() {
            PixelFormat::Gray => [0; 3],
            PixelFormat::Bgr | PixelFormat::Bgra => [2, 1, 0],
            _ => [0, 1, 2],
        };
        for &(above, below, down) in &rows {
            let (above, below) = (frame.row(above), frame.row(below));
            for &(left, right, across) in &columns {
                let (left, right) = (left * bytes, right * bytes);
                for color in colors {
                    let along = |row: &[u8]| {
                        between(row[left + color].into(), row[right + color].into(), across)
                    };
                    scaled.push((between(along(above), along(below), down) + 0.5) as u8);
                }
            }
        }
        scaled
    }
}

impl Placement {
    /// The part of a box that lies on the frame, in the frame's pixels.
    pub(super) fn in_frame(&self, found: ScoredBox) -> Option<ScoredBox> {
        let edge = |axis: usize, at: f32| {
            ((at - self.corner[axis] as f32) / self.size[axis] as f32).clamp(0.0, 1.0)
                * self.frame[axis] as f32
        };
        let [left, top, width, height] = found.bounds().bounds();
        let (right, bottom) = (edge(0, left + width), edge(1, top + height));
        let (left, top) = (edge(0, left), edge(1, top));
        let bounds = BoundingBox::from_corners(left, top, right, bottom);
        // Anything smaller cannot be cropped.
        (right - left >= 2.0 && bottom - top >= 2.0)
            .then(|| ScoredBox::new(bounds, found.confidence()))
    }
}

/// For each new pixel of a line, the old ones on either side, and the weight of the second.
fn neighbors(from: usize, to: usize) -> Vec<(usize, usize, f32)> {
    let of_pixel = |at: usize| {
        let center = ((at as f64 + 0.5) * from as f64 / to as f64 - 0.5).max(0.0);
        (center as usize, (center as usize + 1).min(from - 1), center.fract() as f32)
    };
    (0..to).map(of_pixel).collect()
}

fn between(first: f32, second: f32, weight: f32) -> f32 {
    first + (second - first) * weight
}
