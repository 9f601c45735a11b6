//! Windows that slide over each channel by itself: depthwise convolution and pooling.

use pulp::Simd;

use super::{TILE, tiles};
use crate::engine::trunk::memory::Aligned;
use crate::engine::trunk::view::View;
use crate::engine::trunk::window::Window;

/// The way of a window over a packed map. All its numbers count vectors.
pub(crate) struct Sliding {
    tiles: Vec<[usize; TILE]>,
    taps: Vec<usize>,
    pitch: usize,
}

pub(crate) struct Depthwise {
    sliding: Sliding,
    /// For each vector of channels, the bias and then each tap's weights.
    weights: Aligned,
}

impl Sliding {
    /// `map` has its padding, and `size` is the output's.
    pub(crate) fn new(window: &Window, map: &View, size: [usize; 2], lanes: usize) -> Self {
        Self {
            tiles: tiles(window.origins(map, size).map(|at| at / lanes)),
            taps: window.taps(map).map(|at| at / lanes).collect(),
            pitch: map.strides[2] / lanes,
        }
    }

    /// `weights` has one channel's taps after another's.
    pub(crate) fn weighted(self, weights: &[f32], bias: &[f32], lanes: usize) -> Depthwise {
        let area = self.taps.len();
        let mut laid_out = Aligned::zeros(self.pitch * (1 + area) * lanes);
        for (channel, (bias, taps)) in bias.iter().zip(weights.chunks(area)).enumerate() {
            let own = &mut laid_out[channel / lanes * (1 + area) * lanes + channel % lanes..];
            for (slot, weight) in own.iter_mut().step_by(lanes).zip([bias].into_iter().chain(taps))
            {
                *slot = *weight;
            }
        }
        Depthwise { sliding: self, weights: laid_out }
    }

    #[inline(always)]
    pub(super) fn maximum<S: Simd>(&self, simd: S, input: &[S::f32s], output: &mut [S::f32s]) {
        for (origins, output) in self.tiles.iter().zip(output.chunks_mut(TILE * self.pitch)) {
            for vector in 0..self.pitch {
                let mut highest = [simd.splat_f32s(f32::NEG_INFINITY); TILE];
                for &tap in &self.taps {
                    let input = &input[tap + vector..];
                    for (highest, &origin) in highest.iter_mut().zip(origins) {
                        *highest = simd.max_f32s(*highest, input[origin]);
                    }
                }
                self.store(highest, &mut output[vector..]);
            }
        }
    }

    /// The last tile may reach beyond the output.
    #[inline(always)]
    fn store<T>(&self, tile: [T; TILE], output: &mut [T]) {
        for (pixel, value) in tile.into_iter().enumerate() {
            if let Some(slot) = output.get_mut(pixel * self.pitch) {
                *slot = value;
            }
        }
    }
}

impl Depthwise {
    #[inline(always)]
    pub(super) fn run<S: Simd>(&self, simd: S, input: &[S::f32s], output: &mut [S::f32s]) {
        let Sliding { tiles, taps, pitch } = &self.sliding;
        let weights = S::as_simd_f32s(&self.weights).0;
        for (&origins, output) in tiles.iter().zip(output.chunks_mut(TILE * pitch)) {
            for vector in 0..*pitch {
                let weights = &weights[vector * (1 + taps.len())..];
                let mut sums = [weights[0]; TILE];
                for (&tap, &weight) in taps.iter().zip(&weights[1..]) {
                    let input = &input[tap + vector..];
                    for (sum, &origin) in sums.iter_mut().zip(&origins) {
                        *sum = simd.mul_add_e_f32s(input[origin], weight, *sum);
                    }
                }
                self.sliding.store(sums, &mut output[vector..]);
            }
        }
    }
}
