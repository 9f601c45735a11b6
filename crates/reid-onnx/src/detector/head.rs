//! What a detector's outputs mean.

use reid_core::{BoundingBox, Error, Result, ScoredBox};

use crate::engine::Output;
use crate::graph::Input;

const LOWEST_CONFIDENCE: f32 = 0.1;

/// A row for each cell of three grids: the box relative to its cell, objectness, and the classes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Head {
    columns: usize,
}

impl Head {
    pub(super) fn recognize(outputs: &[Output], input: &Input) -> Result<Self> {
        let expected = cells(input).count();
        match outputs[0].shape[..] {
            [_, rows, columns] if rows == expected && columns > 5 => Ok(Self { columns }),
            _ => Err(Error::input(format!(
                "the network gives {}, and YOLOX gives [batch, {expected}, 5 + classes]",
                outputs[0]
            ))),
        }
    }

    pub(super) fn people(self, outputs: &[Output], input: &Input) -> Vec<ScoredBox> {
        let rows = outputs[0].values.chunks_exact(self.columns).zip(cells(input));
        let sure = rows.filter(|(row, _)| row[4] * row[5] >= LOWEST_CONFIDENCE);
        let person = |(row, [x, y, stride]): (&[f32], [f32; 3])| {
            let (width, height) = (row[2].exp() * stride, row[3].exp() * stride);
            let (x, y) = ((row[0] + x) * stride, (row[1] + y) * stride);
            let bounds = BoundingBox::new(x - width / 2.0, y - height / 2.0, width, height);
            ScoredBox::new(bounds, row[4] * row[5])
        };
        sure.map(person).collect()
    }
}

/// Each cell's column, row and stride.
fn cells(input: &Input) -> impl Iterator<Item = [f32; 3]> {
    [8, 16, 32].into_iter().flat_map(|stride| {
        let (columns, rows) = (input.width / stride, input.height / stride);
        (0..rows * columns).map(move |at| [at % columns, at / columns, stride].map(|n| n as f32))
    })
}
