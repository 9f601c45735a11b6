//! Travel times in training, evaluation and search.

use std::collections::HashSet;

use reid::data::Scene;
use reid::report::Report;
use reid::{Comparison, Gallery, Hit, Item, Label, Query, Search, time_at};

use crate::visitors::{Visitors, learning, noise, site};
use crate::with_warnings;

#[test]
fn the_sites_travel_times_are_found_with_labels_and_without() {
    let (visitors, strangers) = (Visitors::of(site()), Visitors::strangers());
    for labels in [&visitors.truth, &visitors.tracks] {
        let model =
            learning().with_camera_means().train_embeddings(&visitors.rows, labels).unwrap();
        let routes = model.travel_times().unwrap().routes();
        for [from, to] in [[0, 1], [0, 2], [1, 2]] {
            let route =
                routes.iter().find(|own| own.cameras() == [from, to].map(Scene::camera_name));
            // Gaps go from the middle of one track to that of the next, and a track takes 12 s.
            let (gap, expected) =
                (route.unwrap().likeliest_gap().abs(), site().travel_seconds(from, to) + 12.0);
            assert!((gap - expected).abs() < 0.2 * expected, "{gap} for {expected}");
        }
        let [by_looks, with_time] = [false, true].map(|uses| strangers.rank_1(&model, uses));
        assert!(with_time > by_looks + (100.0 - by_looks) / 4.0, "{with_time} and {by_looks}");
    }
}

#[test]
fn shuffled_times_cost_at_most_a_point() {
    let shuffled = |own: &Label| Some(200.0 * f64::from(noise((own.camera(), own.track()))));
    let model = Visitors::of(site()).with_times(shuffled).teach(learning());
    let strangers = Visitors::strangers().with_times(shuffled);
    assert!(strangers.rank_1(&model, true) >= strangers.rank_1(&model, false) - 1.0);
}

#[test]
fn a_clock_that_is_ten_minutes_off_changes_nothing() {
    let late = |own: &Label| {
        Some(own.time()? + if own.camera()? == Scene::camera_name(1) { 600.0 } else { 0.0 })
    };
    let right = Visitors::of(site()).teach(learning());
    let off = Visitors::of(site()).with_times(late).teach(learning());
    assert_eq!(off.fingerprint(), right.fingerprint());
    let strangers = Visitors::strangers();
    assert_eq!(strangers.rank_1(&right, true), strangers.with_times(late).rank_1(&off, true));
}

#[test]
fn every_result_says_what_it_used() {
    let visitors = Visitors::of(site());
    let comparison =
        Comparison::of_embeddings(&visitors.rows, &visitors.truth).unwrap().with_trials(1);
    let pipelines = [learning(), learning().without_labels().with_name("tracks")];
    let by_looks = comparison.run(&pipelines).unwrap();
    let timed = comparison.with_time().run(&pipelines).unwrap();
    let used = timed.entries().iter().map(|entry| (entry.uses_labels(), entry.uses_time()));
    assert_eq!(Vec::from_iter(used), [(true, true), (false, true), (false, false)]);
    assert!(timed.first().map().mean() > by_looks.first().map().mean());
    let page = Report::of_embeddings(&timed, &visitors.truth).unwrap();
    for text in [&timed.to_string(), page.html()] {
        assert!(text.contains("without labels; ranked by looks and travel times"));
    }
    assert!(page.html().matches("Evidence by gap").count() >= 3);

    let untimed = visitors.with_times(|_| None);
    let comparison = Comparison::of_embeddings(&untimed.rows, &untimed.truth).unwrap().with_time();
    assert!(comparison.run(&pipelines).unwrap_err().to_string().contains("the data has none"));
}

#[test]
fn a_search_with_a_time_equals_weighing_every_item() {
    let (model, strangers) = (Visitors::of(site()).teach(learning()), Visitors::strangers());
    let (gallery, labels) =
        (Gallery::in_memory(model.clone()).unwrap(), strangers.truth.as_slice());
    let item = |(row, own): (usize, &Label)| {
        let item = Item::new(row.to_string()).with_camera(own.camera().unwrap());
        let item = if row % 3 == 0 {
            item.with_person(own.person())
        } else {
            item.with_track(own.track().unwrap())
        };
        if row % 7 == 0 { item } else { item.with_time(time_at(own.time().unwrap()).unwrap()) }
    };
    gallery.add_all(labels.iter().enumerate().map(item).zip(strangers.rows.iter())).unwrap();

    let visitors = Visitors::of(site().with_seed(5).with_people(40));
    let mut deepest = 0;
    for (own, row) in visitors.truth.as_slice().iter().zip(visitors.rows.iter()).step_by(3) {
        let (camera, seconds) = (own.camera().unwrap(), own.time().unwrap());
        let query = Query::new(row).with_camera(camera);
        let cost = |hit: &Hit| {
            let moment = hit.item().camera().zip(hit.time().map(reid::Time::seconds));
            hit.distance()
                + moment.map_or(0.0, |at| model.travel_times().unwrap().cost((camera, seconds), at))
        };
        let by_looks = gallery.search(query.clone(), labels.len()).unwrap();
        let mut all = Vec::from_iter(by_looks.iter().enumerate());
        all.sort_by(|a, b| cost(a.1).total_cmp(&cost(b.1)).then(a.1.key().cmp(b.1.key())));
        deepest = deepest.max(all[0].0);
        let mut seen = HashSet::new();
        let people = all
            .iter()
            .filter(|(_, hit)| seen.insert(hit.person().ok_or((hit.item().camera(), hit.track()))));
        let people = Vec::from_iter(people.copied());
        for count in [0, 1, 10, 5000] {
            for (search, expected) in
                [(Search::items(count), &all), (Search::people(count), &people)]
            {
                let hits = gallery
                    .search(query.clone().with_time(time_at(seconds).unwrap()), search)
                    .unwrap();
                let expected = expected.iter().take(count).map(|(_, hit)| (hit.key(), cost(hit)));
                assert!(hits.iter().map(|hit| (hit.key(), hit.distance())).eq(expected));
            }
        }
    }
    assert!(deepest > 32, "no search had to be widened: {deepest}");

    let query = Query::new(visitors.rows.row(0)).with_time(time_at(0.0).unwrap());
    let (_, warnings) = with_warnings(|cx| gallery.with_context(cx).search(query, 1).unwrap());
    assert!(warnings.contains("no camera, so looks alone decide"), "{warnings}");
}
