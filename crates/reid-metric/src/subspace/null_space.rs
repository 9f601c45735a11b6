//! The kernel null Foley-Sammon transform (Zhang, Xiang and Gong 2016).
//!
//! Keeps the directions of the kernel's space along which nobody's images differ at all.

use reid_core::{
    Component, Context, Error, ErrorKind, Geometry, Layout, Matrix, Metric, MetricLearner, Options,
    Registry, Result, Sample, Samples, Side, State, TrainingSet,
};
use reid_linalg::{Mat, dot, gram, multiply_transposed, squared_distances};

use crate::composite::Person;
use crate::rows::{centered, centered_rows, mean_row};

pub(crate) const KIND: &str = "null-space";

const MOST_ROWS: usize = 6000;

/// Eigenvalues this far below the largest are lost in the rounding of the kernel.
const NEGLIGIBLE: f64 = 1e-6;

/// The discriminative null space (Zhang, Xiang and Gong, CVPR 2016).
///
/// With the kernel `exp(-|x - z|² / (width · m))`, where `m` is the mean squared distance between
/// training rows, it keeps the `people - 1` directions with the least scatter within people. For
/// long descriptors that scatter is zero: all training images of a person get one code.
///
/// **The metric holds every training row**, which is personal data. It needs person labels, and
/// takes at most 6,000 rows.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{MetricLearner, NullSpace};
///
/// let rows = Rows::new(&[0.0, 3.0, 0.5, -3.0, 2.0, -2.0, 2.0, 1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1])?;
/// let metric = NullSpace::new().fit(&data, &Context::new())?;
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// assert!((codes.row(0)[0] - codes.row(1)[0]).abs() < 1e-4);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct NullSpace {
    width: f64,
}

impl NullSpace {
    /// The authors' kernel, of width 1.
    pub fn new() -> Self {
        Self { width: 1.0 }
    }

    /// Sets the kernel's width. The wider it is, the more nearly linear the metric.
    #[must_use]
    pub fn with_width(self, width: f64) -> Self {
        Self { width }
    }

    pub(super) fn configure(options: &mut Options) -> Result<Box<dyn MetricLearner>> {
        Ok(Box::new(options.apply("width", Self::new(), Self::with_width)?))
    }
}

impl Default for NullSpace {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for NullSpace {}

impl MetricLearner for NullSpace {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        if !(self.width > 0.0 && self.width.is_finite()) {
            return Err(Error::parameter("width", format!("must be positive, not {}", self.width)));
        }
        let (people, rows) = (Person::matched_in(data)?, data.samples().rows());
        if rows.nrows() > MOST_ROWS {
            let message = format!("the null space takes at most {MOST_ROWS} rows; XQDA takes more");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let mean = mean_row(rows);
        let anchors = centered_rows(rows.to_matrix(), &mean);
        let squares = squared_lengths(&anchors);
        let mean_distance = 2.0 * squares.iter().sum::<f64>() / squares.len() as f64;
        if mean_distance == 0.0 {
            return Err(Error::input("nothing tells the training people apart: all look alike"));
        }
        let rate = (self.width * mean_distance).recip();
        let kernel = kernel_values(&gram(anchors.view()), &squares, &squares, rate);

        cx.check_cancelled()?;
        let span = centered(centered(kernel).transposed()).eigen()?;
        let span = span.above(NEGLIGIBLE * span.values.last().unwrap_or(&0.0));
        if span.values.is_empty() {
            return Err(Error::parameter("width", "is so large that all rows look alike"));
        }
        cx.check_cancelled()?;
        let within = within_scatter(&span.scaled_vectors(f64::sqrt), &people).eigen()?;
        let quietest = within.vectors.select_columns(0..span.values.len().min(people.len() - 1));
        let axes = centered(span.scaled_vectors(|value| value.sqrt().recip())).times(&quietest);
        Ok(Box::new(KernelMetric::new(mean, anchors, axes.transposed().to_matrix(), rate)))
    }
}

fn within_scatter(points: &Mat, people: &[Person]) -> Mat {
    let mut deviations = points.clone();
    for rows in people.iter().map(|person| person.rows().collect::<Vec<_>>()) {
        let own = centered(points.select_rows(&rows));
        for (index, row) in rows.into_iter().enumerate() {
            deviations.row_mut(row).copy_from_slice(own.row(index));
        }
    }
    deviations.scatter()
}

pub(crate) fn squared_lengths(rows: &Matrix) -> Vec<f64> {
    rows.iter().map(|row| dot(row, row).into()).collect()
}

/// The kernel less 1, which keeps its precision where rows are close. The axes ignore constants.
pub(crate) fn kernel_values(products: &Matrix, left: &[f64], right: &[f64], rate: f64) -> Mat {
    Mat::from_fn(left.len(), right.len(), |row, column| {
        let distance = left[row] + right[column] - 2.0 * f64::from(products.row(row)[column]);
        (-rate * distance.max(0.0)).exp_m1()
    })
}

#[derive(Debug)]
struct KernelMetric {
    mean: Matrix,
    /// The training rows, less their mean.
    anchors: Matrix,
    squares: Vec<f64>,
    axes: Matrix,
    rate: f64,
    layout: Layout,
}

impl KernelMetric {
    fn new(mean: Matrix, anchors: Matrix, axes: Matrix, rate: f64) -> Self {
        let (squares, layout) = (squared_lengths(&anchors), Layout::vector(axes.nrows()));
        Self { mean, anchors, squares, axes, rate, layout }
    }
}

pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
    let (mean, anchors) = (state.tensor("mean")?, state.tensor("anchors")?);
    let (axes, rate): (_, f64) = (state.tensor("axes")?, state.parameter("rate")?);
    if (mean.nrows(), mean.ncols(), axes.ncols()) != (1, anchors.ncols(), anchors.nrows())
        || [mean, axes].iter().any(|tensor| tensor.as_slice().is_empty())
        || !(rate > 0.0 && rate.is_finite())
    {
        return Err(state.damaged("its tensors do not fit each other, or its rate is not positive"));
    }
    for tensor in [mean, anchors, axes] {
        tensor.view().check_finite().map_err(|error| state.damaged(error))?;
    }
    Ok(Box::new(KernelMetric::new(mean.clone(), anchors.clone(), axes.clone(), rate)))
}

impl Component for KernelMetric {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(KIND, 1)
            .with_parameter("rate", self.rate)
            .with_tensor("mean", self.mean.clone())
            .with_tensor("anchors", self.anchors.clone())
            .with_tensor("axes", self.axes.clone()))
    }
}

impl Metric for KernelMetric {
    fn input_dim(&self) -> usize {
        self.mean.ncols()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn encode(&self, descriptors: &Samples<'_>, _side: Side, _cx: &Context) -> Result<Matrix> {
        if self.anchors.nrows() == 1 {
            let message = "the model's training people were all erased, so it tells nobody apart; \
                           train another, and migrate to it";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        descriptors.check_dim(self.input_dim())?;
        descriptors.rows().check_finite()?;
        let rows = centered_rows(descriptors.rows().to_matrix(), &self.mean);
        let products = multiply_transposed(rows.view(), self.anchors.view());
        let kernel = kernel_values(&products, &squared_lengths(&rows), &self.squares, self.rate);
        Ok(multiply_transposed(kernel.to_matrix().view(), self.axes.view()))
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.layout.dim(), out)?;
        squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}
