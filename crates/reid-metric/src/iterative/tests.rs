//! What holds for every iterative learner.

use std::sync::{Arc, Mutex};

use reid_core::{
    CancelToken, Context, ErrorKind, Event, FitReport, Options, Registry, Samples, TrainingSet,
};

use super::testing::People;
use crate::suite;
use crate::suite::crowd::Crowd;

fn registry() -> Registry {
    let mut registry = Registry::new();
    super::register(&mut registry);
    registry
}

fn reports(name: &str, options: &Options) -> Vec<FitReport> {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = reports.clone();
    let cx = Context::new().with_observer(move |event| {
        if let Event::Fitted(report) = *event {
            log.lock().unwrap().push(report.clone());
        }
    });
    let learner = registry().learner(name, options).unwrap();
    learner.fit(&Crowd::noisy(30, 1).training_set().unwrap(), &cx).unwrap();
    reports.lock().unwrap().clone()
}

#[test]
fn each_passes_the_suite() {
    let registry = registry();
    let check = |name| suite::check(&*registry.learner(name, &Options::new()).unwrap()).err();
    let failures: Vec<_> =
        registry.learner_names().filter_map(check).map(|e| e.to_string()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_beats_the_euclidean_distance_on_new_people() {
    let crowd = |count, seed| Crowd::new(count, 12, |column| [0.15, 0.15, 2.0][column % 3], seed);
    let (registry, train, test) = (registry(), crowd(100, 1), crowd(100, 2));
    let plain = test.rank_one(&*train.fit(&crate::Euclidean::new()).unwrap()).unwrap();
    for name in registry.learner_names() {
        let metric = train.fit(&*registry.learner(name, &Options::new()).unwrap()).unwrap();
        let rate = test.rank_one(&*metric).unwrap();
        assert!(rate > plain + 0.4, "{name} reaches {rate}, against {plain}");
    }
}

#[test]
fn each_reports_how_it_ended() {
    for name in registry().learner_names() {
        let reports = reports(name, &Options::new());
        let stages: Vec<&str> = reports.iter().map(FitReport::learner).collect();
        assert_eq!(stages, if name == "cml" { vec!["mcml", "mlr"] } else { vec![name] });
        assert!(reports.iter().all(|end| end.iterations() > 0 && end.objective().is_finite()));
    }
}

#[test]
fn more_steps_never_raise_the_objective() {
    let descents = ["ldml", "lmnn", "lmnn-r", "mcml", "pcca"].map(|name| (name, "iterations"));
    for (name, limit) in descents.into_iter().chain([("mlr", "rounds"), ("prdc", "columns")]) {
        let after = |steps| reports(name, &Options::new().with(limit, steps))[0].objective();
        let values: Vec<f64> = (1..=12).map(after).collect();
        assert!(values.is_sorted_by(|a, b| a >= b) && values[11] < values[0], "{name}: {values:?}");
    }
}

#[test]
fn each_stops_when_cancelled_midway() {
    let (registry, people) = (registry(), People::new(10, 3, 6));
    for name in registry.learner_names() {
        let token = CancelToken::new();
        let cx = Context::new().with_cancel_token(token.clone()).with_observer(move |event| {
            if matches!(event, Event::Progress { done: 1, .. }) {
                token.cancel();
            }
        });
        let outcome = registry.learner(name, &Options::new()).unwrap().fit(&people.data(), &cx);
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled, "{name}");
    }
}

#[test]
fn each_parameter_refuses_zero_by_name() {
    let (registry, people) = (registry(), People::new(4, 2, 3));
    for name in registry.learner_names() {
        for parameter in registry.learner_parameters(name).unwrap() {
            let learner = registry.learner(name, &Options::new().with(&parameter, 0)).unwrap();
            let error = learner.fit(&people.data(), &Context::new()).unwrap_err();
            assert!(error.to_string().contains(&format!("`{parameter}`")), "{name}: {error}");
        }
    }
}

#[test]
fn bare_pairs_train_the_pairwise_learners_and_the_others_ask_for_labels() {
    let (registry, people) = (registry(), People::new(3, 2, 3));
    let (same, different) = ([(0, 1), (2, 3), (4, 5)], [(0, 2), (3, 4), (1, 5)]);
    let data = TrainingSet::from_pairs(Samples::new(&people.rows), &same, &different).unwrap();
    for name in registry.learner_names() {
        let outcome = registry.learner(name, &Options::new()).unwrap().fit(&data, &Context::new());
        assert_eq!(outcome.is_ok(), ["itml", "ldml", "pcca", "prdc"].contains(&name), "{name}");
        assert!(outcome.err().is_none_or(|error| error.to_string().contains("person label")));
    }
}
