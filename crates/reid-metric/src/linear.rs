//! The metric that most learners return.

use reid_core::{
    Component, Context, Error, Geometry, Layout, Matrix, Metric, Registry, Result, Rows, Sample,
    Samples, Side, State,
};
use reid_linalg::{multiply, multiply_transposed};

/// The Mahalanobis distance `|L'(x - z)|²`.
///
/// A learner that returns one gets fast search and saving with no more code.
///
/// ```
/// use reid_core::{Context, Matrix, Metric, Rows, Samples, Side};
/// use reid_metric::LinearMetric;
///
/// // One axis, which doubles the first number and ignores the second.
/// let metric = LinearMetric::new(Matrix::new(vec![2.0, 0.0], 2)?)?;
/// let rows = Samples::new(Rows::new(&[1.0, 7.0, 3.0, -7.0], 2)?);
/// assert_eq!(metric.encode(&rows, Side::Gallery, &Context::new())?.as_slice(), [2.0, 6.0]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct LinearMetric {
    axes: Matrix,
    /// One row, taken from every code. It changes no distance.
    offset: Matrix,
    layout: Layout,
}

impl LinearMetric {
    /// The metric that projects on each row of `axes`. Fails unless there are finite axes.
    pub fn new(axes: Matrix) -> Result<Self> {
        if axes.as_slice().is_empty() {
            return Err(Error::input("a linear metric needs at least one axis"));
        }
        axes.view().check_finite().map_err(|error| error.at("the axes of a linear metric"))?;
        let (offset, layout) = (Matrix::zeros(1, axes.nrows()), Layout::vector(axes.nrows()));
        Ok(Self { axes, offset, layout })
    }

    /// The rows of `L'`.
    pub fn axes(&self) -> Rows<'_> {
        self.axes.view()
    }

    /// The same distances, with the code of `center` at the origin.
    pub(crate) fn centered_at(mut self, center: &[f32]) -> Self {
        self.offset = multiply_transposed(Rows::single(center), self.axes());
        self
    }

    /// The one projection that does this and then `next`.
    pub(crate) fn then(&self, next: &Self) -> Result<Self> {
        let mut joined = Self::new(multiply(next.axes(), self.axes()))?;
        let carried = multiply_transposed(self.offset.view(), next.axes());
        joined.offset = Matrix::from_fn(1, carried.ncols(), |_, axis| {
            carried.row(0)[axis] + next.offset.row(0)[axis]
        });
        Ok(joined)
    }

    pub(crate) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
        let metric = Self::new(state.tensor("axes")?.clone())?;
        let offset = state.tensor("offset")?.clone();
        if (offset.nrows(), offset.ncols()) != (1, metric.layout.dim()) {
            return Err(state.damaged("the offset does not fit the axes"));
        }
        Ok(Box::new(Self { offset, ..metric }))
    }
}

impl Component for LinearMetric {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("linear", 1)
            .with_tensor("axes", self.axes.clone())
            .with_tensor("offset", self.offset.clone()))
    }
}

impl Metric for LinearMetric {
    fn input_dim(&self) -> usize {
        self.axes.ncols()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn encode(&self, descriptors: &Samples<'_>, _: Side, _: &Context) -> Result<Matrix> {
        descriptors.check_dim(self.input_dim())?;
        descriptors.rows().check_finite()?;
        let mut codes = multiply_transposed(descriptors.rows(), self.axes());
        for code in codes.as_mut_slice().chunks_exact_mut(self.layout.dim()) {
            code.iter_mut().zip(self.offset.row(0)).for_each(|(value, offset)| *value -= offset);
        }
        Ok(codes)
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.layout.dim(), out)?;
        reid_linalg::squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}
