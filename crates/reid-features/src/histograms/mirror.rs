//! How mirroring a crop reorders a grid of patches.

/// The mirrored columns of `dim` numbers that are rows of `across` patches. `patch` has the
/// mirrored columns within one patch.
pub(super) fn mirrored_grid(dim: usize, across: usize, patch: &[usize]) -> Vec<usize> {
    let rows = (0..dim).step_by(across * patch.len());
    let starts = rows.flat_map(|row| (0..across).rev().map(move |x| row + x * patch.len()));
    starts.flat_map(|start| patch.iter().map(move |column| start + column)).collect()
}
