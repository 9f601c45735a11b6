//! MOTChallenge's rule for boxes that are neither right nor wrong (Milan et al., 2016).

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use super::{PersonBox, Role};

/// Overlaps are paired as whole numbers, in these parts.
const PARTS: f64 = 1e12;

/// Pairs one picture's `given` boxes with its true ones of all classes, for the most overlap in all,
/// and leaves out those whose partner is a distractor.
pub(super) fn without_those_on_distractors<'a>(
    given: &[&'a PersonBox],
    truth: &[&PersonBox],
) -> Vec<&'a PersonBox> {
    if !truth.iter().any(|real| real.role == Role::Distractor) {
        return given.to_vec();
    }
    let overlap = |row: usize, column: usize| given[row].overlap(truth.get(column)?);
    let weights = Matrix::from_fn(given.len(), given.len().max(truth.len()), |(row, column)| {
        overlap(row, column).map_or(0, |share| (share * PARTS) as i64)
    });
    let partners = kuhn_munkres(&weights).1.into_iter().enumerate();
    let counted = partners.filter(|&(row, column)| {
        overlap(row, column).is_none() || truth[column].role != Role::Distractor
    });
    counted.map(|(row, _)| given[row]).collect()
}

#[cfg(test)]
mod tests {
    use crate::{IdentityScore, PersonBox};

    #[test]
    fn only_a_box_that_is_paired_with_a_distractor_is_not_counted() {
        let at = |left: f64| [left, 0.0, 10.0, 30.0];
        let truth = [
            PersonBox::new(0, 1, 1, at(0.0)),
            PersonBox::distractor(0, 1, at(2.0)),
            PersonBox::distractor(0, 1, at(50.0)),
            PersonBox::ignored(0, 1, at(90.0)),
        ];
        // On the person, twice on the lone distractor, and on the ignored box.
        let given = [(1, 0.5), (2, 50.0), (3, 51.0), (4, 90.0)];
        let given = given.map(|(person, left)| PersonBox::new(0, 1, person, at(left)));
        let score = IdentityScore::of_boxes(&truth, &given);
        assert_eq!((score.idp(), score.idr()), (1.0 / 3.0, 1.0));
    }
}
