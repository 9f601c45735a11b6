//! A metric for the tests of this crate.

use reid_core::{Component, Geometry, Layout, Metric, Result, Sample, Samples};

use crate::CodeSpace;

/// The squared Euclidean distance, which may or may not say that it is.
#[derive(Debug)]
pub(crate) struct Plain {
    layout: Layout,
    geometry: Geometry,
}

impl Plain {
    pub(crate) fn new(dim: usize, geometry: Geometry) -> Self {
        Self { layout: Layout::vector(dim), geometry }
    }

    pub(crate) fn space(&self) -> CodeSpace<'_> {
        CodeSpace::new("plain", self)
    }
}

impl Component for Plain {}

impl Metric for Plain {
    fn input_dim(&self) -> usize {
        self.layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        reid_linalg::squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }
}
