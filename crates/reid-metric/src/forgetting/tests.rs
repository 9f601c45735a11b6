use reid_core::{Metric, MetricLearner, TrainingSet};
use reid_linalg::{Rng, distance_matrix, squared_distance};

use super::*;
use crate::{BandedXqda, Chain, Eiml, Ensemble, NullSpace, Pca, QuerySpecificEiml, UnitLength};

const PEOPLE: usize = 20;
const DIM: usize = 64;

/// Two views of each person, in order.
fn views(seed: u64) -> Matrix {
    let (mut outfits, mut noise) = (Rng::new(0), Rng::new(seed));
    let outfits = Matrix::from_fn(PEOPLE, DIM, |_, _| outfits.normal() as f32);
    Matrix::from_fn(2 * PEOPLE, DIM, |row, at| {
        3.0 + outfits.row(row / 2)[at] + 0.3 * noise.normal() as f32
    })
}

fn fitted(learner: &dyn MetricLearner) -> Box<dyn Metric> {
    let (rows, people) = (views(1), Vec::from_iter((0..2 * PEOPLE).map(|row| row / 2)));
    learner.fit(&TrainingSet::new(Samples::new(&rows), &people).unwrap(), &Context::new()).unwrap()
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    crate::register(&mut registry);
    registry
}

fn codes(metric: &dyn Metric, rows: &Matrix) -> Matrix {
    metric.encode(&Samples::new(rows), Side::Gallery, &Context::new()).unwrap()
}

/// `state` without `person`, who is known by a view that `metric` has not learned.
fn without(state: &State, metric: &dyn Metric, person: usize) -> Option<State> {
    let codes = codes(metric, &views(2));
    without_people(state, Rows::single(codes.row(2 * person)), &registry()).unwrap()
}

fn part<'a>(state: &'a State, kind: &str) -> Option<&'a State> {
    let inner = || state.children().iter().find_map(|child| part(child, kind));
    Some(state).filter(|own| own.kind() == kind).or_else(inner)
}

/// The training rows that the null space within `state` holds.
fn held_rows(state: &State) -> Vec<usize> {
    let [anchors, mean] =
        ["anchors", "mean"].map(|name| part(state, NULL_SPACE).unwrap().tensor(name).unwrap());
    let rows = crate::rows::centered_rows(views(1), mean);
    let is_held =
        |&row: &usize| anchors.iter().any(|own| squared_distance(own, rows.row(row)) < 1e-3);
    (0..rows.nrows()).filter(is_held).collect()
}

fn all_rows_but(people: &[usize]) -> Vec<usize> {
    (0..2 * PEOPLE).filter(|row| !people.contains(&(row / 2))).collect()
}

#[test]
fn a_null_space_loses_a_persons_rows_wherever_it_stands() {
    let learners: [&dyn MetricLearner; 3] = [
        &NullSpace::new(),
        &Chain::new(NullSpace::new(), UnitLength::new()),
        &Ensemble::new().with_member(Pca::new(3), 1.0).with_member(NullSpace::new(), 9.0),
    ];
    for metric in learners.map(fitted) {
        let rest = without(&metric.to_state().unwrap(), &*metric, 7).unwrap();
        assert_eq!(held_rows(&rest), all_rows_but(&[7]));
        assert_eq!(without(&rest, &*metric, 7), None);
    }
}

#[test]
fn the_others_keep_their_codes_in_a_null_space() {
    let metric = fitted(&NullSpace::new());
    let state = without(&metric.to_state().unwrap(), &*metric, 7).unwrap();
    let sum = mean_length(&crate::rows::mean_row(state.tensor("anchors").unwrap().view()));
    assert!(sum < 1e-8, "the rows that stay add up to those that went");

    let rest = registry().load_metric(&state).unwrap();
    for (seed, share) in [(1, 1e-5), (2, 1e-2)] {
        let [old, new] = [&*metric, &*rest].map(|own| codes(own, &views(seed)));
        let apart = squared_distance(old.row(0), old.row(2));
        for row in all_rows_but(&[7]) {
            assert!(squared_distance(old.row(row), new.row(row)) < share * apart, "{seed} {row}");
        }
    }
}

fn mean_length(rows: &Matrix) -> f32 {
    rows.iter().map(|row| dot(row, row)).sum::<f32>() / rows.nrows() as f32
}

#[test]
fn copies_of_a_null_space_lose_each_others_people_until_nobody_is_left() {
    let metric = fitted(&NullSpace::new());
    let whole = metric.to_state().unwrap();
    let [one, other] = [3, 7].map(|person| without(&whole, &*metric, person).unwrap());
    assert_eq!(held_rows(&pruned_like(&one, &other).unwrap().unwrap()), all_rows_but(&[3, 7]));
    assert_eq!(pruned_like(&one, &whole).unwrap(), None);

    let empty =
        (0..PEOPLE).fold(whole, |rest, person| without(&rest, &*metric, person).unwrap_or(rest));
    assert!(held_rows(&empty).is_empty());
    let empty = registry().load_metric(&empty).unwrap();
    let refusal = empty.encode(&Samples::new(&views(2)), Side::Query, &Context::new()).unwrap_err();
    assert!(refusal.to_string().contains("erased"), "{refusal}");
}

#[test]
fn query_specific_eiml_becomes_plain_eiml() {
    let (metric, plain) = (fitted(&QuerySpecificEiml::new()), fitted(&Eiml::new()));
    let state = without(&metric.to_state().unwrap(), &*metric, 7).unwrap();
    assert_eq!(part(&state, PerQuery::KIND), None);
    assert_eq!(pruned_like(&metric.to_state().unwrap(), &state).unwrap().as_ref(), Some(&state));

    let rest = registry().load_metric(&state).unwrap();
    assert_eq!(codes(&*rest, &views(2)), codes(&*metric, &views(2)));
    let [found, expected] = [rest, plain].map(|metric| {
        let codes = codes(&*metric, &views(2));
        let codes = Samples::new(&codes);
        distance_matrix(&*metric, &codes.slice(0..1), &codes, &Context::new()).unwrap()
    });
    assert!(squared_distance(found.row(0), expected.row(0)) < 1e-4 * mean_length(&expected));
}

#[test]
fn a_cohort_is_found_before_a_later_step_and_keeps_its_usual_length_without_anybody() {
    let learner = || BandedXqda::new().with_cohort(true);
    let people = |state: &State| part(state, COHORT).unwrap().tensor("people").unwrap().clone();
    let scaled = fitted(&Chain::new(learner(), UnitLength::new()));
    let whole = scaled.to_state().unwrap();
    let others = Vec::from_iter((0..PEOPLE).filter(|&person| person != 7));
    assert_eq!(
        people(&without(&whole, &*scaled, 7).unwrap()),
        people(&whole).view().select(&others)
    );

    let metric = fitted(&learner());
    let empty = without_anybody(&metric.to_state().unwrap()).unwrap().unwrap();
    assert_eq!((mean_length(&people(&empty)), without_anybody(&empty).unwrap()), (0.0, None));
    let rest = registry().load_metric(&empty).unwrap();
    assert_eq!(rest.to_state().unwrap(), empty);
    let [old, new] = [&*metric, &*rest].map(|own| codes(own, &views(2)));
    assert!(mean_length(&new) > 1.1 && mean_length(&new) < mean_length(&old));
    assert!(squared_distance(directions(old).as_slice(), directions(new).as_slice()) < 1e-8);
}
