//! Which people train and which test.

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
    /// Everyone, sorted by name so that a split does not depend on the order of the rows. Each
    /// track that names nobody is a person with an empty name.
    pub(super) fn all(labels: &'a Labels) -> Vec<Self> {
        let nobody = || Self { name: "", images: Vec::new() };
        let mut people: Vec<_> =
            std::iter::repeat_with(nobody).take(labels.person_count()).collect();
        for (image, (label, &person)) in labels.as_slice().iter().zip(labels.people()).enumerate() {
            people[person].name = label.known_person().unwrap_or(people[person].name);
            people[person].images.push(image);
        }
        people.sort_by_key(|person| person.name);
        people
    }

    pub(super) fn has_role(&self, role: Role, labels: &Labels) -> bool {
        self.images.iter().any(|&image| labels.as_slice()[image].role() == Some(role))
    }

    pub(super) fn is_named(&self, labels: &Labels) -> bool {
        self.images.iter().any(|&image| labels.as_slice()[image].known_person().is_some())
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

/// The split that the roles `train` and `test` give.
pub(super) fn by_roles(people: &[Person<'_>], labels: &Labels) -> Vec<Duty> {
    let duty = |one: &Person<'_>| Duty {
        trains: one.has_role(Role::Train, labels),
        tests: one.has_role(Role::Test, labels),
    };
    people.iter().map(duty).collect()
}

/// Fails if somebody with no name might be tested. `has_split` says that the roles are followed.
pub(super) fn check_names(people: &[Person<'_>], labels: &Labels, has_split: bool) -> Result<()> {
    if !labels.is_empty() && !people.iter().any(|person| person.is_named(labels)) {
        return Err(Error::input(
            "the data names no people, so there is nothing to score against; name the person of \
             some tracks, or train on it as it is",
        ));
    }
    let is_tested = |person: &Person<'_>| {
        let roles = [Role::Query, Role::Gallery, Role::Test];
        !has_split || roles.into_iter().any(|role| person.has_role(role, labels))
    };
    match people.iter().find(|person| !person.is_named(labels) && is_tested(person)) {
        None => Ok(()),
        Some(person) => Err(Error::input(format!(
            "image {} (counting from 0) names no person, so it cannot be tested; name it, or give \
             the data a `split` in which it is `train`",
            person.images[0]
        ))),
    }
}

/// Fails if the roles have `person` both training and testing.
pub(super) fn check_roles(person: &Person<'_>, labels: &Labels) -> Result<()> {
    let has = |role| person.has_role(role, labels);
    if has(Role::Train) && [Role::Query, Role::Gallery, Role::Test].into_iter().any(has) {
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
