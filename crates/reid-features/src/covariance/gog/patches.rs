//! The Gaussian of each patch's pixels, one patch to each vector lane.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use reid_linalg::lanes::Lanes;

use super::embedding::{Embedding, embedded_dim};
use super::grid::{PATCH_AREA, PATCHES, SPLIT_PLANE, TAPS};

/// Pixel features are about 1 at most, and the smallest ridge is 1e-5.
const SPECTRUM: Range<f64> = 1e-6..8.0;

/// Turns the split planes of pixel features into one plane of patches for each embedded number.
pub(super) struct Patches<'a> {
    pub(super) pixels: &'a [f32],
    pub(super) out: &'a mut [f32],
}

impl WithSimd for Patches<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.pixels.len() / SPLIT_PLANE - 1 {
            7 => self.embed::<S, 7>(simd),
            _ => self.embed::<S, 8>(simd),
        }
    }
}

impl Patches<'_> {
    #[inline(always)]
    fn embed<S: Simd, const DIM: usize>(self, simd: S) {
        let zero = Lanes::splat(simd, 0.0);
        let mut embedding = Embedding::new(simd, DIM, SPECTRUM);
        let mut embedded = vec![zero; embedded_dim(DIM)];
        let mut inside = [zero; PATCH_AREA];
        let mut deviations = [[zero; DIM]; PATCH_AREA];
        for first in (0..PATCHES).step_by(S::F32_LANES) {
            let pixels = &self.pixels[first..];
            let (mut count, mut means) = (zero, [zero; DIM]);
            for tap in 0..PATCH_AREA {
                let pixels = &pixels[TAPS[tap]..][..DIM * SPLIT_PLANE + S::F32_LANES];
                inside[tap] = Lanes::load(simd, pixels);
                count = count + inside[tap];
                for i in 0..DIM {
                    deviations[tap][i] = Lanes::load(simd, &pixels[(i + 1) * SPLIT_PLANE..]);
                    means[i] = means[i] + deviations[tap][i];
                }
            }
            let share = zero.constant(1.0) / count;
            for (i, mean) in means.iter_mut().enumerate() {
                *mean = *mean * share;
                *embedding.mean(i) = *mean;
            }
            // Centering first keeps the variance of a flat patch from drowning in rounding.
            let mut scatter = [[zero; DIM]; DIM];
            for (values, &inside) in deviations.iter().zip(&inside) {
                let mut values = *values;
                for i in 0..DIM {
                    values[i] = values[i].minus_product(inside, means[i]);
                }
                for i in 0..DIM {
                    for j in 0..DIM {
                        if j <= i {
                            scatter[i][j] = scatter[i][j].plus_product(values[i], values[j]);
                        }
                    }
                }
            }
            let share = zero.constant(1.0) / (count - 1.0);
            for (i, row) in scatter.iter().enumerate() {
                for (j, &sum) in row[..=i].iter().enumerate() {
                    *embedding.covariance(i, j) = sum * share;
                }
            }
            embedding.finish(DIM, &mut embedded);
            for (value, plane) in embedded.iter().zip(self.out.chunks_exact_mut(PATCHES)) {
                value.store(&mut plane[first..]);
            }
        }
    }
}
