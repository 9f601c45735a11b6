//! The descriptor's columns and the embedding's, apart.

use reid_core::{Error, Layout, Matrix, Metric, Result, TrainingSet};

use crate::composite::{Columns, Member};

pub(super) struct Part {
    columns: Columns,
    layout: Layout,
    rows: Matrix,
}

impl Part {
    /// `data` with only these columns.
    pub(super) fn of<'a>(&'a self, data: &TrainingSet<'a>) -> Result<TrainingSet<'a>> {
        data.mapped(&self.rows, &self.layout)
    }

    pub(super) fn member(&self, metric: Box<dyn Metric>) -> Member {
        Member::new(self.columns.clone(), metric)
    }
}

/// The descriptor, and the last `embedding_dim` columns.
pub(super) fn split(data: &TrainingSet<'_>, embedding_dim: usize) -> Result<[Part; 2]> {
    let (samples, dim) = (data.samples(), data.samples().dim());
    let start = dim.saturating_sub(embedding_dim);
    let blocks = samples.layout().iter().filter(|(_, columns)| columns.end <= start);
    let descriptor = Layout::new(blocks.map(|(block, _)| block.clone()));
    if descriptor.dim() != start || start == 0 || start == dim {
        let message = format!("the rows are not a descriptor and an embedding of {embedding_dim}");
        return Err(Error::input(message));
    }
    let part = |columns, layout| -> Result<Part> {
        let columns = Columns::from_iter([columns]);
        Ok(Part { rows: columns.gather(samples.rows())?, columns, layout })
    };
    Ok([part(0..start, descriptor)?, part(start..dim, Layout::vector(embedding_dim))?])
}
