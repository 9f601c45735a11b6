//! Förstner distances from one query to a gallery, one gallery item to each vector lane.
//!
//! Let `B` be the gallery item's factor divided by the query's. The distance needs the eigenvalues
//! of `M = B B'`, and [`SquaredLogs`] takes `M + M⁻¹ - 2I = F F'` with `F = B - B⁻ᵀ`. Equal codes
//! give `F = 0` exactly.

use pulp::{Simd, WithSimd};
use reid_core::Rows;
use reid_linalg::lanes::{Lanes, SquaredLogs, triangle};

use crate::exact::between_factors;
use crate::factor::SpdBlocks;

/// The order of the thesis's covariances, for which the loops are unrolled.
const USUAL_ORDER: usize = 6;

/// Writes the mean distance over the blocks into `out`.
pub(crate) struct Search<'a> {
    pub(crate) blocks: &'a SpdBlocks,
    pub(crate) query: &'a [f32],
    pub(crate) gallery: Rows<'a>,
    pub(crate) out: &'a mut [f32],
}

impl WithSimd for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { blocks, query, gallery, out } = self;
        let largest = blocks.orders.iter().copied().max().unwrap_or(0);
        let mut kernel = Kernel::new(simd, largest);
        let mut wide = vec![0.0; largest * largest];
        let spread_query: Vec<_> = query.iter().map(|&value| Lanes::splat(simd, value)).collect();
        let mut items = spread_query.clone();
        let share = 1.0 / blocks.orders.len() as f32;
        let batches = gallery.as_slice().chunks(S::F32_LANES * query.len());
        for (batch, out) in batches.zip(out.chunks_mut(S::F32_LANES)) {
            Lanes::transpose(batch, &mut items);
            let mut total = Lanes::splat(simd, 0.0);
            for (block, &order) in blocks.orders.iter().enumerate() {
                let start = blocks.code.range(block).start;
                let (q, g) = (&spread_query[start..], &items[start..]);
                let mut distances = match order {
                    USUAL_ORDER => kernel.distances(q, g, USUAL_ORDER),
                    _ => kernel.distances(q, g, order),
                };
                if !distances.sum().is_finite() {
                    let lanes = distances.as_mut_slice().iter_mut().zip(batch.chunks(query.len()));
                    for (distance, item) in lanes.filter(|(distance, _)| !distance.is_finite()) {
                        *distance =
                            between_factors(&query[start..], &item[start..], order, &mut wide)
                                as f32;
                    }
                }
                total = total + distances;
            }
            out.copy_from_slice(&(total * share).as_slice()[..out.len()]);
        }
    }
}

struct Kernel<S: Simd> {
    squared_logs: SquaredLogs<S>,
    /// `F`, row after row.
    difference: Vec<Lanes<S>>,
    /// `F F'`.
    square: Vec<Lanes<S>>,
    columns: Vec<Lanes<S>>,
}

impl<S: Simd> Kernel<S> {
    #[inline(always)]
    fn new(simd: S, order: usize) -> Self {
        let zero = Lanes::splat(simd, 0.0);
        Self {
            squared_logs: SquaredLogs::new(simd, order),
            difference: vec![zero; order * order],
            square: vec![zero; triangle(order)],
            columns: vec![zero; 4 * order],
        }
    }

    /// The distances between the factors at the start of `q` and `g`. Those that `f32` cannot
    /// resolve are not finite.
    #[inline(always)]
    fn distances(&mut self, q: &[Lanes<S>], g: &[Lanes<S>], order: usize) -> Lanes<S> {
        let len = triangle(order);
        let (f, square) = (&mut self.difference[..order * order], &mut self.square[..len]);
        quotient_difference(&q[..len], &g[..len], order, f, &mut self.columns[..4 * order]);
        for i in 0..order {
            for j in 0..i + 1 {
                square[triangle(i) + j] = Lanes::dot(&f[i * order..][..order], &f[j * order..]);
            }
        }
        self.squared_logs.sum(square, order).sqrt()
    }
}

/// Writes `B - B⁻ᵀ` into `out`. Both terms come from forward substitution, with `q` and `g`
/// changing places.
#[inline(always)]
fn quotient_difference<S: Simd>(
    q: &[Lanes<S>],
    g: &[Lanes<S>],
    order: usize,
    out: &mut [Lanes<S>],
    scratch: &mut [Lanes<S>],
) {
    let (inverses, columns) = scratch.split_at_mut(2 * order);
    let (q_inverse, g_inverse) = inverses.split_at_mut(order);
    let (forward, backward) = columns.split_at_mut(order);
    for i in 0..order {
        let (q, g) = (q[triangle(i) + i], g[triangle(i) + i]);
        let both = q.constant(1.0) / (q * g);
        (q_inverse[i], g_inverse[i]) = (both * g, both * q);
        out[i * order + i] = (g - q) * (g + q) * both;
    }
    for j in 0..order {
        for i in j + 1..order {
            let row = triangle(i);
            let mut ahead = g[row + j] - q[row + j];
            let mut behind = ahead;
            for k in j + 1..i {
                ahead = ahead.minus_product(q[row + k], forward[k]);
                behind = behind.minus_product(g[row + k], backward[k]);
            }
            (forward[i], backward[i]) = (ahead, behind);
            out[i * order + j] = ahead * (g[triangle(j) + j] * q_inverse[i]);
            out[j * order + i] = behind * (q[triangle(j) + j] * g_inverse[i]);
        }
    }
}
