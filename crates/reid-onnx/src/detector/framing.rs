//! From a frame to a detector's input, and from the detector's boxes back to the frame.

use reid_core::{BoundingBox, ImageView, PixelFormat, ScoredBox};

use crate::graph::Input;

/// The level of the input where the frame does not reach.
const PADDING: f32 = 114.0;

/// How a family of detectors gets its frames.
#[derive(Debug, Clone, Copy)]
pub(super) struct Framing {
    bgr: bool,
}

/// Where a frame lies in the input. Pairs are horizontal, then vertical.
pub(super) struct Placement {
    frame: [usize; 2],
    size: [usize; 2],
}

impl Framing {
    pub(super) const YOLOX: Self = Self { bgr: true };

    pub(super) fn place(self, frame: ImageView<'_>, input: &Input) -> Placement {
        let frame = [frame.width(), frame.height()];
        let ratio =
            (input.width as f64 / frame[0] as f64).min(input.height as f64 / frame[1] as f64);
        Placement { frame, size: frame.map(|side| ((side as f64 * ratio) as usize).max(1)) }
    }

    /// A whole batch, with the frame first. It is scaled as by OpenCV's `INTER_LINEAR`.
    pub(super) fn levels(self, frame: ImageView<'_>, at: &Placement, input: &Input) -> Vec<f32> {
        let mut levels = vec![PADDING; input.batch * input.values_per_crop()];
        let [columns, rows] = [0, 1].map(|axis| neighbors(at.frame[axis], at.size[axis]));
        let (plane, step) =
            if input.channels_last { (1, 3) } else { (input.width * input.height, 1) };
        let bytes = frame.format().bytes_per_pixel();
        let colors = match frame.format() {
            PixelFormat::Gray => [0; 3],
            format if matches!(format, PixelFormat::Bgr | PixelFormat::Bgra) == self.bgr => {
                [0, 1, 2]
            }
            _ => [2, 1, 0],
        };
        for (y, &(above, below, down)) in rows.iter().enumerate() {
            let (above, below) = (frame.row(above), frame.row(below));
            for (x, &(left, right, across)) in columns.iter().enumerate() {
                for (channel, color) in colors.into_iter().enumerate() {
                    let along = |row: &[u8]| {
                        let level = |column: usize| f32::from(row[column * bytes + color]);
                        between(level(left), level(right), across)
                    };
                    levels[channel * plane + (y * input.width + x) * step] =
                        between(along(above), along(below), down);
                }
            }
        }
        levels
    }
}

impl Placement {
    /// The part of a box that lies on the frame, in the frame's pixels.
    pub(super) fn in_frame(&self, found: ScoredBox) -> Option<ScoredBox> {
        let edge = |axis: usize, at: f32| {
            (at / self.size[axis] as f32).clamp(0.0, 1.0) * self.frame[axis] as f32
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
