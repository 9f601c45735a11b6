//! The distance that PRDC fits.

use reid_core::{
    Component, Error, Layout, Matrix, Metric, Registry, Result, Rows, Sample, Samples, State,
};
use reid_linalg::{dot, multiply_transposed_into};

/// Gallery rows whose differences from the query are projected together.
const BLOCK: usize = 32;

/// `|W' abs(x - z)|²`.
#[derive(Debug)]
pub(crate) struct AbsoluteMetric {
    /// The rows of `W'`.
    axes: Matrix,
    layout: Layout,
}

impl AbsoluteMetric {
    pub(super) fn new(axes: Matrix) -> Result<Self> {
        if axes.as_slice().is_empty() {
            return Err(Error::input("the metric needs at least one axis"));
        }
        axes.view().check_finite()?;
        Ok(Self { layout: Layout::vector(axes.ncols()), axes })
    }

    pub(crate) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
        let metric = Self::new(state.tensor("axes")?.clone());
        Ok(Box::new(metric.map_err(|error| state.damaged(error))?))
    }
}

impl Component for AbsoluteMetric {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("prdc", 1).with_tensor("axes", self.axes.clone()))
    }
}

impl Metric for AbsoluteMetric {
    fn input_dim(&self) -> usize {
        self.axes.ncols()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        let (dim, count) = (self.input_dim(), self.axes.nrows());
        gallery.check_comparable(query, dim, out)?;
        let (mut differences, mut projected) = (Vec::new(), Vec::new());
        for (block, out) in gallery.rows().as_slice().chunks(BLOCK * dim).zip(out.chunks_mut(BLOCK))
        {
            differences.clear();
            for row in block.chunks_exact(dim) {
                differences.extend(row.iter().zip(query.values()).map(|(a, b)| (a - b).abs()));
            }
            projected.resize(out.len() * count, 0.0);
            multiply_transposed_into(
                Rows::new(&differences, dim)?,
                self.axes.view(),
                &mut projected,
            );
            for (distance, code) in out.iter_mut().zip(projected.chunks_exact(count)) {
                *distance = dot(code, code);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_lose_their_sign_before_the_projection() {
        let metric =
            AbsoluteMetric::new(Matrix::new(vec![1.0, 1.0, 0.0, 2.0], 2).unwrap()).unwrap();
        let gallery = Matrix::from_fn(40, 2, |row, column| [row as f32, -1.0][column]);
        let mut out = [0.0; 40];
        metric.distances(Sample::new(&[0.0, 0.0]), &Samples::new(&gallery), &mut out).unwrap();
        assert_eq!(out, std::array::from_fn(|row| (row as f32 + 1.0).powi(2) + 4.0));
    }
}
