//! Takes a mean from each group of blocks, and scales the group to its length.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use reid_core::{CameraId, Layout, Matrix, Result, Samples};
use reid_linalg::dot;

/// The groups of a layout that [ask to be centered](reid_core::Block::centered_length).
#[derive(Debug, Clone)]
pub(super) struct Groups {
    pub(super) input_layout: Layout,
    pub(super) code_layout: Layout,
    /// The length and the columns of each.
    groups: Vec<(f32, Vec<Range<usize>>)>,
}

impl Groups {
    pub(super) fn new(input_layout: Layout) -> Self {
        let mut groups: BTreeMap<&str, (_, Vec<_>)> = BTreeMap::new();
        for (block, columns) in input_layout.iter() {
            if let Some(length) = block.centered_length() {
                groups.entry(block.group()).or_insert((length, Vec::new())).1.push(columns);
            }
        }
        let groups = groups.into_values().collect();
        let centered =
            input_layout.blocks().iter().map(|block| block.clone().with_centered_length(None));
        Self { code_layout: Layout::new(centered), input_layout, groups }
    }

    pub(super) fn normalize<'m>(
        &self,
        descriptors: &Samples<'_>,
        mean_of: impl Fn(Option<CameraId>) -> &'m [f32] + Sync,
    ) -> Result<Matrix> {
        let dim = self.input_layout.dim();
        descriptors.check_dim(dim)?;
        descriptors.rows().check_finite()?;
        let mut codes = descriptors.rows().to_matrix();
        codes.as_mut_slice().par_chunks_mut(dim).enumerate().for_each(|(index, row)| {
            self.normalize_row(row, mean_of(descriptors.sample(index).camera()));
        });
        Ok(codes)
    }

    fn normalize_row(&self, row: &mut [f32], mean: &[f32]) {
        for (length, group) in &self.groups {
            let mut squares = 0.0;
            for columns in group {
                for (value, mean) in row[columns.clone()].iter_mut().zip(&mean[columns.clone()]) {
                    *value -= mean;
                }
                squares += f64::from(dot(&row[columns.clone()], &row[columns.clone()]));
            }
            let scale = if squares > 0.0 { f64::from(*length) / squares.sqrt() } else { 0.0 };
            for columns in group {
                for value in &mut row[columns.clone()] {
                    *value = (f64::from(*value) * scale) as f32;
                }
            }
        }
    }
}
