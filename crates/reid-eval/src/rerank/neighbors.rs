//! The nearest neighbors of every item, from one pass over all pairs.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use reid_core::{CameraId, Context, Error, Geometry, Matrix, Metric, Result, Samples};
use reid_linalg::{distance_matrix, dot, multiply_transposed_into};

/// The queries followed by the gallery.
#[derive(Debug)]
pub(super) struct Items<'a> {
    metric: &'a dyn Metric,
    codes: Matrix,
    cameras: Vec<Option<CameraId>>,
    /// Each code's squared length, if distances can come from a matrix product.
    squares: Option<Vec<f32>>,
}

impl<'a> Items<'a> {
    pub(super) fn new(
        metric: &'a dyn Metric,
        queries: &Samples<'_>,
        gallery: &Samples<'_>,
    ) -> Result<Self> {
        let mut codes = queries.rows().to_matrix();
        codes.append(gallery.rows())?;
        let cameras = queries.iter().chain(gallery.iter()).map(|code| code.camera()).collect();
        let squares = (metric.geometry() == Geometry::SquaredEuclidean).then(|| {
            center(&mut codes);
            codes.iter().map(|code| dot(code, code)).collect()
        });
        Ok(Self { metric, codes, cameras, squares })
    }

    pub(super) fn len(&self) -> usize {
        self.codes.nrows()
    }

    fn samples(&self) -> Result<Samples<'_>> {
        Samples::new(&self.codes)
            .with_layout(self.metric.code_layout())?
            .with_cameras(&self.cameras)
    }

    /// The distances from a run of items to all items.
    pub(super) fn rows(&self, run: Range<usize>, cx: &Context) -> Result<Matrix> {
        let all = self.samples()?;
        let Some(squares) = &self.squares else {
            return distance_matrix(self.metric, &all.slice(run), &all, cx);
        };
        let mut rows = Matrix::zeros(run.len(), all.len());
        multiply_transposed_into(all.rows().slice(run.clone()), all.rows(), rows.as_mut_slice());
        for (row, own) in squares[run].iter().enumerate() {
            for (product, other) in rows.row_mut(row).iter_mut().zip(squares) {
                *product = own + other - 2.0 * *product;
            }
        }
        Ok(rows)
    }

    /// The distances from one item to a few others.
    pub(super) fn distances(&self, item: usize, others: &[usize]) -> Result<Vec<f32>> {
        let codes = self.codes.view().select(others);
        let cameras: Vec<_> = others.iter().map(|&other| self.cameras[other]).collect();
        let layout = self.metric.code_layout();
        let others = Samples::new(&codes).with_layout(layout)?.with_cameras(&cameras)?;
        let mut distances = vec![0.0; others.len()];
        self.metric.distances(self.samples()?.sample(item), &others, &mut distances)?;
        Ok(distances)
    }
}

/// Moves the mean to the origin, without which `|a|² + |b|² - 2 a·b` loses its digits.
fn center(codes: &mut Matrix) {
    let mut sums = vec![0.0; codes.ncols()];
    for code in codes.iter() {
        sums.iter_mut().zip(code).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let mean: Vec<f32> = sums.iter().map(|sum| (sum / codes.nrows() as f64) as f32).collect();
    for row in 0..codes.nrows() {
        codes.row_mut(row).iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean);
    }
}

/// What re-ranking keeps of one item's distances.
#[derive(Debug)]
pub(super) struct Neighborhood {
    /// The item itself, then its neighbors from the nearest on.
    items: Vec<usize>,
    distances: Vec<f32>,
    /// The least distance if that is negative, or else 0.
    floor: f32,
    span: f32,
}

impl Neighborhood {
    /// Keeps enough of the distances `row` from `item` to know its `k` nearest neighbors.
    pub(super) fn new(item: usize, row: &[f32], k: usize) -> Result<Self> {
        let (nearest, most) =
            Arch::new().dispatch(Scan { row, count: k + 2 }).ok_or_else(|| {
                Error::input(format!(
                    "a distance from item {item} is not finite (queries count first)"
                ))
            })?;
        let floor = nearest[0].1.min(0.0);
        let others = nearest.into_iter().filter(|&(other, _)| other != item);
        let (items, distances) = [(item, f32::NEG_INFINITY)].into_iter().chain(others).unzip();
        Ok(Self { items, distances, floor, span: (most - floor).max(f32::MIN_POSITIVE) })
    }

    /// The item and its `k` nearest neighbors. Those that tie with a neighbor beyond them are left
    /// out, so that the order of the items does not matter.
    pub(super) fn top(&self, k: usize) -> &[usize] {
        let beyond = self.distances.get(k + 1).copied().unwrap_or(f32::INFINITY);
        &self.items[..self.distances.partition_point(|&distance| distance < beyond)]
    }

    /// Maps the item's distances into 0 to 1.
    #[inline]
    pub(super) fn scaled(&self, distance: f32) -> f32 {
        ((distance - self.floor) / self.span).clamp(0.0, 1.0)
    }
}

/// Finds the `count` least distances of a row, ascending with their columns, and the greatest.
struct Scan<'a> {
    row: &'a [f32],
    count: usize,
}

impl WithSimd for Scan<'_> {
    type Output = Option<(Vec<(usize, f32)>, f32)>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        const PIECE: usize = 64;
        let mut nearest = Vec::with_capacity(self.count + 1);
        let (mut bound, mut most, mut is_finite) = (f32::INFINITY, f32::NEG_INFINITY, true);
        for (index, piece) in self.row.chunks(PIECE).enumerate() {
            is_finite &= piece.iter().fold(true, |finite, value| finite & value.is_finite());
            let (vectors, rest) = S::as_simd_f32s(piece);
            let (mut low, mut high) = (simd.splat_f32s(bound), simd.splat_f32s(most));
            for &values in vectors {
                (low, high) = (simd.min_f32s(low, values), simd.max_f32s(high, values));
            }
            most = rest.iter().copied().fold(simd.reduce_max_f32s(high), f32::max);
            if rest.is_empty() && simd.reduce_min_f32s(low) >= bound {
                continue;
            }
            for (column, &distance) in (index * PIECE..).zip(piece) {
                if distance < bound {
                    let place = nearest.partition_point(|&(_, kept)| kept <= distance);
                    nearest.insert(place, (column, distance));
                    nearest.truncate(self.count);
                    bound = nearest.get(self.count - 1).map_or(bound, |&(_, last)| last);
                }
            }
        }
        is_finite.then_some((nearest, most))
    }
}
