//! The frames that a tracker may have measured its boxes in.

use crate::video::Turn;

/// What programs multiply a frame's size by.
#[rustfmt::skip]
const FACTORS: [f64; 19] = [
    0.5, 0.25, 0.75, 2.0, 1.5, 1.0 / 3.0, 2.0 / 3.0, 4.0 / 3.0, 3.0, 4.0, 0.2, 0.3, 0.4, 0.6, 0.7,
    0.8, 0.9, 1.25, 2.5,
];

/// The sizes of cameras' streams and detectors' inputs. Each side is also tried with the video's shape.
#[rustfmt::skip]
const SIZES: [[u16; 2]; 24] = [
    [640, 480], [640, 360], [1280, 720], [1920, 1080], [960, 540], [320, 240], [352, 288],
    [352, 240], [704, 576], [704, 480], [720, 576], [720, 480], [800, 600], [1024, 768],
    [1280, 960], [1088, 608], [2560, 1440], [3840, 2160], [640, 384], [640, 640], [416, 416],
    [512, 512], [320, 320], [1280, 1280],
];

/// One way to lay a tracker's boxes on a video's frames.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::tracking) struct Geometry {
    /// From the frames as stored to the frames that the tracker saw.
    pub(in crate::tracking) turn: Turn,
    /// The width and height of those.
    pub(super) size: [f64; 2],
    /// How far each box is to be moved, in its own widths and heights.
    pub(super) shift: [f64; 2],
}

impl Geometry {
    pub(super) fn new(turn: Turn, size: [f64; 2]) -> Self {
        Self { turn, size, shift: [0.0; 2] }
    }

    /// A box's left, top, width and height in a frame of another size, turned as the tracker's.
    pub(in crate::tracking) fn place(self, bounds: [f64; 4], size: [f64; 2]) -> [f64; 4] {
        let [left, top] = [0, 1].map(|axis| bounds[axis] + self.shift[axis] * bounds[axis + 2]);
        let [across, down] = [0, 1].map(|axis| size[axis] / self.size[axis]);
        [left * across, top * down, bounds[2] * across, bounds[3] * down]
    }

    /// A box's left, top, right and bottom, as fractions of the stored frame.
    pub(super) fn corners(self, bounds: [f64; 4]) -> [f64; 4] {
        let [left, top, width, height] = self.place(bounds, [1.0; 2]);
        self.turn.undo([left, top, left + width, top + height])
    }

    /// The same, but with the middle of each box where its corner should be.
    pub(super) fn centred(self) -> Self {
        Self { shift: [-0.5; 2], ..self }
    }

    /// The same with each usual size, the likelier first.
    pub(super) fn resized(self) -> impl Iterator<Item = Self> {
        let [width, height] = self.size;
        let sizes = SIZES.map(|size| size.map(f64::from));
        let factors =
            sizes.into_iter().flat_map(move |[across, down]| [across / width, down / height]);
        let scaled = FACTORS.into_iter().chain(factors).map(move |it| [it * width, it * height]);
        scaled.chain(sizes).chain([[1.0; 2]]).map(move |size| Self { size, ..self })
    }

    /// The same, a little off in each way. None of these is clearly better than a true geometry.
    pub(super) fn nudged(self) -> impl Iterator<Item = Self> {
        let steps = [-1.0, 0.0, 1.0];
        let steps = steps.into_iter().flat_map(move |across| steps.map(|down| [across, down]));
        steps.flat_map(move |step| {
            let size = [0, 1].map(|axis| self.size[axis] * (1.0 + 0.04 * step[axis]));
            let shift = [0, 1].map(|axis| self.shift[axis] + 0.5 * step[axis]);
            [Self { size, ..self }, Self { shift, ..self }]
        })
    }
}
