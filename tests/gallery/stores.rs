//! The one suite that every store passes.

use std::thread;
use std::time::{Duration, SystemTime};

use reid::data::Scene;
use reid::features::Dense;
use reid::metric::Euclidean;
use reid::{Batch, ErrorKind, Filter, Item, Model, Pipeline, Query, Rows};

use crate::naive;
use crate::support::{Dice, Place, euclidean, keys, manhattan, second};

macro_rules! on_every_store {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use super::Place;

            #[test]
            fn in_memory() {
                super::$test(&Place::Memory);
            }

            #[test]
            fn in_sqlite() {
                super::$test(&Place::file());
            }

            #[test]
            #[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
            fn in_postgres() {
                super::$test(&Place::server());
            }
        }
    )*};
}

on_every_store!(
    euclidean_codes_answer_like_a_list,
    opaque_codes_answer_like_a_list,
    a_failed_write_changes_nothing,
    codes_of_another_model_are_refused,
    a_search_never_sees_half_a_write,
    a_motionless_person_stays_within_the_cap,
    old_items_expire,
    crops_are_kept_only_on_request,
);

fn euclidean_codes_answer_like_a_list(place: &Place) {
    naive::compare(place, euclidean(naive::DIM), |difference| difference * difference, 300);
}

fn opaque_codes_answer_like_a_list(place: &Place) {
    naive::compare(place, manhattan(naive::DIM), f32::abs, 150);
}

fn a_failed_write_changes_nothing(place: &Place) {
    let gallery = place.create(euclidean(2));
    gallery.add("first", &[0.0, 0.0]).unwrap();
    let long_key = "x".repeat(3000);
    for (key, embedding, cause) in [
        ("bad", &[f32::NAN, 0.0][..], "NaN"),
        ("bad", &[0.0], "1 numbers, not 2"),
        ("", &[0.0, 0.0], "empty"),
        (&long_key, &[0.0, 0.0], "over the limit"),
    ] {
        let batch = Batch::new().remove("first").add("second", &[1.0, 1.0]).add(key, embedding);
        let error = gallery.write(batch).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(keys(&gallery), ["first"]);
    }
    assert!(gallery.search(&[f32::INFINITY, 0.0], 1).is_err());
    assert!(gallery.search(Query::track([&[0.0; 2]; 0]), 1).is_err());
    assert_eq!(gallery.search(&[0.0, 0.0], usize::MAX).unwrap().len(), 1);
}

fn codes_of_another_model_are_refused(place: &Place) {
    let mut gallery = place.create(euclidean(2));
    let other = Model::for_embeddings("another network", 2).unwrap();
    let code = Rows::single(&[1.0, 2.0]);
    let refusal = gallery.add_codes(other.fingerprint(), ["theirs"], code).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::ModelMismatch);
    assert_eq!(gallery.set_model(other).unwrap_err().kind(), ErrorKind::ModelMismatch);
    gallery.add_codes(euclidean(2).fingerprint(), ["ours"], code).unwrap();
    assert_eq!(keys(&gallery), ["ours"]);
}

fn a_search_never_sees_half_a_write(place: &Place) {
    let gallery = place.create(euclidean(1));
    let write = |round: u8| {
        let code = [f32::from(round)];
        gallery.add_all((0..20).map(|key| (key.to_string(), &code))).unwrap();
    };
    write(0);
    thread::scope(|scope| {
        let writer = scope.spawn(|| (1..=60).for_each(write));
        let mut latest = 0.0;
        while !writer.is_finished() {
            let hits = gallery.search(&[0.0], 100).unwrap();
            assert_eq!((hits.len(), hits[0].distance()), (20, hits[19].distance()));
            assert!(hits[0].distance() >= latest);
            latest = hits[0].distance();
            thread::yield_now();
        }
    });
    assert_eq!(gallery.search(&[0.0], 1).unwrap()[0].distance(), 3600.0);
}

fn a_motionless_person_stays_within_the_cap(place: &Place) {
    let gallery = place.create(euclidean(4)).with_cap(5);
    let mut dice = Dice::new(1);
    for moment in 0..200 {
        let turns_round = moment == 30;
        let code = if turns_round { vec![50.0; 4] } else { dice.code(4, 2) };
        let item = Item::new(moment.to_string()).with_person("guard").with_time(second(moment));
        gallery.add(item, &code).unwrap();
        assert_eq!(gallery.len().unwrap(), (moment + 1).min(5));
    }
    assert!(["30", "199"].iter().all(|key| gallery.get(key).unwrap().is_some()));
}

fn old_items_expire(place: &Place) {
    let gallery = place.create(euclidean(1)).with_max_age(Duration::from_secs(600));
    for moment in [0, 300, 600, 900] {
        gallery.add(Item::new(moment.to_string()).with_time(second(moment)), &[0.0]).unwrap();
    }
    assert_eq!(keys(&gallery), ["300", "600", "900"]);
    gallery.add("now", &[0.0]).unwrap();
    let next_week = SystemTime::now() + Duration::from_secs(7 * 86_400);
    gallery.add(Item::new("wrong clock").with_time(next_week), &[0.0]).unwrap();
    assert_eq!(keys(&gallery), ["now", "wrong clock"]);
    assert_eq!(gallery.count(&Filter::new().since(second(1000))).unwrap(), 2);
}

fn crops_are_kept_only_on_request(place: &Place) {
    let model = Pipeline::new(Dense::color(), Euclidean::new()).untrained().unwrap();
    let crop = Scene::new().with_masks(true).draw(0, 0, 0).unwrap();
    let gallery = place.create(model);
    gallery.add("code", &crop).unwrap();
    gallery.clone().with_crops(true).add("pixels", &crop).unwrap();
    let kept = |key| place.reopen(&gallery).get(key).unwrap().unwrap().into_crop();
    assert_eq!((kept("code"), kept("pixels")), (None, Some(crop.clone())));
    assert_eq!(gallery.add("pixels", &crop).unwrap().replaced(), 1);
    assert_eq!(kept("pixels"), None);
}
