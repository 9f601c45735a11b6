//! PCA by random projection (Halko, Martinsson and Tropp 2011).

use reid_core::{
    Component, Context, Error, ErrorKind, Matrix, Metric, MetricLearner, Needs, Result, Rows,
    TrainingSet,
};
use reid_linalg::{Mat, Rng, dot, multiply, multiply_transposed};

use crate::LinearMetric;
use crate::rows::{centered_rows, mean_row, normalize};

/// Extra directions in the sketch, which make the last wanted ones accurate.
const OVERSAMPLING: usize = 16;

const LARGEST_DIM: usize = 4096;

/// Variances this far below the largest are lost in the rounding of `f32` products.
const NEGLIGIBLE: f64 = 1e-9;

/// Approximate principal components, for data that is large both in rows and in columns.
///
/// A random sketch of the rows is refined by power iterations, and the principal axes are found
/// within it (Halko, Martinsson and Tropp, SIAM Review 2011). The work is proportional to
/// rows × columns × `dim`, where [`Pca`](crate::Pca) grows with the cube of the shorter side.
/// Labels are not used.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{MetricLearner, RandomizedPca};
///
/// let data = TrainingSet::unlabeled(Samples::new(Rows::new(&[3.0, 4.0, -3.0, -4.0], 2)?))?;
/// let metric = RandomizedPca::new(1).fit(&data, &Context::new())?;
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// assert!((codes.row(0)[0].abs() - 5.0).abs() < 1e-5);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct RandomizedPca {
    dim: usize,
    iterations: usize,
    whitening: f32,
}

impl RandomizedPca {
    /// Keeps at most `dim` components, after one power iteration.
    pub fn new(dim: usize) -> Self {
        Self { dim, iterations: 1, whitening: 0.0 }
    }

    /// Sets the number of power iterations. Each takes two more passes over the data.
    #[must_use]
    pub fn with_iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Divides each component by its standard deviation to this power, from 0 (the default) to 1.
    #[must_use]
    pub fn with_whitening(self, power: f32) -> Self {
        Self { whitening: power, ..self }
    }
}

impl Component for RandomizedPca {}

impl MetricLearner for RandomizedPca {
    fn needs(&self) -> Needs {
        Needs::new().without_labels()
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let rows = data.samples().rows();
        let rank = rows.nrows().min(rows.ncols());
        if self.dim == 0 {
            return Err(Error::parameter("dim", "must be at least 1"));
        }
        if !(0.0..=1.0).contains(&self.whitening) {
            return Err(Error::parameter("whitening", "must be from 0 to 1"));
        }
        if self.dim.min(rank) > LARGEST_DIM {
            let message = format!("randomized PCA keeps at most {LARGEST_DIM} components");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        if rows.nrows() < 2 {
            return Err(Error::input("PCA needs at least two training rows"));
        }
        let mean = mean_row(rows);
        let rows = centered_rows(rows.to_matrix(), &mean);
        let (mut rng, width) =
            (Rng::new(cx.seed()), self.dim.saturating_add(OVERSAMPLING).min(rank));
        let mut sketch = Matrix::from_fn(width, rows.ncols(), |_, _| rng.uniform(-1.0..1.0) as f32);
        for _ in 0..=self.iterations {
            cx.check_cancelled()?;
            // Unit rows keep the products in range, whatever the scale of the data.
            sketch.as_mut_slice().chunks_exact_mut(rows.ncols()).for_each(normalize);
            let scores = multiply_transposed(sketch.view(), rows.view());
            sketch = multiply(leading_directions(scores.view(), width)?.view(), rows.view());
        }
        let mut axes = leading_directions(sketch.view(), self.dim)?;
        if self.whitening > 0.0 {
            for (axis, scores) in multiply_transposed(axes.view(), rows.view()).iter().enumerate() {
                let variance = (dot(scores, scores) / scores.len() as f32).max(f32::MIN_POSITIVE);
                let scale = variance.powf(-self.whitening / 2.0);
                axes.row_mut(axis).iter_mut().for_each(|value| *value *= scale);
            }
        }
        Ok(Box::new(LinearMetric::new(axes)?.centered_at(mean.row(0))))
    }
}

/// Up to `count` right singular vectors of `rows`, as rows.
fn leading_directions(rows: Rows<'_>, count: usize) -> Result<Matrix> {
    let pairs = Mat::from_rows(rows).gram().eigen()?;
    let pairs = pairs.above(NEGLIGIBLE * pairs.values.last().unwrap_or(&0.0));
    if pairs.values.is_empty() {
        return Err(Error::input("PCA needs rows that differ, and all are the same"));
    }
    let pairs = pairs.select(0..count.min(pairs.values.len()));
    let mixing = pairs.scaled_vectors(|value| value.sqrt().recip()).transposed();
    Ok(multiply(mixing.to_matrix().view(), rows))
}
