//! Takes training people out of a fitted metric, so that codes made before and after stay comparable.
//!
//! | Part | Holds | Without a person | Without anybody |
//! | --- | --- | --- | --- |
//! | A cohort | A row for each person | Their row goes. | Every code gets the usual length. |
//! | The null space | A row for each image | Their rows go, and the others stand in for them. | It cannot encode without rows, so it stays. |
//! | Query-specific EIML | A row for each image | It becomes plain EIML, which holds no row. | The same |
//!
//! Each function takes the saved form of a metric, or of the encoder or model around one, so parts from
//! other crates need not be loaded. It gives `None` if nothing changes.

mod cohort;
pub(crate) mod global_eiml;
mod null_space;
#[cfg(test)]
mod tests;

use reid_core::{Context, Geometry, Matrix, Registry, Result, Rows, Samples, Side, State};
use reid_linalg::dot;

use crate::closed_form::PerQuery;
use crate::rows::normalize;
use crate::subspace::{COHORT, NULL_SPACE};

/// A row is taken for the person whom a code shows from this cosine on. The code's nearest row needs
/// only the second. On Market-1501, every row of a cohort has a code of its person above the first.
const SAME_PERSON: f32 = 0.75;
const SAME_IF_NEAREST: f32 = 0.5;

/// `state` without the training people whom the gallery `codes` show. A few look-alikes may go too.
///
/// Where later steps hide which rows are theirs, all rows go. It fails for a null space there.
pub fn without_people(
    state: &State,
    codes: Rows<'_>,
    registry: &Registry,
) -> Result<Option<State>> {
    Sought { codes, later_steps: Vec::new(), registry }.removed_from(state)
}

/// `state` without the rows of any training person, but for those of a null space.
pub fn without_anybody(state: &State) -> Result<Option<State>> {
    match state.kind() {
        COHORT => cohort::emptied(state),
        PerQuery::KIND => global_eiml::in_place_of(state).map(Some),
        _ => with_changed_children(state, |_, child| without_anybody(child)),
    }
}

/// Whether `state` has a null space, whose rows only [`without_people`] removes.
pub fn has_null_space(state: &State) -> bool {
    state.kind() == NULL_SPACE || state.children().iter().any(has_null_space)
}

/// `state` without the training people that its copy `pruned` has lost.
pub fn pruned_like(state: &State, pruned: &State) -> Result<Option<State>> {
    match (state.kind(), pruned.kind()) {
        (COHORT, COHORT) => cohort::pruned_like(state, pruned),
        (NULL_SPACE, NULL_SPACE) => null_space::pruned_like(state, pruned),
        (PerQuery::KIND, global_eiml::KIND) => Ok(Some(pruned.clone())),
        _ => with_changed_children(state, |at, child| {
            pruned.children().get(at).map_or(Ok(None), |other| pruned_like(child, other))
        }),
    }
}

/// Whether two copies of one metric are equal, but for the people that either has lost.
pub fn are_equal_but_for_people(a: &State, b: &State) -> bool {
    let mut children = a.children().iter().zip(b.children());
    [COHORT, NULL_SPACE, PerQuery::KIND, global_eiml::KIND].contains(&a.kind())
        || a.parameters().eq(b.parameters())
            && a.tensors().eq(b.tensors())
            && a.children().len() == b.children().len()
            && children.all(|(a, b)| are_equal_but_for_people(a, b))
}

/// The people to take out, as one part of a metric meets them.
#[derive(Clone)]
struct Sought<'a> {
    codes: Rows<'a>,
    /// What turns the part's output into such codes, the last step first.
    later_steps: Vec<&'a State>,
    registry: &'a Registry,
}

impl<'a> Sought<'a> {
    fn removed_from(&self, state: &'a State) -> Result<Option<State>> {
        match state.kind() {
            COHORT => cohort::without(state, self),
            NULL_SPACE => null_space::without(state, self),
            "model" | "encoder" => with_changed_children(state, |at, child| match at {
                0 => self.removed_from(child),
                _ => Ok(None),
            }),
            "chain" => with_changed_children(state, |at, child| {
                let mut sought = self.clone();
                sought.later_steps.extend(state.children()[at + 1..].iter().rev());
                sought.removed_from(child)
            }),
            "joined" if self.later_steps.is_empty() => match self.parts_of(state) {
                Some(parts) => with_changed_children(state, |at, child| {
                    Sought { codes: parts[at].view(), ..self.clone() }.removed_from(child)
                }),
                None => without_whoever(state),
            },
            _ => without_whoever(state),
        }
    }

