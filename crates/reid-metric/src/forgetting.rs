//! Takes single training people out of a fitted metric.
//!
//! A cohort keeps one row for each training person. The rows set only the length of a code, by how
//! crowded its neighborhood is. So the codes made before and after a few rows go stay comparable.

use reid_core::{Matrix, Metric, Registry, Result, Rows, State};
use reid_linalg::dot;

use crate::rows::normalize;

/// A row is taken for the person whom a code shows from this cosine on. The code's nearest row needs
/// only the second. On Market-1501, every row has a code of its person above the first.
const SAME_PERSON: f32 = 0.75;
const SAME_IF_NEAREST: f32 = 0.5;

/// `metric` without the training people whom the gallery `codes` show, or `None` if it holds none
/// of them. A few look-alikes may go too.
pub fn without_people(
    metric: &dyn Metric,
    codes: Rows<'_>,
    registry: &Registry,
) -> Result<Option<Box<dyn Metric>>> {
    filtered(metric, registry, &|first_column, people| {
        let mut kept = vec![true; people.nrows()];
        for code in codes.iter() {
            let mut part =
                Vec::from_iter(code.iter().copied().skip(first_column).take(people.ncols()));
            normalize(&mut part);
            let cosines = Vec::from_iter(people.iter().map(|row| dot(&part, row)));
            let nearest = cosines.iter().copied().fold(SAME_IF_NEAREST, f32::max);
            kept.iter_mut()
                .zip(cosines)
                .for_each(|(kept, own)| *kept &= own < nearest.min(SAME_PERSON));
        }
        kept
    })
}

/// `metric` without the training people that its copy `pruned` has lost, or `None` if it has lost none.
pub fn pruned_like(
    metric: &dyn Metric,
    pruned: &dyn Metric,
    registry: &Registry,
) -> Result<Option<Box<dyn Metric>>> {
    let Ok(state) = pruned.to_state() else { return Ok(None) };
    let mut kept = Vec::new();
    cohort_rows(&state, &mut kept);
    filtered(metric, registry, &|_, people| people.iter().map(|row| kept.contains(&row)).collect())
}

/// Whether `metric` holds training images that [`without_people`] cannot take out.
pub fn holds_training_images(metric: &dyn Metric) -> bool {
    fn holds(state: &State) -> bool {
        ["null-space", "query-specific-eiml"].contains(&state.kind())
            || state.children().iter().any(holds)
    }
    metric.to_state().is_ok_and(|state| holds(&state))
}

fn cohort_rows<'a>(state: &'a State, rows: &mut Vec<&'a [f32]>) {
    if let ("cohort", Ok(people)) = (state.kind(), state.tensor("people")) {
        rows.extend(people.iter());
    }
    state.children().iter().for_each(|child| cohort_rows(child, rows));
}

/// Which of a cohort's rows stay, given the column of the code at which the cohort's output starts.
type Keeps<'a> = &'a dyn Fn(usize, &Matrix) -> Vec<bool>;

fn filtered(
    metric: &dyn Metric,
    registry: &Registry,
    keeps: Keeps<'_>,
) -> Result<Option<Box<dyn Metric>>> {
    // A metric that cannot be saved is in no file.
    let Ok(state) = metric.to_state() else { return Ok(None) };
    filtered_state(&state, 0, registry, keeps)?.map(|own| registry.load_metric(&own)).transpose()
}

fn filtered_state(
    state: &State,
    first_column: usize,
    registry: &Registry,
    keeps: Keeps<'_>,
) -> Result<Option<State>> {
    let mut children = Vec::new();
    match state.kind() {
        "cohort" => return filtered_cohort(state, first_column, keeps),
        "chain" => {
            children = vec![None, filtered_state(state.child(1)?, first_column, registry, keeps)?];
        }
        "joined" => {
            let mut column = first_column;
            for member in state.children() {
                children.push(filtered_state(member, column, registry, keeps)?);
                column += registry.load_metric(member)?.code_layout().dim();
            }
        }
        _ => {}
    }
    if children.iter().all(Option::is_none) {
        return Ok(None);
    }
    let bare = State::new(state.kind(), state.version());
    let bare =
        state.parameters().fold(bare, |own, (name, value)| own.with_parameter(name, value.clone()));
    let children = children.into_iter().zip(state.children());
    Ok(Some(
        children.map(|(new, old)| new.unwrap_or_else(|| old.clone())).fold(bare, State::with_child),
    ))
}

fn filtered_cohort(state: &State, first_column: usize, keeps: Keeps<'_>) -> Result<Option<State>> {
    let people = state.tensor("people")?;
    let kept =
        Vec::from_iter((0..).zip(keeps(first_column, people)).filter(|own| own.1).map(|own| own.0));
    let rest = match kept.len() {
        count if count == people.nrows() => return Ok(None),
        // A cohort needs a row, and one of zeros is near nobody.
        0 => Matrix::zeros(1, people.ncols()),
        _ => people.view().select(&kept),
    };
    Ok(Some(state.clone().with_tensor("people", rest)))
}
