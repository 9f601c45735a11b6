//! Linking all tracks at once, on synthetic embeddings.

use std::collections::HashMap;

use reid::eval::IdentityScore;
use reid::link::Leg;
use reid::{Linking, Links, Matrix, Model, Pipeline, Preset};

use crate::visitors::{Visitors, earlier_days_model, label, learning, noise, site};

fn link(visitors: &Visitors, linking: Linking) -> Links {
    linking.link_embeddings(&visitors.rows, &visitors.tracks).unwrap()
}

fn learner() -> Linking {
    Linking::learning(learning())
}

fn place(leg: &Leg) -> (&str, &str) {
    (leg.camera(), leg.track())
}

#[test]
fn people_are_found_by_looks_and_better_with_times() {
    let visitors = Visitors::of(site());
    let (timed, untimed) = (link(&visitors, learner()), link(&visitors, learner().without_time()));
    let scores = [visitors.idf1_unlinked(), visitors.idf1(&untimed), visitors.idf1(&timed)];
    assert!(scores[0] < 50.0 && scores[1] > 85.0 && scores[2] > scores[1].max(94.0), "{scores:?}");
    assert!(timed.person_count().abs_diff(400) <= 40, "{}", timed.person_count());
    assert!(timed.model().travel_times().is_some() && untimed.model().travel_times().is_none());
}

#[test]
fn strangers_are_hardly_merged() {
    let model = earlier_days_model();
    for (seed, people) in [20, 40, 100, 150, 600].into_iter().enumerate() {
        let visitors = Visitors::of(
            site().with_seed(seed as u64).with_people(people).with_crossing_share(0.0),
        );
        for linking in [learner(), Linking::new(model.clone())] {
            for linking in [linking.clone(), linking.without_time()] {
                let found = link(&visitors, linking).person_count();
                assert!(20 * found >= 19 * people, "{found} of {people}");
            }
        }
    }
}

#[test]
fn linking_gains_where_few_recur_and_on_a_small_site() {
    let model = earlier_days_model();
    for site in [site().with_crossing_share(0.1), site().with_people(15), site().with_people(5)] {
        let visitors = Visitors::of(site);
        let scores = [
            visitors.idf1_unlinked(),
            visitors.idf1(&link(&visitors, Linking::new(model.clone()))),
        ];
        assert!(scores[1] > scores[0] + 3.0, "{scores:?} on {site:?}");
    }
}

#[test]
fn a_small_site_is_linked_well_by_a_model_from_another_day() {
    let drawn = |people| reid::data::Site::new().with_people(people).with_frames(2);
    let earlier = drawn(500).with_seed(77).dataset().unwrap();
    let model = Pipeline::preset(Preset::Fast).train(&earlier).unwrap();
    let links = Linking::new(model).link(&drawn(100).unlabeled().unwrap()).unwrap();
    let truth = drawn(100).dataset().unwrap();
    let idf1 = IdentityScore::of_items(truth.labels().people().iter().zip(links.people())).idf1();
    assert!(idf1 > 0.9, "{idf1}");
}

#[test]
fn long_codes_link_although_most_of_their_likeness_is_lost_between_cameras() {
    let mut visitors = Visitors::of(site().with_people(100));
    let truth = visitors.truth.as_slice();
    visitors.rows = Matrix::from_fn(truth.len(), 512, |row, column| {
        let (person, camera) = (truth[row].person(), truth[row].camera());
        noise((person, column)) + 2.0 * noise((person, camera, column)) + 0.2 * noise((row, column))
    });
    let links = link(&visitors, Linking::new(Model::for_embeddings("generated", 512).unwrap()));
    assert!(visitors.idf1(&links) > 90.0, "{}", visitors.idf1(&links));
}

#[test]
fn both_people_of_a_swap_are_put_together_again() {
    let visitors =
        Visitors::of(site().with_frames(6).with_crossing_share(0.0).with_swapped_share(0.3));
    let links = link(&visitors, Linking::new(earlier_days_model()));
    let scores = [visitors.idf1_unlinked(), visitors.idf1(&links)];
    assert!(scores[0] < 90.0 && scores[1] > 97.0, "{scores:?}");
}

#[test]
fn the_order_of_the_rows_changes_nothing() {
    let visitors = Visitors::of(site().with_broken_share(0.2));
    let mut order = Vec::from_iter(0..visitors.truth.len());
    order.sort_by(|a, b| noise(a).total_cmp(&noise(b)));
    let (rows, tracks) = (visitors.rows.view().select(&order), visitors.tracks.select(&order));
    let (plain, shuffled) =
        (link(&visitors, learner()), learner().link_embeddings(&rows, &tracks).unwrap());
    assert!(order.iter().map(|&row| &plain.people()[row]).eq(shuffled.people()));
}

