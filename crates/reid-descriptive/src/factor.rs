//! SPD matrices as factors, and descriptors as lists of SPD matrices.

use rayon::prelude::*;
use reid_core::{Block, BlockKind, Context, Error, Layout, Matrix, Result, Samples};
use reid_linalg::lanes::triangle;

/// How far an entry may be from its mirror image, relative to the diagonal.
const ASYMMETRY: f64 = 1e-4;

/// Writes `matrix = L S² L'` as one triangle, row after row: the diagonal `S` takes the place of
/// the ones in the lower triangular `L`.
pub(crate) fn factor(matrix: &[f32], order: usize, out: &mut [f64]) -> Result<()> {
    let entry = |i: usize, j: usize| f64::from(matrix[i * order + j]);
    for i in 0..order {
        let (above, row) = out.split_at_mut(triangle(i));
        let mut pivot = entry(i, i);
        for j in 0..i {
            let scale = (entry(i, i) * entry(j, j)).abs().sqrt();
            if (entry(i, j) - entry(j, i)).abs() > ASYMMETRY * scale {
                return Err(Error::input(format!("the matrix is not symmetric at ({i}, {j})")));
            }
            let variance = |k: usize| above[triangle(k) + k].powi(2);
            let known: f64 = (0..j).map(|k| row[k] * above[triangle(j) + k] * variance(k)).sum();
            row[j] = (entry(i, j) - known) / variance(j);
            pivot -= row[j] * row[j] * variance(j);
        }
        if pivot <= 0.0 {
            return Err(not_positive_definite());
        }
        row[i] = pivot.sqrt();
    }
    Ok(())
}

pub(crate) fn not_positive_definite() -> Error {
    Error::input("the matrix is not positive definite; add a small amount to its diagonal")
}

/// Descriptors made only of SPD blocks, whose codes have one triangle for each block.
#[derive(Debug)]
pub(crate) struct SpdBlocks {
    pub(crate) descriptor: Layout,
    pub(crate) code: Layout,
    pub(crate) orders: Vec<usize>,
}

impl SpdBlocks {
    pub(crate) fn new(descriptor: Layout) -> Result<Self> {
        let order = |block: &Block| match block.kind() {
            BlockKind::Spd(order @ 1..=0xffff) => Some(order),
            _ => None,
        };
        let orders: Option<Vec<usize>> = descriptor.blocks().iter().map(order).collect();
        let Some(orders) = orders.filter(|orders| !orders.is_empty()) else {
            return Err(Error::input(
                "this distance needs descriptors made only of covariance matrices, such as \
                 `covariance`; for your own, give the rows a layout of `Block::spd`",
            ));
        };
        let code = descriptor.blocks().iter().zip(&orders).map(|(block, &order)| {
            Block::vector(triangle(order)).with_group(block.group()).with_extent(block.extent())
        });
        Ok(Self { code: Layout::new(code), descriptor, orders })
    }

    /// One code for each descriptor, where `map` turns a matrix of some order into its triangle.
    pub(crate) fn encode(
        &self,
        descriptors: &Samples<'_>,
        cx: &Context,
        map: impl Fn(&[f32], usize, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<Matrix> {
        descriptors.check_dim(self.descriptor.dim())?;
        descriptors.rows().check_finite()?;
        let mut codes = Matrix::zeros(descriptors.len(), self.code.dim());
        let rows = codes.as_mut_slice().par_chunks_mut(self.code.dim()).enumerate();
        rows.try_for_each_init(
            || vec![0.0; self.code.dim()],
            |wide, (row, code)| {
                for (block, &order) in self.orders.iter().enumerate() {
                    let matrix = &descriptors.rows().row(row)[self.descriptor.range(block)];
                    map(matrix, order, &mut wide[self.code.range(block)])
                        .map_err(|error| error.at(format!("row {row}, block {block}")))?;
                }
                code.iter_mut().zip(wide).for_each(|(code, wide)| *code = *wide as f32);
                cx.check_cancelled()
            },
        )?;
        Ok(codes)
    }
}