    /// Each member's own share of the codes of a joined metric. `None` if a member is another crate's.
    fn parts_of(&self, joined: &State) -> Option<Vec<Matrix>> {
        let members = joined.children().iter().map(|own| self.registry.load_metric(own).ok());
        let members: Vec<_> = members.collect::<Option<_>>()?;
        let is_weighted = members.iter().all(|own| own.geometry() == Geometry::SquaredEuclidean);
        let dims = Vec::from_iter(members.iter().map(|own| own.code_layout().dim()));
        let weights: Vec<f32> = joined.parameter("weights").ok()?;
        if weights.len() != dims.len() || dims.iter().sum::<usize>() != self.codes.ncols() {
            return None;
        }
        let part = |(at, weight): (usize, &f32)| {
            let first: usize = dims[..at].iter().sum();
            let scale = if is_weighted && *weight > 0.0 { weight.sqrt() } else { 1.0 };
            Matrix::from_fn(self.codes.nrows(), dims[at], |row, column| {
                self.codes.row(row)[first + column] / scale
            })
        };
        Some(weights.iter().enumerate().map(part).collect())
    }

    /// What the later steps make of a part's `output`. `None` if one of them is another crate's.
    fn as_codes(&self, output: Matrix) -> Option<Matrix> {
        let codes = self.later_steps.iter().rev().try_fold(output, |rows, step| {
            let step = self.registry.load_metric(step).ok()?;
            step.encode(&Samples::new(&rows), Side::Gallery, &Context::new()).ok()
        });
        codes.filter(|codes| codes.ncols() == self.codes.ncols())
    }
}

/// For a part in which nobody can be found by their codes.
fn without_whoever(state: &State) -> Result<Option<State>> {
    if has_null_space(state) { Err(null_space::hidden_rows()) } else { without_anybody(state) }
}

/// For each of the unit-length `rows`, whether one of `codes` shows its person.
fn shown_rows(rows: &Matrix, codes: Rows<'_>) -> Vec<bool> {
    let mut are_shown = vec![false; rows.nrows()];
    for code in directions(codes.to_matrix()).iter() {
        let cosines = Vec::from_iter(rows.iter().map(|row| dot(code, row)));
        let least = cosines.iter().copied().fold(SAME_IF_NEAREST, f32::max).min(SAME_PERSON);
        are_shown.iter_mut().zip(cosines).for_each(|(is_shown, own)| *is_shown |= own >= least);
    }
    are_shown
}

fn directions(mut rows: Matrix) -> Matrix {
    let dim = rows.ncols();
    rows.as_mut_slice().chunks_exact_mut(dim).for_each(normalize);
    rows
}

/// `state` with the children that `change` replaces. It is given each one's place.
fn with_changed_children<'a>(
    state: &'a State,
    change: impl Fn(usize, &'a State) -> Result<Option<State>>,
) -> Result<Option<State>> {
    let changed = state.children().iter().enumerate().map(|(at, child)| change(at, child));
    let changed: Vec<_> = changed.collect::<Result<_>>()?;
    if changed.iter().all(Option::is_none) {
        return Ok(None);
    }
    let new = State::new(state.kind(), state.version());
    let new = state.parameters().fold(new, |new, own| new.with_parameter(own.0, own.1.clone()));
    let new = state.tensors().fold(new, |new, own| new.with_tensor(own.0, own.1.clone()));
    let new = state.all_bytes().fold(new, |new, own| new.with_bytes(own.0, own.1));
    let children = changed.into_iter().zip(state.children());
    let children = children.map(|(changed, old)| changed.unwrap_or_else(|| old.clone()));
    Ok(Some(children.fold(new, State::with_child)))
}
