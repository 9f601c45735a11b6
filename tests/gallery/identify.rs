//! Match or unknown.

use std::env;
use std::path::Path;

use reid::eval::{Plan, Protocol};
use reid::metric::Euclidean;
use reid::{
    Context, Dataset, ErrorKind, Filter, Gallery, Item, Label, Labels, Matrix, Pipeline, Preset,
    Query,
};

use crate::support::{Dice, Place, euclidean};

const DIM: usize = 48;

fn strangers(count: usize, seed: u64) -> Matrix {
    let mut dice = Dice::new(seed);
    Matrix::from_fn(count, DIM, |_, _| (0..4).map(|_| dice.below(1000) as f32).sum())
}

fn matched_share(gallery: &Gallery, queries: Vec<Query<'_>>, rate: f64) -> f64 {
    let answers = gallery.identify_all(queries, rate, &Filter::new()).unwrap();
    answers.iter().filter(|answer| answer.hit().is_some()).count() as f64 / answers.len() as f64
}

#[test]
fn the_rate_holds_as_the_gallery_grows() {
    let (sample, queries) = (strangers(600, 1), strangers(2000, 2));
    let model = euclidean(DIM).calibrated([sample.iter()]).unwrap();
    for size in [10, 100, 3000] {
        let gallery = Gallery::in_memory(model.clone()).unwrap();
        gallery
            .add_all((0..size).map(|key| key.to_string()).zip(strangers(size, 3).iter()))
            .unwrap();
        let measured = matched_share(&gallery, queries.iter().map(Query::new).collect(), 0.1);
        assert!((0.05..0.2).contains(&measured), "{measured} among {size}");
    }
}

#[test]
fn items_of_the_querys_own_camera_tighten_the_threshold() {
    let mut people = strangers(600, 1);
    (0..300).for_each(|person| people.row_mut(person)[0] += 8000.0);
    let label = |row: usize| Label::new(row.to_string()).with_camera(["far", "near"][row / 300]);
    let pipeline = Pipeline::for_embeddings(Euclidean::new()).with_calibration_share(0.5);
    let model =
        pipeline.train_embeddings(&people, &Labels::from_iter((0..600).map(label))).unwrap();

    let gallery = Gallery::in_memory(model).unwrap();
    let item = |key: usize| Item::new(key.to_string()).with_camera("near");
    gallery.add_all((0..).map(item).zip(strangers(100, 2).iter())).unwrap();
    let item = |key: usize| Item::new(format!("far {key}")).with_camera("far");
    gallery.add_all((0..100).map(item).zip(people.iter())).unwrap();
    let queries = strangers(1000, 3);
    let queries = queries.iter().map(|query| Query::new(query).with_camera("near"));
    let measured = matched_share(&gallery, queries.collect(), 0.1);
    assert!((0.05..0.2).contains(&measured), "{measured}");
}

#[test]
fn a_gallery_can_be_calibrated_after_it_is_filled() {
    let (place, people) = (Place::file(), strangers(60, 1));
    let mut gallery = place.create(euclidean(DIM));
    gallery.add(Item::new("door/1").with_person("Ann"), people.row(0)).unwrap();
    assert_eq!(gallery.identify(people.row(0), 0.01).unwrap_err().kind(), ErrorKind::Unsupported);
    assert!(euclidean(DIM).calibrated([people.iter().take(5)]).is_err());

    let frames = (0..10).map(|frame| people.iter().skip(6 * frame).take(6));
    gallery.set_model(gallery.model().clone().calibrated(frames).unwrap()).unwrap();
    let reopened = Gallery::open(place.location()).unwrap();
    assert_eq!(reopened.model().calibration(), gallery.model().calibration());
    assert_eq!(reopened.identify(people.row(0), 0.01).unwrap().person(), Some("Ann"));
    assert_eq!(reopened.identify(people.row(1), 0.01).unwrap().person(), None);
    for rate in [0.0, 1.0, f64::NAN] {
        assert!(reopened.identify(people.row(0), rate).is_err());
    }
    reopened.remove("door/1").unwrap();
    assert_eq!(reopened.identify(people.row(0), 0.01).unwrap().nearest(), None);
}

#[test]
fn training_calibrates_only_with_people_to_spare() {
    let is_calibrated = |people: usize, share| {
        let labels = Labels::from_iter((0..people).map(|row| Label::new(row.to_string())));
        let pipeline = Pipeline::for_embeddings(Euclidean::new()).with_calibration_share(share);
        let model = pipeline.train_embeddings(&strangers(people, 1), &labels);
        model.map(|model| model.calibration().is_some()).ok()
    };
    assert_eq!(is_calibrated(60, 0.2), Some(true));
    assert_eq!(is_calibrated(59, 0.2), Some(false));
    assert_eq!(is_calibrated(60, 0.0), Some(false));
    assert_eq!(is_calibrated(60, 1.0), None);
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn false_matches_on_viper_are_as_asked() {
    check_rates("VIPeR", &[0.01, 0.1]);
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn false_matches_on_prid_are_as_asked() {
    check_rates("prid_2011", &[0.1]);
}

/// Pools trials in which half of the queries' people are absent from the gallery.
fn check_rates(folder: &str, rates: &[f64]) {
    let dataset = Dataset::open(Path::new(&env::var("REID_DATA").unwrap()).join(folder)).unwrap();
    let (labels, cx) = (dataset.labels(), Context::new());
    let crops = dataset.load(&Vec::from_iter(0..dataset.len()), &cx).unwrap();
    let crops = Vec::from_iter(crops.iter().map(|crop| crop.view()));
    let plan = Plan::new(Protocol::default_for(labels)).with_trials(10).with_absent_share(0.5);
    let label = |index: usize| &labels.as_slice()[index];

    let mut tallies = vec![Tally::default(); rates.len()];
    for trial in plan.trials(labels, &cx).unwrap() {
        let training = dataset.select(trial.train().indices());
        let model = Pipeline::preset(Preset::Fast).train(&training).unwrap();
        let gallery = Gallery::in_memory(model).unwrap();
        let enrolled = trial.gallery().indices().iter().map(|&index| {
            let item = Item::new(dataset.key(index)).with_person(label(index).person());
            (item.with_camera(label(index).camera().unwrap()), crops[index])
        });
        gallery.add_all(enrolled).unwrap();
        for &index in trial.queries().indices() {
            let (person, camera) = (label(index).person(), label(index).camera().unwrap());
            let is_present = gallery.count(&Filter::new().with_person(person)).unwrap() > 0;
            for (tally, &rate) in tallies.iter_mut().zip(rates) {
                let query = Query::new(crops[index]).with_camera(camera);
                tally.count(is_present, person, gallery.identify(query, rate).unwrap().person());
            }
        }
    }
    for (tally, asked) in tallies.iter().zip(rates) {
        let (measured, identified) = (tally.matched / tally.absent, tally.right / tally.present);
        println!(
            "{folder}: asked {asked}, false matches {measured:.4}, identified {identified:.4}"
        );
        assert!((asked / 2.0..=asked * 2.0).contains(&measured), "{measured} for {asked}");
        assert!(identified > measured, "{identified}");
    }
}

#[derive(Clone, Default)]
struct Tally {
    present: f64,
    right: f64,
    absent: f64,
    matched: f64,
}

impl Tally {
    fn count(&mut self, is_present: bool, person: &str, answer: Option<&str>) {
        if is_present {
            self.present += 1.0;
            self.right += f64::from(answer == Some(person));
        } else {
            self.absent += 1.0;
            self.matched += f64::from(answer.is_some());
        }
    }
}
