//! Match or unknown.

use std::env;
use std::path::Path;

use reid::eval::{Plan, Protocol};
use reid::metric::Euclidean;
use reid::{
    Context, Dataset, ErrorKind, Filter, Gallery, Identity, Image, Item, Label, Labels, Matrix,
    Model, Pipeline, Preset, Query,
};

use crate::support::{Dice, Place, euclidean, fixture};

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
    for (size, is_named) in
        [10, 100, 3000].into_iter().flat_map(|size| [(size, false), (size, true)])
    {
        let gallery = Gallery::in_memory(model.clone()).unwrap();
        let item = |key: usize| match is_named {
            true => Item::new(key.to_string()).with_person(key.to_string()),
            false => Item::new(key.to_string()),
        };
        gallery.add_all((0..size).map(item).zip(strangers(size, 3).iter())).unwrap();
        let measured = matched_share(&gallery, queries.iter().map(Query::new).collect(), 0.1);
        assert!((0.05..0.2).contains(&measured), "{measured} among {size}, named: {is_named}");
    }
}

#[test]
fn the_rate_holds_for_small_galleries_of_many_views() {
    let model = euclidean(DIM).calibrated([strangers(600, 1).iter()]).unwrap();
    for size in [1, 2, 3, 5, 12] {
        let measured = (0..40).map(|seed| {
            let (gallery, people) =
                (Gallery::in_memory(model.clone()).unwrap(), strangers(size, 10 + seed));
            let view = |view: usize| {
                let item = Item::new(view.to_string()).with_person((view % size).to_string());
                (item, people.row(view % size))
            };
            gallery.add_all((0..if size == 1 { 1 } else { 6 * size }).map(view)).unwrap();
            matched_share(&gallery, strangers(50, 100 + seed).iter().map(Query::new).collect(), 0.1)
        });
        let measured = measured.sum::<f64>() / 40.0;
        assert!((0.05..0.2).contains(&measured), "{measured} among {size}");
    }
}

#[test]
fn the_rate_holds_for_frames_and_for_tracks_in_any_light() {
    let frames = |people: usize, seed, light: f32| {
        let (looks, poses) = (strangers(people, seed), strangers(3 * people, 50 + seed));
        Matrix::from_fn(3 * people, DIM, |row, at| {
            light * (looks.row(row / 3)[at] + poses.row(row)[at])
        })
    };
    let label = |row: usize| Label::new((row / 3).to_string()).with_camera("door");
    let pipeline = Pipeline::for_embeddings(Euclidean::new()).with_calibration_share(0.5);
    let model =
        pipeline.train_embeddings(&frames(600, 1, 1.0), &(0..1800).map(label).collect()).unwrap();
    for light in [1.0, 0.25] {
        let (gallery, queries) =
            (Gallery::in_memory(model.clone()).unwrap(), frames(1000, 3, light));
        let people = frames(100, 2, light);
        gallery
            .add_all((0..).map(|key: usize| key.to_string()).zip(people.iter().step_by(3)))
            .unwrap();
        for length in [1, 3] {
            let track = |person: usize| Query::track(queries.iter().skip(3 * person).take(length));
            let measured = matched_share(&gallery, (0..1000).map(track).collect(), 0.1);
            assert!((0.05..0.2).contains(&measured), "{measured} for {length} frames at {light}");
        }
    }
}

/// Another view of each of `people`, `noise` times as far from the first as a stranger's deviation.
fn seen_again(people: &Matrix, noise: f32, seed: u64) -> Matrix {
    let poses = strangers(people.nrows(), seed);
    Matrix::from_fn(people.nrows(), DIM, |row, at| {
        people.row(row)[at] + noise * (poses.row(row)[at] - 1998.0)
    })
}

fn named(model: &Model, people: &Matrix) -> Gallery {
    let gallery = Gallery::in_memory(model.clone()).unwrap();
    let item = |person: usize| Item::new(person.to_string()).with_person(person.to_string());
    gallery.add_all((0..).map(item).zip(people.iter())).unwrap();
    gallery
}

fn asked_together(gallery: &Gallery, queries: &[&[f32]], rate: f64) -> Vec<Option<usize>> {
    let answers = gallery.identify_all(queries.iter().copied(), rate, &Filter::new()).unwrap();
    answers.iter().map(|own| own.person()?.parse().ok()).collect()
}

