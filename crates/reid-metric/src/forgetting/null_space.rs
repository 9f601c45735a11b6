//! Takes training rows out of the kernel null space.
//!
//! A code is a weighted sum of the kernel around each row. The kernel around a row that goes is replaced
//! by the mix of the others that equals it on all of them. So those keep their codes, and any other image's
//! moves only by what it alone shares with the rows that went.

use reid_core::{Context, Error, ErrorKind, Matrix, Result, Samples, Side, State};
use reid_linalg::{Mat, dot, gram, squared_distance};

use super::{SAME_PERSON, Sought, directions, shown_rows};
use crate::rows::{centered_rows, mean_row};
use crate::subspace::{kernel_values, squared_lengths};

/// Keeps the kernel positive definite where rows repeat.
const RIDGE: f64 = 1e-4;

/// Two copies of a row differ by less than this share of its squared length, however they were centered.
const ROUNDING: f32 = 1e-10;

pub(super) fn without(state: &State, sought: &Sought<'_>) -> Result<Option<State>> {
    let (rows, metric) = (training_rows(state)?, sought.registry.load_metric(state)?);
    if rows.nrows() == 1 {
        return Ok(None);
    }
    let codes = metric.encode(&Samples::new(&rows), Side::Gallery, &Context::new())?;
    let codes = sought.as_codes(codes).ok_or_else(hidden_rows)?;
    let center = mean_row(codes.view());
    let codes = directions(centered_rows(codes, &center));
    let are_shown = shown_rows(&codes, centered_rows(sought.codes.to_matrix(), &center).view());

    // All images of a person have nearly one code.
    let are_alike = |a: usize, b: usize| dot(codes.row(a), codes.row(b)) >= SAME_PERSON;
    let shown = Vec::from_iter((0..rows.nrows()).filter(|&row| are_shown[row]));
    let mut kept = Vec::from_iter(0..rows.nrows());
    kept.retain(|&row| !are_shown[row] && !shown.iter().any(|&own| are_alike(own, row)));
    // The last person tells nobody apart, and could not be found again without others around them.
    if kept.iter().all(|&row| are_alike(kept[0], row)) {
        kept.clear();
    }
    keeping(state, &kept)
}

pub(super) fn pruned_like(state: &State, pruned: &State) -> Result<Option<State>> {
    let (rows, left) = (training_rows(state)?, training_rows(pruned)?);
    if rows.nrows() == 1 || rows.ncols() != left.ncols() {
        return Ok(None);
    }
    // Both are in the order of training.
    let mut next = 0;
    let is_left = |&row: &usize| {
        let row = rows.row(row);
        let is_it = |&at: &usize| squared_distance(row, left.row(at)) <= ROUNDING * dot(row, row);
        (next..left.nrows()).find(is_it).map(|at| next = at + 1).is_some()
    };
    keeping(state, &Vec::from_iter((0..rows.nrows()).filter(is_left)))
}

pub(super) fn hidden_rows() -> Error {
    let message = "the model's null space holds its training images, and the steps after it hide \
                   whose they are; train a model without these people, and migrate to it";
    Error::new(ErrorKind::Unsupported, message)
}

fn training_rows(state: &State) -> Result<Matrix> {
    let (anchors, mean) = (state.tensor("anchors")?, state.tensor("mean")?);
    if (mean.nrows(), mean.ncols()) != (1, anchors.ncols()) {
        return Err(state.damaged("its tensors do not fit each other"));
    }
    Ok(Matrix::from_fn(anchors.nrows(), anchors.ncols(), |row, at| {
        anchors.row(row)[at] + mean.row(0)[at]
    }))
}

/// `kept` is in ascending order.
fn keeping(state: &State, kept: &[usize]) -> Result<Option<State>> {
    let (anchors, axes) = (state.tensor("anchors")?, state.tensor("axes")?);
    let with = |mean, anchors, axes| {
        let state = state.clone().with_tensor("mean", mean).with_tensor("anchors", anchors);
        Ok(Some(state.with_tensor("axes", axes)))
    };
    if kept.len() == anchors.nrows() {
        return Ok(None);
    }
    if kept.len() < 2 {
        let nothing = Matrix::zeros(1, anchors.ncols());
        return with(nothing.clone(), nothing, Matrix::zeros(axes.nrows(), 1));
    }
    let gone = Vec::from_iter((0..anchors.nrows()).filter(|row| kept.binary_search(row).is_err()));
    let squares = squared_lengths(anchors);
    let mut kernel =
        kernel_values(&gram(anchors.view()), &squares, &squares, state.parameter("rate")?);
    kernel.as_mut_slice().iter_mut().for_each(|value| *value += 1.0);

    let axes = Mat::from_rows(axes.view());
    let mut new_axes = axes.select_columns(kept.iter().copied());
    let mixes = mixes(&kernel.select_rows(kept), kept, &gone)?;
    new_axes.add_scaled(1.0, &axes.select_columns(gone).times_transposed(&mixes));
    // Around the old mean, the rows that stay would add up to the opposite of those that went.
    let rows = training_rows(state)?.view().select(kept);
    let mean = mean_row(rows.view());
    with(mean.clone(), centered_rows(rows, &mean), new_axes.to_matrix())
}

/// For each row that is `gone`, a column of weights for the `kept` ones, whose rows of the `kernel` are
/// given. Codes are made of the kernel less 1, which Sherman and Morrison's formula allows for.
fn mixes(kernel: &Mat, kept: &[usize], gone: &[usize]) -> Result<Mat> {
    let whiten =
        kernel.select_columns(kept.iter().copied()).plus_diagonal(RIDGE).inverse_cholesky()?;
    let solved = |sides: &Mat| whiten.transposed_times(&whiten.times(sides));
    let ones = Mat::from_fn(kept.len(), 1, |_, _| 1.0);
    let (free, even) = (solved(&kernel.select_columns(gone.iter().copied())), solved(&ones));
    let (sums, even_sum) = (ones.transposed_times(&free), ones.inner(&even));
    Ok(Mat::from_fn(kept.len(), gone.len(), |row, column| {
        free[(row, column)] + even[(row, 0)] * (1.0 - sums[(0, column)]) / (even_sum - 1.0)
    }))
}
