//! Turns operations on maps into steps. Each gives `None` where shapes do not fit.
//!
//! A map is *packed* when it fills its buffer pixel by pixel, and each pixel takes whole vectors.
//! The spare lanes hold anything, and never reach a channel.

use super::kernels::{Activation, Arithmetic, Dense, Kernel, Sliding};
use super::view::View;
use super::window::Window;

/// In one buffer: 1 GiB.
const MOST_NUMBERS: usize = 1 << 28;

pub(super) struct Step {
    pub(super) kernel: Kernel,
    pub(super) reads: Vec<usize>,
    pub(super) writes: usize,
}

impl Step {
    pub(super) fn buffers(&self) -> impl Iterator<Item = usize> {
        self.reads.iter().copied().chain([self.writes])
    }
}

pub(super) struct Builder {
    lanes: usize,
    pub(super) steps: Vec<Step>,
    /// The numbers in each buffer.
    pub(super) lengths: Vec<usize>,
}

impl Builder {
    /// With the input, which has that `shape`.
    pub(super) fn new(lanes: usize, shape: [usize; 3]) -> (Self, View) {
        let lengths = vec![shape.iter().product()];
        (Self { lanes, steps: Vec::new(), lengths }, View::planar(0, shape))
    }

    /// `weights` are in ONNX's order, with a filter for each number of the `bias`.
    pub(super) fn convolve(
        &mut self,
        map: View,
        window: &Window,
        weights: &[f32],
        bias: &[f32],
    ) -> Option<View> {
        let channels = map.shape[0];
        let is_ready = window.pads == [0; 4]
            && map.strides[0] == 1
            && (window.kernel[1] == 1 || map.strides[2] == channels);
        let map = if is_ready { map } else { self.surround(map, window.pads, channels, 0.0)? };
        let size = window.output(&map)?;
        let output = self.allocate([bias.len(), size[0], size[1]])?;
        let kernel = Dense::new(window, &map, size, weights, bias, self.lanes);
        Some(self.push(Kernel::Dense(kernel), &[map], output))
    }

    /// Each channel has a filter of its own.
    pub(super) fn convolve_each(
        &mut self,
        map: View,
        window: &Window,
        weights: &[f32],
        bias: &[f32],
    ) -> Option<View> {
        let (map, output, sliding) = self.slide(map, window, 0.0)?;
        Some(self.push(
            Kernel::Depthwise(sliding.weighted(weights, bias, self.lanes)),
            &[map],
            output,
        ))
    }

    /// Each channel has a factor and a term of its own.
    pub(super) fn scale(&mut self, map: View, factors: &[f32], terms: &[f32]) -> Option<View> {
        self.convolve_each(map, &Window::ONE_PIXEL, factors, terms)
    }

    pub(super) fn max_pool(&mut self, map: View, window: &Window) -> Option<View> {
        let (map, output, sliding) = self.slide(map, window, f32::NEG_INFINITY)?;
        Some(self.push(Kernel::MaxPool(sliding), &[map], output))
    }

    /// The mean of each channel.
    pub(super) fn mean(&mut self, map: View) -> Option<View> {
        let (map, output) = (self.packed(map)?, self.allocate([map.shape[0], 1, 1])?);
        Some(self.push(Kernel::Mean, &[map], output))
    }

    /// The `second` has the shape of the `first`, or is one pixel that stands for all.
    pub(super) fn combine(&mut self, how: Arithmetic, first: View, second: View) -> Option<View> {
        if ![first.shape, [first.shape[0], 1, 1]].contains(&second.shape) {
            return None;
        }
        let inputs = [self.packed(first)?, self.packed(second)?];
        let output = self.allocate(first.shape)?;
        Some(self.push(Kernel::Combine(how), &inputs, output))
    }

    /// It works in place, unless the map `is_needed` afterwards.
    pub(super) fn activate(&mut self, map: View, how: Activation, is_needed: bool) -> Option<View> {
        let map = if is_needed { self.pad(map, [0; 4], 0.0)? } else { self.packed(map)? };
        Some(self.push(Kernel::Activate(how), &[], map))
    }

    pub(super) fn concatenate(&mut self, maps: &[View], axis: usize) -> Option<View> {
        let mut shape = maps.first()?.shape;
        shape[axis] = maps.iter().map(|map| map.shape[axis]).sum();
        let (output, mut first) = (self.allocate(shape)?, 0);
        for &map in maps {
            let part = output.slice(axis, first, map.shape[axis], 1);
            (part.shape == map.shape).then(|| self.copy(map, part))?;
            first += map.shape[axis];
        }
        Some(output)
    }

    /// Repeats each pixel, so many times down and across.
    pub(super) fn enlarge(&mut self, map: View, [down, across]: [usize; 2]) -> Option<View> {
        let [channels, rows, columns] = map.shape;
        let output = self.allocate([channels, rows * down, columns * across])?;
        for at in 0..down * across {
            let part =
                output.slice(1, at / across, rows, down).slice(2, at % across, columns, across);
            self.copy(map, part);
        }
        Some(output)
    }

    /// A packed copy, with a border of that `level`.
    pub(super) fn pad(&mut self, map: View, pads: [usize; 4], level: f32) -> Option<View> {
        self.surround(map, pads, self.pitch(map.shape), level)
    }

    /// The padded input, the output, and the way of the window between them.
    fn slide(&mut self, map: View, window: &Window, level: f32) -> Option<(View, View, Sliding)> {
        let map = if window.pads == [0; 4] {
            self.packed(map)
        } else {
            self.pad(map, window.pads, level)
        }?;
        let size = window.output(&map)?;
        let output = self.allocate([map.shape[0], size[0], size[1]])?;
        Some((map, output, Sliding::new(window, &map, size, self.lanes)))
    }

    fn packed(&mut self, map: View) -> Option<View> {
        let is_packed = map == View::interleaved(map.buffer, map.shape, self.pitch(map.shape))
            && self.lengths[map.buffer] == map.shape[1] * map.strides[1];
        if is_packed { Some(map) } else { self.pad(map, [0; 4], 0.0) }
    }

    fn surround(&mut self, map: View, pads: [usize; 4], pitch: usize, level: f32) -> Option<View> {
        let ([channels, rows, columns], [above, left, below, right]) = (map.shape, pads);
        let output =
            self.buffer([channels, above + rows + below, left + columns + right], pitch)?;
        if pads != [0; 4] {
            self.push(Kernel::Fill(level), &[], output);
        }
        self.copy(map, output.slice(1, above, rows, 1).slice(2, left, columns, 1));
        Some(output)
    }

    fn copy(&mut self, from: View, to: View) {
        self.push(Kernel::Copy { from, to }, &[from], to);
    }

    fn push(&mut self, kernel: Kernel, inputs: &[View], output: View) -> View {
        let reads = inputs.iter().map(|input| input.buffer).collect();
        self.steps.push(Step { kernel, reads, writes: output.buffer });
        output
    }

    /// A new packed map.
    fn allocate(&mut self, shape: [usize; 3]) -> Option<View> {
        self.buffer(shape, self.pitch(shape))
    }

    fn buffer(&mut self, shape: [usize; 3], pitch: usize) -> Option<View> {
        let length = shape[1].checked_mul(shape[2])?.checked_mul(pitch)?;
        (1..=MOST_NUMBERS).contains(&length).then(|| self.lengths.push(length))?;
        Some(View::interleaved(self.lengths.len() - 1, shape, pitch))
    }

    fn pitch(&self, [channels, ..]: [usize; 3]) -> usize {
        channels.next_multiple_of(self.lanes)
    }
}