#[test]
fn different_people_are_found_more_often_together_and_repeated_ones_no_less() {
    let people = strangers(300, 2);
    let model = euclidean(DIM).calibrated([strangers(200, 1).iter()]).unwrap();
    let gallery = named(&model, &seen_again(&people, 1.0, 3));
    let seen = Vec::from_iter((4..9).map(|seed| seen_again(&people, 1.0, seed)));
    let queries = Vec::from_iter(seen.iter().flat_map(Matrix::iter));
    let alone =
        Vec::from_iter(queries.iter().flat_map(|&own| asked_together(&gallery, &[own], 0.1)));
    let right = |answers: &[Option<usize>]| {
        answers.iter().enumerate().filter(|&(at, &own)| own == Some(at % 300)).count()
    };

    let together = asked_together(&gallery, &queries[..300], 0.1);
    assert!(
        right(&together) >= right(&alone[..300]) + 15,
        "{} {}",
        right(&together),
        right(&alone[..300])
    );
    assert!(right(&asked_together(&gallery, &queries, 0.1)) >= right(&alone));
    let backwards = Vec::from_iter(queries[..300].iter().rev().copied());
    assert!(asked_together(&gallery, &backwards, 0.1).iter().rev().eq(&together));
}

#[test]
fn the_rate_holds_for_strangers_among_the_queries_of_known_people() {
    let model = euclidean(DIM).calibrated([strangers(300, 1).iter()]).unwrap();
    for (known, rate) in [(0, 0.1), (50, 0.1), (90, 0.1), (50, 0.01), (90, 0.01)] {
        let matched = (0..20).map(|seed| {
            let (people, unknown) = (strangers(100, 10 + seed), strangers(100, 50 + seed));
            let seen = seen_again(&people, 0.2, 90 + seed);
            let queries = Vec::from_iter(unknown.iter().chain(seen.iter().take(known)));
            asked_together(&named(&model, &people), &queries, rate)[..100].iter().flatten().count()
        });
        let measured = matched.sum::<usize>() as f64 / 2000.0;
        assert!(measured < 2.0 * rate, "{measured} for {rate} beside {known}");
    }
}

#[test]
fn a_calibration_on_few_people_holds_its_rate_in_a_large_dim_gallery() {
    let dim = |rows: Matrix| Matrix::from_fn(rows.nrows(), DIM, |row, at| rows.row(row)[at] / 4.0);
    let (people, queries) = (dim(strangers(200, 2)), dim(strangers(100, 3)));
    let measured = (10..40).map(|seed| {
        let model = euclidean(DIM).calibrated([strangers(15, seed).iter()]).unwrap();
        matched_share(&named(&model, &people), queries.iter().map(Query::new).collect(), 0.1)
    });
    let measured = measured.sum::<f64>() / 30.0;
    assert!((0.02..0.2).contains(&measured), "{measured}");
}

#[test]
fn a_second_unnamed_view_of_a_person_does_not_hide_them() {
    let model = euclidean(DIM).calibrated([strangers(200, 1).iter()]).unwrap();
    let (people, noise) = (strangers(50, 2), strangers(50, 3));
    let seen =
        Matrix::from_fn(50, DIM, |row, at| people.row(row)[at] + noise.row(row)[at] - 1998.0);
    let matched = |views: usize| {
        let gallery = Gallery::in_memory(model.clone()).unwrap();
        gallery
            .add_all((0..50 * views).map(|key| (key.to_string(), people.row(key % 50))))
            .unwrap();
        matched_share(&gallery, seen.iter().map(Query::new).collect(), 0.1)
    };
    let [once, twice] = [1, 2].map(matched);
    assert!(once > 0.5 && twice >= once - 0.05, "{once} and {twice}");
}

