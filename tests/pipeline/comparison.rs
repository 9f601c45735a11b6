use std::sync::{Arc, Mutex};

use reid::eval::{Hubness, Plan, Protocol};
use reid::metric::Euclidean;
use reid::{
    Comparison, Component, Context, EntryKind, Matrix, Metric, MetricLearner, Pipeline, Preset,
    Result, TrainingSet,
};

use crate::people;

#[test]
fn learning_clearly_beats_the_euclidean_distance_on_generated_people() {
    let dataset = people(200);
    let scores = Comparison::new(&dataset).with_trials(2).run(&[Pipeline::preset(Preset::Thesis)]);
    let scores = scores.unwrap();
    let [learned, baseline] = scores.entries() else { panic!("{scores}") };
    let [learned, baseline] = [learned, baseline].map(|entry| entry.evaluation().cmc()[0]);
    assert!(baseline + 0.1 < learned && learned < 0.95, "{scores}");
}

#[test]
fn a_reranked_result_comes_first_and_is_labeled() {
    let dataset = people(30);
    let comparison = Comparison::new(&dataset).with_trials(1).with_reranker(Hubness::new());
    let scores = comparison.run(&[Pipeline::preset(Preset::Thesis)]).unwrap();
    let rows = scores.entries().iter().map(|entry| (entry.name(), entry.kind(), entry.remark()));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            ("thesis + hubness", EntryKind::Method, Some("uses the other queries")),
            ("thesis", EntryKind::Baseline, Some("baseline")),
            ("euclidean", EntryKind::Baseline, Some("baseline")),
        ]
    );
}

/// Records the first number of every row that it is asked to fit.
#[derive(Debug)]
struct Spy(Arc<Mutex<Vec<Vec<usize>>>>);

impl Component for Spy {}

impl MetricLearner for Spy {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let seen = data.samples().rows().iter().map(|row| row[0] as usize).collect();
        self.0.lock().unwrap().push(seen);
        Euclidean::new().fit(data, cx)
    }
}

#[test]
fn no_test_person_reaches_fit() {
    let dataset = people(20);
    let labels = dataset.labels();
    let person_numbers = Matrix::from_fn(labels.len(), 1, |image, _| labels.people()[image] as f32);
    let fits = Arc::new(Mutex::new(Vec::new()));
    let spy = Pipeline::for_embeddings(Spy(fits.clone()));
    Comparison::of_embeddings(&person_numbers, labels).unwrap().run(&[spy]).unwrap();

    let trials = Plan::new(Protocol::Directed).trials(labels, &Context::new()).unwrap();
    let fits = fits.lock().unwrap();
    assert_eq!(fits.len(), trials.len());
    for (seen, trial) in fits.iter().zip(&trials) {
        assert_eq!(seen.len(), 20);
        let tested = trial.queries().indices().iter().chain(trial.gallery().indices());
        assert!(tested.into_iter().all(|&image| !seen.contains(&labels.people()[image])));
    }
}