#[test]
fn tracks_that_one_camera_sees_at_once_are_never_joined() {
    let visitors = Visitors::of(site().with_swapped_share(0.1).with_broken_share(0.2));
    let links = link(&visitors, learner().with_caution(-10.0));
    assert!(links.person_count() < 400);
    for legs in links.journeys() {
        for (a, b) in
            legs.iter().enumerate().flat_map(|(at, a)| legs[..at].iter().map(move |b| (a, b)))
        {
            assert!(a.camera() != b.camera() || b.end() < a.start(), "{a:?} and {b:?}");
        }
    }
}

#[test]
fn caution_trades_merges_for_splits_and_the_least_sure_links_are_the_wrong_ones() {
    let (visitors, model) = (Visitors::of(site()), earlier_days_model());
    let [bold, plain, wary] = [-3.0, 0.0, 3.0]
        .map(|caution| link(&visitors, Linking::new(model.clone()).with_caution(caution)));
    assert!(
        bold.person_count() < plain.person_count() && plain.person_count() < wary.person_count()
    );

    let rows = visitors.truth.as_slice().iter();
    let truth: HashMap<_, _> =
        rows.map(|own| ((own.camera().unwrap(), own.track().unwrap()), own.person())).collect();
    let wrong = |links: &[reid::link::Link]| {
        let people = links.iter().map(|link| link.legs().map(|at| truth[&place(&bold.legs()[at])]));
        people.filter(|[a, b]| a != b).count()
    };
    let (doubtful, sure) = bold.links().split_at(bold.links().len() / 4);
    assert!(wrong(doubtful) > 3 * wrong(sure), "{} and {}", wrong(doubtful), wrong(sure));
}

#[test]
fn pins_and_names_are_kept() {
    let (mut visitors, linking) =
        (Visitors::of(site().with_people(80)), Linking::new(earlier_days_model()));
    let plain = link(&visitors, linking.clone());
    let journeys = Vec::from_iter(plain.journeys().filter(|legs| legs.len() > 1));
    let (a, b, c) = (&journeys[0][0], &journeys[0][1], &journeys[journeys.len() - 1][0]);
    let pinned = link(
        &visitors,
        linking.clone().with_different(place(a), place(b)).with_same(place(a), place(c)),
    );
    let person = |links: &Links, leg| {
        links.legs().iter().find(|own| place(own) == place(leg)).unwrap().person()
    };
    assert!(person(&pinned, a) != person(&pinned, b) && person(&pinned, a) == person(&pinned, c));

    for (linking, cause) in [
        (
            linking.clone().with_same(place(a), place(b)).with_different(place(b), place(a)),
            "cannot be one person",
        ),
        (linking.clone().with_same(place(a), ("cam00", "x")), "no track `x`"),
        (linking.clone().with_caution(f64::NAN), "caution"),
    ] {
        let error = linking.link_embeddings(&visitors.rows, &visitors.tracks).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }

    let named = |own: &reid::Label| {
        label(
            ((own.camera().unwrap(), own.track().unwrap()) == place(a)).then_some("Ann"),
            own,
            own.time(),
        )
    };
    visitors.tracks = visitors.tracks.as_slice().iter().map(named).collect();
    let links = link(&visitors, linking);
    assert_eq!(links.name_of(person(&links, b)), "Ann");
}

#[test]
fn drawn_visitors_are_linked_through_a_trackers_mistakes() {
    let site =
        site().with_people(120).with_frames(6).with_broken_share(0.15).with_swapped_share(0.1);
    let links =
        Linking::learning(Pipeline::preset(Preset::Fast)).link(&site.unlabeled().unwrap()).unwrap();
    let visitors = Visitors::of(site);
    let scores = [visitors.idf1_unlinked(), visitors.idf1(&links)];
    assert!(scores[1] > 90.0 && links.legs().len() > links.track_count(), "{scores:?}");
}

/// A learner that has memorized its guesses would link far more of them than recur.
#[test]
fn wrong_guesses_do_not_confirm_themselves_where_few_drawn_visitors_recur() {
    let site = site().with_people(200).with_crossing_share(0.2).with_seed(1);
    let links =
        Linking::learning(Pipeline::preset(Preset::Fast)).link(&site.unlabeled().unwrap()).unwrap();
    let visitors = Visitors::of(site);
    let scores = [visitors.idf1_unlinked(), visitors.idf1(&links)];
    assert!(scores[1] > scores[0] && links.person_count() >= 180, "{scores:?}");
}