#[test]
fn a_calibration_of_release_0_1_keeps_its_fixed_threshold() {
    let place = Place::file();
    std::fs::copy(fixture("gallery.reid"), place.location()).unwrap();
    let model = Gallery::open(place.location()).unwrap().model().clone();
    let calibration = model.calibration().unwrap().clone();
    assert!(!calibration.is_relative());

    let (mut gallery, mut dice) = (Gallery::in_memory(model.clone()).unwrap(), Dice::new(1));
    let crops = Vec::from_iter((0..31).map(|_| dice.crop()));
    gallery.add_all((0..30).map(|key| key.to_string()).zip(&crops)).unwrap();
    let threshold =
        |gallery: &Gallery, at: usize| gallery.identify(&crops[at], 0.1).unwrap().threshold();
    assert_eq!(
        [0, 30].map(|at| threshold(&gallery, at)),
        [calibration.threshold(0.1, 30, 0).unwrap(); 2]
    );
    gallery.set_model(model.calibrated([&crops]).unwrap()).unwrap();
    assert_ne!(threshold(&gallery, 0), threshold(&gallery, 30));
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
    let mut lights = vec![[AS_IT_IS; 2]];
    lights.extend([GRAY, DIM_LIGHT].into_iter().flat_map(|light| [[light, AS_IT_IS], [light; 2]]));
    let identified = check_rates("VIPeR", &[0.01, 0.1], &lights);
    assert!(identified >= 0.35, "{identified}");
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn false_matches_on_prid_are_as_asked() {
    let identified = check_rates("prid_2011", &[0.1], &[[AS_IT_IS; 2]]);
    assert!(identified >= 0.21, "{identified}");
}

/// A name, and what becomes of a pixel.
type Light = (&'static str, fn([u8; 3]) -> [u8; 3]);

const AS_IT_IS: Light = ("as it is", |pixel| pixel);
const DIM_LIGHT: Light = ("dim", |pixel| pixel.map(|level| level / 4));
const GRAY: Light = ("gray", |pixel| {
    let [red, green, blue] = pixel.map(f32::from);
    [(0.299 * red + 0.587 * green + 0.114 * blue).round() as u8; 3]
});

/// Pools trials in which half of the queries' people are absent from the gallery, under each pair of
/// `lights` for the queries and the gallery. Gives the share identified under the first, at the last rate.
fn check_rates(folder: &str, rates: &[f64], lights: &[[Light; 2]]) -> f64 {
    let dataset = Dataset::open(Path::new(&env::var("REID_DATA").unwrap()).join(folder)).unwrap();
    let (labels, cx) = (dataset.labels(), Context::new());
    let plan = Plan::new(Protocol::default_for(labels)).with_trials(10).with_absent_share(0.5);
    let label = |index: usize| &labels.as_slice()[index];
    let crops = |indices: &[usize], (_, change): Light| {
        let changed = |crop: Image| {
            let rgb = crop.rgb().as_chunks().0.iter().flat_map(|&pixel| change(pixel));
            Image::new(rgb.collect(), crop.width(), crop.height()).unwrap()
        };
        Vec::from_iter(dataset.load(indices, &cx).unwrap().into_iter().map(changed))
    };

    let mut tallies = vec![vec![Tally::default(); rates.len()]; lights.len()];
    let (mut alone, last_rate) = (Tally::default(), rates[rates.len() - 1]);
    for trial in plan.trials(labels, &cx).unwrap() {
        let model =
            Pipeline::preset(Preset::Fast).train(&dataset.select(trial.train().indices())).unwrap();
        let (asked, enrolled) = (trial.queries().indices(), trial.gallery().indices());
        for (place, (&[of_queries, of_gallery], tallies)) in
            lights.iter().zip(&mut tallies).enumerate()
        {
            let gallery = Gallery::in_memory(model.clone()).unwrap();
            let items = enrolled.iter().map(|&index| {
                let item = Item::new(dataset.key(index)).with_person(label(index).person());
                item.with_camera(label(index).camera().unwrap())
            });
            gallery.add_all(items.zip(&crops(enrolled, of_gallery))).unwrap();
            let crops = crops(asked, of_queries);
            let queries = asked
                .iter()
                .zip(&crops)
                .map(|(&index, crop)| Query::new(crop).with_camera(label(index).camera().unwrap()));
            let count = |tally: &mut Tally, answers: Vec<Identity>| {
                for (&index, answer) in asked.iter().zip(answers) {
                    let person = label(index).person();
                    let is_present = enrolled.iter().any(|&own| label(own).person() == person);
                    tally.count(is_present, person, answer.person());
                }
            };
            for (tally, &rate) in tallies.iter_mut().zip(rates) {
                count(tally, gallery.identify_all(queries.clone(), rate, &Filter::new()).unwrap());
            }
            if place == 0 {
                count(
                    &mut alone,
                    queries.map(|own| gallery.identify(own, last_rate).unwrap()).collect(),
                );
            }
        }
    }
    let (measured, identified) = (alone.matched / alone.absent, alone.right / alone.present);
    let line =
        format!("{folder}, each alone: false matches {measured:.4}, identified {identified:.4}");
    println!("{line}");
    let mut misses =
        Vec::from_iter((measured > 2.0 * last_rate || measured < last_rate / 2.0).then_some(line));
    for (place, ([(queries, _), (gallery, _)], tallies)) in lights.iter().zip(&tallies).enumerate()
    {
        for (tally, asked) in tallies.iter().zip(rates) {
            let (measured, identified) =
                (tally.matched / tally.absent, tally.right / tally.present);
            let line = format!(
                "{folder}, queries {queries}, gallery {gallery}: asked {asked}, false matches \
                 {measured:.4}, identified {identified:.4}"
            );
            println!("{line}");
            let is_shy = place == 0 && (measured < asked / 2.0 || identified <= measured);
            misses.extend((measured > 2.0 * asked || is_shy).then_some(line));
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
    tallies[0].last().map_or(0.0, |tally| tally.right / tally.present)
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
