//! A convolution whose filters each read all channels.

use pulp::Simd;

use super::{TILE, tiles};
use crate::engine::trunk::memory::Aligned;
use crate::engine::trunk::view::View;
use crate::engine::trunk::window::Window;

/// The tiles that meet all filters before the next ones do, so that their input stays in the cache.
const BLOCK: usize = 16;

pub(crate) struct Dense {
    tiles: Vec<[usize; TILE]>,
    /// A window is some runs of neighbouring numbers. These are their starts, from its origin.
    runs: Vec<usize>,
    run_length: usize,
    /// In panels of two vectors of filters, or one at the end. Each has a row for each of a
    /// window's numbers.
    weights: Aligned,
    bias: Aligned,
}

impl Dense {
    /// `map` is interleaved and has its padding, and `size` is the output's.
    pub(crate) fn new(
        window: &Window,
        map: &View,
        size: [usize; 2],
        weights: &[f32],
        bias: &[f32],
        lanes: usize,
    ) -> Self {
        let (channels, area) = (map.shape[0], window.area());
        let are_rows_runs = window.dilations[1] * map.strides[2] == channels;
        let pixels_in_run = if are_rows_runs { window.kernel[1] } else { 1 };

        let (depth, pitch) = (area * channels, bias.len().next_multiple_of(lanes));
        let (mut panels, mut padded_bias) = (Aligned::zeros(depth * pitch), Aligned::zeros(pitch));
        padded_bias[..bias.len()].copy_from_slice(bias);
        for (panel, filters) in
            panels.chunks_mut(2 * lanes * depth).zip(weights.chunks(2 * lanes * depth))
        {
            let width = panel.len() / depth;
            for (filter, weights) in filters.chunks(depth).enumerate() {
                for (channel, taps) in weights.chunks(area).enumerate() {
                    for (tap, &weight) in taps.iter().enumerate() {
                        panel[(tap * channels + channel) * width + filter] = weight;
                    }
                }
            }
        }
        Self {
            tiles: tiles(window.origins(map, size)),
            runs: window.taps(map).step_by(pixels_in_run).collect(),
            run_length: pixels_in_run * channels,
            weights: panels,
            bias: padded_bias,
        }
    }

    #[inline(always)]
    pub(super) fn run<S: Simd>(&self, simd: S, input: &[f32], output: &mut [S::f32s]) {
        let pitch = self.bias.len() / S::F32_LANES;
        for (tiles, output) in self.tiles.chunks(BLOCK).zip(output.chunks_mut(BLOCK * TILE * pitch))
        {
            for first in (0..pitch).step_by(2) {
                if first + 1 < pitch {
                    self.panel::<S, 2>(simd, first, tiles, input, output);
                } else {
                    self.panel::<S, 1>(simd, first, tiles, input, output);
                }
            }
        }
    }

    /// Computes `WIDTH` vectors of each pixel, from the `first` on.
    #[inline(always)]
    fn panel<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        first: usize,
        tiles: &[[usize; TILE]],
        input: &[f32],
        output: &mut [S::f32s],
    ) {
        let (length, depth) = (self.run_length, self.run_length * self.runs.len());
        let panel = S::as_simd_f32s(&self.weights).0[first * depth..].as_chunks::<WIDTH>().0;
        let biases = S::as_simd_f32s(&self.bias).0;
        let (pitch, bias) = (biases.len(), biases[first..].as_chunks::<WIDTH>().0[0]);
        for (origins, output) in tiles.iter().zip(output.chunks_mut(TILE * pitch)) {
            let mut sums = [bias; TILE];
            for (number, &start) in self.runs.iter().enumerate() {
                let (weights, input) = (&panel[number * length..][..length], &input[start..]);
                let mut runs = [&input[..length]; TILE];
                for pixel in 0..TILE {
                    runs[pixel] = &input[origins[pixel]..][..length];
                }
                for at in 0..length {
                    for pixel in 0..TILE {
                        let value = simd.splat_f32s(runs[pixel][at]);
                        for (sum, &weight) in sums[pixel].iter_mut().zip(&weights[at]) {
                            *sum = simd.mul_add_e_f32s(value, weight, *sum);
                        }
                    }
                }
            }
            for (pixel, sums) in sums.iter().enumerate() {
                if let Some(output) = output.get_mut(pixel * pitch + first..) {
                    output.first_chunk_mut().into_iter().for_each(|output| *output = *sums);
                }
            }
        }
    }
}
