//! How mirroring a crop reorders its GOG.
//!
//! It exchanges two pixel features. Reordering a Gaussian's coordinates reorders the rows and
//! columns of its matrix, and so those of the matrix's logarithm.

/// The places, among a pixel's features, of the gradients that point left and right.
const LEFT: usize = 2;
const RIGHT: usize = 4;

/// Where each of the `dim` numbers of a strip goes.
pub(crate) fn mirrored_strip(dim: usize) -> Vec<usize> {
    let mut pixel: Vec<usize> = (0..dim_before_embedding(dim_before_embedding(dim))).collect();
    pixel.swap(LEFT, RIGHT);
    embedded(embedded(pixel))
}

/// Solves `(d + 1)(d + 2) / 2 = dim`.
fn dim_before_embedding(dim: usize) -> usize {
    (2 * dim).isqrt() - 1
}

/// The reordering of an upper triangle, listed row after row with the constant coordinate last.
fn embedded(mut moves: Vec<usize>) -> Vec<usize> {
    moves.push(moves.len());
    let order = moves.len();
    let place = |row: usize, column: usize| row * order - row * (row + 1) / 2 + column;
    let entries = (0..order).flat_map(|row| (row..order).map(move |column| (row, column)));
    entries.map(|(i, j)| place(moves[i].min(moves[j]), moves[i].max(moves[j]))).collect()
}
