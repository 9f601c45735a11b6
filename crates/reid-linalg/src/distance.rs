//! Distances between codes.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;
use reid_core::{Context, Matrix, Metric, Result, Rows, Samples};

/// Queries that share each piece of the gallery while it is in cache.
const QUERY_BLOCK: usize = 16;

/// Numbers in one such piece.
const GALLERY_BLOCK: usize = 1 << 16;

/// The sum of `(a - b)²` if `DIFFERENCE`, or else of `a b`.
#[inline(always)]
fn reduce<S: Simd, const DIFFERENCE: bool>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_tail), (b, b_tail)) = (S::as_simd_f32s(a), S::as_simd_f32s(b));
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [simd.splat_f32s(0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            sums[lane] = accumulate::<S, DIFFERENCE>(simd, a[lane], b[lane], sums[lane]);
        }
    }
    let mut sum = simd.add_f32s(simd.add_f32s(sums[0], sums[1]), simd.add_f32s(sums[2], sums[3]));
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum = accumulate::<S, DIFFERENCE>(simd, a, b, sum);
    }
    if !a_tail.is_empty() {
        let (a, b) = (simd.partial_load_f32s(a_tail), simd.partial_load_f32s(b_tail));
        sum = accumulate::<S, DIFFERENCE>(simd, a, b, sum);
    }
    simd.reduce_sum_f32s(sum)
}

#[inline(always)]
fn accumulate<S: Simd, const DIFFERENCE: bool>(
    simd: S,
    a: S::f32s,
    b: S::f32s,
    sum: S::f32s,
) -> S::f32s {
    let (a, b) = if DIFFERENCE { (simd.sub_f32s(a, b), simd.sub_f32s(a, b)) } else { (a, b) };
    simd.mul_add_e_f32s(a, b, sum)
}

struct AgainstRows<'a, const DIFFERENCE: bool> {
    query: &'a [f32],
    rows: Rows<'a>,
    out: &'a mut [f32],
}

impl<const DIFFERENCE: bool> WithSimd for AgainstRows<'_, DIFFERENCE> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        assert_eq!((self.rows.nrows(), self.rows.ncols()), (self.out.len(), self.query.len()));
        for (index, out) in self.out.iter_mut().enumerate() {
            *out = reduce::<S, DIFFERENCE>(simd, self.query, self.rows.row(index));
        }
    }
}

/// The dot product.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut out = [0.0];
    Arch::new().dispatch(AgainstRows::<false> { query: a, rows: Rows::single(b), out: &mut out });
    out[0]
}

/// `|a - b|²`, from the differences, so it is never negative and is 0 for equal rows.
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    let mut out = [0.0];
    squared_distances(a, Rows::single(b), &mut out);
    out[0]
}

/// The [`squared_distance`] from `query` to each of `rows`.
pub fn squared_distances(query: &[f32], rows: Rows<'_>, out: &mut [f32]) {
    Arch::new().dispatch(AgainstRows::<true> { query, rows, out });
}

/// The distance from each query code (a row of the result) to each gallery code (a column).
pub fn distance_matrix(
    metric: &dyn Metric,
    queries: &Samples<'_>,
    gallery: &Samples<'_>,
    cx: &Context,
) -> Result<Matrix> {
    let count = gallery.len();
    let mut distances = Matrix::zeros(queries.len(), count);
    if count == 0 {
        return Ok(distances);
    }
    // An opaque metric may do much work for each query, so it meets the gallery in one piece.
    let piece = match metric.geometry() {
        reid_core::Geometry::SquaredEuclidean => GALLERY_BLOCK.div_ceil(gallery.dim().max(1)),
        _ => count,
    };
    let blocks = distances.as_mut_slice().par_chunks_mut(QUERY_BLOCK * count).enumerate();
    blocks.try_for_each(|(block, out)| {
        for start in (0..count).step_by(piece) {
            let columns = start..count.min(start + piece);
            let codes = gallery.slice(columns.clone());
            for (offset, out) in out.chunks_exact_mut(count).enumerate() {
                cx.check_cancelled()?;
                let query = queries.sample(block * QUERY_BLOCK + offset);
                metric.distances(query, &codes, &mut out[columns.clone()])?;
            }
        }
        Ok(())
    })?;
    Ok(distances)
}
