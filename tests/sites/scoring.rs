//! Scores the people given to rows against the true ones. `None` is nobody, or nobody known.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use reid::eval::IdentityScore;

/// In percent, over the rows whose person is known. One that is given to nobody is a miss.
pub(crate) fn idf1<G: Hash + Eq>(truth: &[Option<usize>], given: &[Option<G>]) -> f64 {
    assert_eq!(truth.len(), given.len());
    let both = truth.iter().zip(given).filter_map(|(real, given)| real.zip(given.as_ref()));
    let both = Vec::from_iter(both);
    let total = truth.iter().flatten().count() + both.len();
    200.0 * IdentityScore::of_items(both).true_positives() as f64 / total as f64
}

/// The given people whose rows are mostly known, so that a chair or an unlabeled passer-by adds nobody.
pub(crate) fn found_people(truth: &[Option<usize>], given: &[Option<usize>]) -> usize {
    let mut leads = HashMap::<usize, i64>::new();
    for (real, given) in truth.iter().zip(given) {
        if let Some(person) = given {
            *leads.entry(*person).or_default() += if real.is_some() { 1 } else { -1 };
        }
    }
    leads.values().filter(|&&lead| lead > 0).count()
}

/// The commonest of `people` at `rows`.
pub(crate) fn majority(people: &[Option<usize>], rows: &[usize]) -> Option<usize> {
    let mut counts = BTreeMap::<_, usize>::new();
    rows.iter().for_each(|&row| *counts.entry(people[row]).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)?.0
}
