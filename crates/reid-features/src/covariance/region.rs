//! Region covariance through integral images (Tuzel, Porikli and Meer 2006).

use std::fmt;
use std::ops::Range;

use reid_core::{Error, ImageView, Matrix, Result};
use reid_linalg::lanes::triangle;

use super::channel::{Channel, ChannelPlanes, check_distinct};
use crate::pixels::{Canvas, Size};

/// The mean and covariance of any rectangle of one image, in a time that does not depend on the
/// rectangle's size (Tuzel, Porikli and Meer 2006).
///
/// It holds an integral image of each channel and of each product of two. Over `n` pixels with
/// values `z`, the covariance is `(Σ z z' - n μ μ') / (n - 1)`. The image is not scaled, and its
/// mask is ignored.
///
/// ```
/// use reid_core::Image;
/// use reid_features::{Channel, RegionCovariance};
///
/// let ramp = Image::from_fn(20, 40, |x, _| [10 * x as u8, 0, 0])?;
/// let regions = RegionCovariance::new(ramp.view(), &[Channel::X, Channel::Red])?;
/// assert_eq!(regions.mean(4..7, 10..11)?, [5.0, 50.0]);
/// assert!((regions.covariance(4..7, 10..11)?.row(0)[1] - 10.0).abs() < 1e-4);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Clone)]
pub struct RegionCovariance {
    size: Size,
    order: usize,
    /// For each pixel corner, the sums above and left of it: the channels, then their products.
    sums: Vec<f64>,
}

impl RegionCovariance {
    /// Builds the integral images. Fails unless the image's sides are from 2 to 1024 pixels, or if
    /// `channels` is empty or repeats one.
    pub fn new(image: ImageView<'_>, channels: &[Channel]) -> Result<Self> {
        check_distinct("channels", channels)?;
        let size = Size::new(image.width(), image.height()).at_least(Size::new(2, 2));
        let size = size.map_err(|error| error.at("crop or scale the image"))?;
        let (mut canvas, mut planes) = (Canvas::default(), ChannelPlanes::default());
        canvas.draw(image, size)?;
        let planes = planes.of(&canvas, channels);

        let order = channels.len();
        let depth = order + triangle(order);
        let stride = (size.width + 1) * depth;
        let mut sums = vec![0.0; (size.height + 1) * stride];
        for y in 0..size.height {
            let mut in_row = vec![0.0; depth];
            for x in 0..size.width {
                let value = |i: usize| f64::from(planes[i * size.area() + y * size.width + x]);
                let products = (0..order).flat_map(|i| (0..=i).map(move |j| value(i) * value(j)));
                let above = y * stride + (x + 1) * depth;
                for (k, term) in (0..order).map(value).chain(products).enumerate() {
                    in_row[k] += term;
                    sums[above + stride + k] = sums[above + k] + in_row[k];
                }
            }
        }
        Ok(Self { size, order, sums })
    }

    /// The mean of each channel. Fails if the rectangle is empty or reaches outside the image.
    pub fn mean(&self, columns: Range<usize>, rows: Range<usize>) -> Result<Vec<f32>> {
        let (count, sum) = self.sums_over(columns, rows)?;
        Ok((0..self.order).map(|channel| (sum(channel) / count) as f32).collect())
    }

    /// The covariance of the channels. Fails as [`mean`](Self::mean) does.
    ///
    /// A millionth of the mean variance, and at least 1e-6, is added to the diagonal. That keeps
    /// the matrix of a flat or gray region positive definite.
    pub fn covariance(&self, columns: Range<usize>, rows: Range<usize>) -> Result<Matrix> {
        let (count, sum) = self.sums_over(columns, rows)?;
        let entry = |i: usize, j: usize| {
            let product = sum(self.order + triangle(i.max(j)) + i.min(j));
            (product - sum(i) * sum(j) / count) / (count - 1.0).max(1.0)
        };
        let ridge = ridge((0..self.order).map(|i| entry(i, i)).sum(), self.order);
        let ridged = |i, j| (entry(i, j) + if i == j { ridge } else { 0.0 }) as f32;
        Ok(Matrix::from_fn(self.order, self.order, ridged))
    }

    /// The number of pixels, and a function that gives the sum of each integral image.
    fn sums_over(
        &self,
        columns: Range<usize>,
        rows: Range<usize>,
    ) -> Result<(f64, impl Fn(usize) -> f64)> {
        let Size { width, height } = self.size;
        if columns.is_empty() || rows.is_empty() || columns.end > width || rows.end > height {
            return Err(Error::input(format!(
                "columns {columns:?} and rows {rows:?} are no region of a {width} × {height} image"
            )));
        }
        let count = (columns.len() * rows.len()) as f64;
        let depth = self.order + triangle(self.order);
        let sum = move |k: usize| {
            let corner = |x: usize, y: usize| self.sums[(y * (width + 1) + x) * depth + k];
            let above = |y: usize| corner(columns.end, y) - corner(columns.start, y);
            above(rows.end) - above(rows.start)
        };
        Ok((count, sum))
    }
}

impl fmt::Debug for RegionCovariance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Size { width, height } = self.size;
        write!(f, "RegionCovariance({width} × {height}, {} channels)", self.order)
    }
}

/// What is added to the diagonal of a covariance with this trace.
pub(super) fn ridge(trace: f64, order: usize) -> f64 {
    1e-6 * (trace / order as f64).max(1.0)
}
