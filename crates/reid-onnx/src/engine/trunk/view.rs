//! A feature map as a strided part of a buffer. Slicing or transposing it moves no number.

/// Triples are channels, rows and columns. No side is empty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct View {
    pub(super) buffer: usize,
    pub(super) start: usize,
    pub(super) shape: [usize; 3],
    pub(super) strides: [usize; 3],
}

impl View {
    /// One channel after another, as in ONNX.
    pub(super) fn planar(buffer: usize, shape: [usize; 3]) -> Self {
        Self { buffer, start: 0, shape, strides: [shape[1] * shape[2], shape[2], 1] }
    }

    /// One pixel after another, each `pitch` numbers long.
    pub(super) fn interleaved(buffer: usize, shape: [usize; 3], pitch: usize) -> Self {
        Self { buffer, start: 0, shape, strides: [1, shape[2] * pitch, pitch] }
    }

    pub(super) fn batch_shape(&self) -> [usize; 4] {
        [1, self.shape[0], self.shape[1], self.shape[2]]
    }

    /// `count` places of an axis, from `first` on and `step` apart.
    pub(super) fn slice(mut self, axis: usize, first: usize, count: usize, step: usize) -> Self {
        self.start += first * self.strides[axis];
        self.shape[axis] = count;
        self.strides[axis] *= step;
        self
    }

    pub(super) fn transposed(self, axes: [usize; 3]) -> Self {
        let [shape, strides] = [self.shape, self.strides].map(|old| axes.map(|axis| old[axis]));
        Self { shape, strides, ..self }
    }

    /// Its numbers in ONNX's order.
    pub(super) fn planes(&self, buffer: &[f32]) -> Vec<f32> {
        let mut planes = vec![0.0; self.shape.iter().product()];
        self.copy(buffer, &Self::planar(0, self.shape), &mut planes);
        planes
    }

    /// Copies its numbers to a `target` of the same shape.
    pub(super) fn copy(&self, from: &[f32], target: &Self, to: &mut [f32]) {
        let [channels, rows, columns] = self.shape;
        let ([from_channel, from_row, from_pixel], [to_channel, to_row, to_pixel]) =
            (self.strides, target.strides);
        for row in 0..rows {
            let from = &from[self.start + row * from_row..];
            let to = &mut to[target.start + row * to_row..];
            if [from_channel, to_channel] != [1; 2] || from_pixel.min(to_pixel) < channels {
                for channel in 0..channels {
                    let old = from[channel * from_channel..].iter().step_by(from_pixel);
                    let new = to[channel * to_channel..].iter_mut().step_by(to_pixel);
                    new.zip(old).take(columns).for_each(|(new, old)| *new = *old);
                }
            } else if [from_pixel, to_pixel] == [channels; 2] {
                to[..columns * channels].copy_from_slice(&from[..columns * channels]);
            } else {
                for (new, old) in to.chunks_mut(to_pixel).zip(from.chunks(from_pixel)).take(columns)
                {
                    new[..channels].copy_from_slice(&old[..channels]);
                }
            }
        }
    }
}
