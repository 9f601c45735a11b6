//! Which people train and which test.

use std::collections::BTreeMap;

use reid_core::{Error, Labels, PersonSplit, Result, Role};
use reid_linalg::Rng;

use crate::Protocol;

/// One person's images.
#[derive(Debug)]
pub(super) struct Person<'a> {
    pub(super) name: &'a str,
    pub(super) images: Vec<usize>,
}

impl<'a> Person<'a> {
    /// Everyone, sorted by name so that a split does not depend on the order of the rows.
    pub(super) fn all(labels: &'a Labels) -> Vec<Self> {
        let mut people = BTreeMap::<&str, Vec<usize>>::new();
        for (image, label) in labels.as_slice().iter().enumerate() {
            people.entry(label.person()).or_default().push(image);
        }
        people.into_iter().map(|(name, images)| Self { name, images }).collect()
    }
}

/// What a person does in one trial.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Duty {
    pub(super) trains: bool,
    pub(super) tests: bool,
}

/// A random split. People who can be matched are divided apart from the rest, so that every trial
/// has as many queries.
pub(super) fn random(protocol: Protocol, matchable: &[bool], rng: &mut Rng) -> Vec<Duty> {
    if protocol.tests_on_training_people() {
        return vec![Duty { trains: true, tests: true }; matchable.len()];
    }
    let mut order: Vec<usize> = (0..matchable.len()).collect();
    rng.shuffle(&mut order);
    let (paired, others): (Vec<usize>, Vec<usize>) =
        order.into_iter().partition(|&person| matchable[person]);
    let paired_training = match protocol {
        Protocol::Caviar4Reid => paired.len() * 42 / 50,
        _ => paired.len() / 2,
    };
    let others_training = match protocol {
        Protocol::Directed | Protocol::Shuffled | Protocol::RandomQuery => {
            matchable.len() / 2 - paired_training
        }
        _ => 0,
    };
    let mut duties = vec![Duty { trains: false, tests: true }; matchable.len()];
    for &person in paired[..paired_training].iter().chain(&others[..others_training]) {
        duties[person] = Duty { trains: true, tests: false };
    }
    duties
}

/// The caller's split.
pub(super) fn given(
    protocol: Protocol,
    people: &[Person<'_>],
    split: &PersonSplit,
) -> Result<Vec<Duty>> {
    let find = |name: &str| {
        people.binary_search_by_key(&name, |person| person.name).map_err(|_| {
            Error::input(format!(
                "the data has no person `{name}`; names are text, so `007` is not `7`"
            ))
        })
    };
    let mut duties = vec![Duty::default(); people.len()];
    for name in split.train() {
        duties[find(name)?].trains = true;
    }
    for name in split.test() {
        let duty = &mut duties[find(name)?];
        if duty.trains && !protocol.tests_on_training_people() {
            return Err(on_both_sides(name));
        }
        duty.tests = true;
    }
    Ok(duties)
}

/// Fails if the roles have `person` both training and testing.
pub(super) fn check_roles(person: &Person<'_>, labels: &Labels) -> Result<()> {
    let has = |role| person.images.iter().any(|&at| labels.as_slice()[at].role() == Some(role));
    if has(Role::Train) && (has(Role::Query) || has(Role::Gallery)) {
        return Err(on_both_sides(person.name));
    }
    Ok(())
}

fn on_both_sides(name: &str) -> Error {
    Error::input(format!(
        "person `{name}` is in both training and test, which would overstate the accuracy; keep \
         each person on one side"
    ))
}
