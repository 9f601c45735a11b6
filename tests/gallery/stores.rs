//! The one suite that every store passes.

use std::thread;
use std::time::{Duration, SystemTime};

use reid::data::Scene;
use reid::{Batch, CancelToken, Context, ErrorKind, Filter, Item, Model, Query, Rows, Search};

use crate::naive;
use crate::support::{Dice, Place, by_color, euclidean, keys, manhattan, second};

on_every_store!(
    euclidean_codes_answer_like_a_list,
    opaque_codes_answer_like_a_list,
    a_failed_write_changes_nothing,
    codes_of_another_model_are_refused,
    a_search_never_sees_half_a_write,
    a_motionless_person_stays_within_the_cap,
    old_items_expire,
    crops_are_kept_only_on_request,
    a_view_from_the_future_does_not_break_the_cap,
    a_stored_item_can_be_the_query,
    cancelled_work_changes_nothing,
    caps_and_merges_stay_right_under_races,
    writers_of_the_same_keys_leave_one_whole_batch,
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
    let crop = Scene::new().with_masks(true).draw(0, 0, 0).unwrap();
    let gallery = place.create(by_color());
    gallery.add("code", &crop).unwrap();
    gallery.clone().with_crops(true).add("pixels", &crop).unwrap();
    let kept = |key| place.reopen(&gallery).get(key).unwrap().unwrap().into_crop();
    assert_eq!((kept("code"), kept("pixels")), (None, Some(crop.clone())));
    assert_eq!(gallery.add("pixels", &crop).unwrap().replaced(), 1);
    assert_eq!(kept("pixels"), None);
}

fn a_view_from_the_future_does_not_break_the_cap(place: &Place) {
    let gallery = place.create(euclidean(1)).with_cap(2);
    let view = |key: &str, time| Item::new(key).with_person("guard").with_time(time);
    let next_year = SystemTime::now() + Duration::from_secs(365 * 86_400);
    gallery.add(view("wrong clock", next_year.into()), &[0.0]).unwrap();
    for moment in 1..6 {
        gallery.add(view(&moment.to_string(), second(moment)), &[moment as f32]).unwrap();
        assert!(gallery.get(&moment.to_string()).unwrap().is_some(), "view {moment} left at once");
        assert_eq!(gallery.len().unwrap(), 2);
    }
}

fn a_stored_item_can_be_the_query(place: &Place) {
    let gallery = place.create(euclidean(1));
    let far = Item::new("far").with_track("7").with_time(second(5));
    gallery.add_all([("query".into(), &[1.0]), ("near".into(), &[2.0]), (far, &[4.0])]).unwrap();
    let hits = gallery.search_key("query", Search::items(5)).unwrap();
    let found = Vec::from_iter(hits.iter().map(|h| (h.key(), h.distance(), h.track(), h.time())));
    assert_eq!(found, [("near", 1.0, None, None), ("far", 9.0, Some("7"), Some(second(5)))]);
    assert_eq!(gallery.search_key("nobody", 1).unwrap_err().kind(), ErrorKind::NotFound);
}

fn cancelled_work_changes_nothing(place: &Place) {
    let (gallery, token) = (place.create(euclidean(1)), CancelToken::new());
    let watched = gallery.clone().with_context(Context::new().with_cancel_token(token.clone()));
    watched.add("before", &[0.0]).unwrap();
    token.cancel();
    assert_eq!(watched.remove("before").unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(watched.search(&[0.0], 1).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(keys(&gallery), ["before"]);
}

fn caps_and_merges_stay_right_under_races(place: &Place) {
    let gallery = place.create(euclidean(2));
    let count = |person: &str| gallery.count(&Filter::new().with_person(person)).unwrap();
    thread::scope(|scope| {
        for writer in 0..4 {
            let (capped, count) = (place.reopen(&gallery).with_cap(3), &count);
            scope.spawn(move || {
                let mut dice = Dice::new(writer);
                for round in 0..12 {
                    let item = |person: &str| {
                        Item::new(format!("{person} {writer} {round}")).with_person(person)
                    };
                    capped.add(item("guard"), &dice.code(2, 100)).unwrap();
                    assert!(count("guard") <= 3);
                    capped.add(item("stranger"), &dice.code(2, 100)).unwrap();
                    if round % 4 == 3 {
                        capped.merge("stranger", "guard").unwrap();
                    }
                }
            });
        }
    });
    assert_eq!((count("guard"), count("stranger"), gallery.len().unwrap()), (3, 0, 3));
    assert!(gallery.check(&Context::new()).unwrap().is_empty());
}

fn writers_of_the_same_keys_leave_one_whole_batch(place: &Place) {
    let gallery = place.create(euclidean(1));
    for round in 0..3 {
        thread::scope(|scope| {
            for writer in [0.0, 1.0, 2.0] {
                let (gallery, code) = (place.reopen(&gallery), [writer]);
                scope.spawn(move || {
                    gallery.add_all((0..20).map(|key| (key.to_string(), &code))).unwrap()
                });
            }
        });
        let hits = gallery.search(&[0.0], 100).unwrap();
        assert_eq!((hits.len(), hits[0].distance()), (20, hits[19].distance()), "round {round}");
        assert_eq!(gallery.len().unwrap(), 20);
    }
}
