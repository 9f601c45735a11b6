//! The weighted Gaussian of each strip's patches.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use reid_linalg::lanes::Lanes;

use super::embedding::{Embedding, embedded_dim};
use super::grid::{PATCHES, STRIP_PATCHES, STRIPS};

/// The smallest ridge is 1e-5, and a patch's vector is at most about 30 long.
const SPECTRUM: Range<f64> = 1e-8..2e3;

/// Covariances are summed in squares of this side, which divides both 45 and 36.
const TILE: usize = 3;

/// Turns planes of embedded patches into one vector for each strip.
pub(super) struct Strips<'a> {
    pub(super) patches: &'a [f32],
    pub(super) weights: &'a [f32],
    pub(super) out: &'a mut [f32],
}

impl WithSimd for Strips<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let dim = self.patches.len() / PATCHES;
        let zero = Lanes::splat(simd, 0.0);
        let mut embedding = Embedding::new(simd, dim, SPECTRUM);
        let mut embedded = vec![zero; embedded_dim(dim)];
        let mut weights = vec![zero; STRIP_PATCHES / S::F32_LANES];
        let mut roots = weights.clone();
        let mut deviations = vec![zero; dim * weights.len()];
        let batches = self.out.chunks_mut(S::F32_LANES * embedded.len());
        for (first, out) in (0..STRIPS).step_by(S::F32_LANES).zip(batches) {
            for i in 0..dim {
                *embedding.mean(i) = zero;
                for j in 0..=i {
                    *embedding.covariance(i, j) = zero;
                }
            }
            for (lane, strip) in (first..STRIPS).take(S::F32_LANES).enumerate() {
                let start = strip * STRIP_PATCHES / 2;
                let total: f32 = self.weights[start..][..STRIP_PATCHES].iter().sum();
                load(simd, &self.weights[start..], &mut weights);
                for (weight, root) in weights.iter_mut().zip(&mut roots) {
                    *weight = *weight * total.recip();
                    *root = weight.sqrt();
                }
                for (i, values) in deviations.chunks_exact_mut(weights.len()).enumerate() {
                    load(simd, &self.patches[i * PATCHES + start..], values);
                    let mean = Lanes::dot(values, &weights).sum();
                    embedding.mean(i).as_mut_slice()[lane] = mean;
                    for (value, &root) in values.iter_mut().zip(&roots) {
                        *value = (*value - mean) * root;
                    }
                }
                put_covariance(&deviations, dim, &mut embedding, lane);
            }
            embedding.finish(dim, &mut embedded);
            for (lane, out) in out.chunks_mut(embedded.len()).enumerate() {
                for (out, value) in out.iter_mut().zip(&embedded) {
                    *out = value.as_slice()[lane];
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], out: &mut [Lanes<S>]) {
    for (out, values) in out.iter_mut().zip(values.chunks_exact(S::F32_LANES)) {
        *out = Lanes::load(simd, values);
    }
}

/// Puts the dot products of the `dim` rows of `deviations` into one lane of `embedding`.
#[inline(always)]
fn put_covariance<S: Simd>(
    deviations: &[Lanes<S>],
    dim: usize,
    embedding: &mut Embedding<S>,
    lane: usize,
) {
    let len = STRIP_PATCHES / S::F32_LANES;
    for top in (0..dim).step_by(TILE) {
        let rows = &deviations[top * len..][..TILE * len];
        for left in (0..=top).step_by(TILE) {
            let columns = &deviations[left * len..][..TILE * len];
            let mut sums = [[rows[0].constant(0.0); TILE]; TILE];
            for at in 0..len {
                for i in 0..TILE {
                    for j in 0..TILE {
                        sums[i][j] =
                            sums[i][j].plus_product(rows[i * len + at], columns[j * len + at]);
                    }
                }
            }
            for (i, sums) in (top..).zip(sums) {
                for (j, sum) in (left..).zip(sums) {
                    if j <= i {
                        embedding.covariance(i, j).as_mut_slice()[lane] = sum.sum();
                    }
                }
            }
        }
    }
}
