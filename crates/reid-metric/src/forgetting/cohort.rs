//! Takes rows out of a cohort. They set only the length of a code, by how crowded its neighborhood is.

use reid_core::{Matrix, Result, State};
use reid_linalg::multiply_transposed;

use super::{Sought, directions, shown_rows};
use crate::subspace::{COHORT, crowding};

pub(super) fn without(state: &State, sought: &Sought<'_>) -> Result<Option<State>> {
    let Some(codes) = sought.as_codes(state.tensor("people")?.clone()) else {
        return emptied(state);
    };
    let are_shown = shown_rows(&directions(codes), sought.codes);
    keeping(state, |row| !are_shown[row])
}

pub(super) fn pruned_like(state: &State, pruned: &State) -> Result<Option<State>> {
    let (people, left) = (state.tensor("people")?, pruned.tensor("people")?);
    if is_empty(left) && !is_empty(people) {
        return Ok(Some(pruned.clone()));
    }
    keeping(state, |row| left.iter().any(|own| own == people.row(row)))
}

/// The cohort without people. Each code then counts as being as crowded as they were among each other.
pub(super) fn emptied(state: &State) -> Result<Option<State>> {
    let people = state.tensor("people")?;
    if is_empty(people) {
        return Ok(None);
    }
    let cosines = multiply_transposed(people.view(), people.view());
    let among_others = cosines.iter().enumerate().map(|(own, cosines)| {
        crowding(&mut [&cosines[..own], &cosines[own + 1..]].concat()).max(0.0)
    });
    let usual = among_others.sum::<f32>() / people.nrows() as f32;
    let empty = State::new(COHORT, 2).with_parameter("least-crowding", f64::from(usual));
    let empty = state.tensors().fold(empty, |empty, own| empty.with_tensor(own.0, own.1.clone()));
    Ok(Some(empty.with_tensor("people", Matrix::zeros(1, people.ncols()))))
}

fn keeping(state: &State, stays: impl Fn(usize) -> bool) -> Result<Option<State>> {
    let people = state.tensor("people")?;
    let kept = Vec::from_iter((0..people.nrows()).filter(|&row| stays(row)));
    match kept.len() {
        0 => emptied(state),
        count if count == people.nrows() => Ok(None),
        _ => Ok(Some(state.clone().with_tensor("people", people.view().select(&kept)))),
    }
}

/// A cohort needs a row, and one of zeros is near nobody.
fn is_empty(people: &Matrix) -> bool {
    people.as_slice().iter().all(|&value| value == 0.0)
}
