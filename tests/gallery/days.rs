//! Linking into a gallery, day after day, on synthetic embeddings.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use reid::{Context, Error, Filter, Gallery, Label, Labels, Linking, Links, Matrix, Model};

use crate::support::{Dice, Place, euclidean};

const DIM: usize = 64;
const DAY: f64 = 86_400.0;

on_every_store!(
    linking_twice_gives_the_gallery_of_one_run,
    known_people_keep_their_numbers_names_and_groups,
);

/// A person's outfit, and the noise of one `view` of it.
fn look(person: usize, view: u64) -> Vec<f32> {
    let outfit = Dice::new(1000 + 7919 * person as u64).code(DIM, 201);
    let noise = Dice::new(view << 20 | person as u64).code(DIM, 81);
    outfit.iter().zip(noise).map(|(own, noise)| own - 100.0 + noise - 40.0).collect()
}

/// Each person passes two cameras, for two frames each. Both trackers count from 0.
fn link_with(linking: Linking, people: Range<usize>, start: f64, seed: u64) -> Links {
    let (mut rows, mut labels) = (Vec::new(), Vec::new());
    for (place, person) in people.enumerate() {
        for view in 0..4 {
            rows.extend(look(person, 4 * seed + view));
            let label = Label::unnamed().with_camera(["door", "hall"][view as usize / 2]);
            labels.push(
                label
                    .with_track(place.to_string())
                    .with_time(start + 10.0 * place as f64 + view as f64),
            );
        }
    }
    linking.link_embeddings(&Matrix::new(rows, DIM).unwrap(), &Labels::from_iter(labels)).unwrap()
}

fn link(people: Range<usize>, start: f64, seed: u64) -> Links {
    link_with(Linking::new(euclidean(DIM)), people, start, seed)
}

fn indexed(mut links: Links, gallery: &Gallery) -> Links {
    links.index(gallery, &Context::new()).unwrap();
    links
}

/// The number of the person who came at this place.
fn number(links: &Links, place: usize) -> usize {
    links.people()[4 * place].unwrap()
}

fn returning(links: &Links) -> usize {
    links.journeys().filter(|legs| links.is_returning(legs[0].person())).count()
}

fn whole(gallery: &Gallery) -> impl PartialEq + use<> {
    let all = Filter::new();
    (
        gallery.records(&all).unwrap(),
        gallery.visits(&all).unwrap(),
        gallery.counter("people").unwrap(),
    )
}

fn linking_twice_gives_the_gallery_of_one_run(place: &Place) {
    let gallery = place.create(euclidean(DIM));
    let first = indexed(link(0..20, 0.0, 1), &gallery);
    let once = whole(&gallery);
    let again = indexed(link(0..20, 0.0, 1), &gallery);
    assert!(whole(&gallery) == once && again.people() == first.people() && returning(&again) == 0);

    let cx = Context::new();
    link(20..40, DAY, 2)
        .index_after(&gallery, &cx, |_| Err(Error::input("the disk is full")))
        .unwrap_err();
    let refusal = link(20..40, 0.0, 2).index(&gallery, &cx).unwrap_err().to_string();
    assert!(refusal.contains("`start`") && whole(&gallery) == once, "{refusal}");

    let pinned = Linking::new(euclidean(DIM)).with_different(("door", "3"), ("hall", "3"));
    let corrected = indexed(link_with(pinned, 0..20, 0.0, 1), &gallery);
    assert!((0..20).all(|at| at == 3 || number(&corrected, at) == number(&first, at)));
    assert_eq!((corrected.person_count(), gallery.len().unwrap()), (first.person_count() + 1, 80));
}

fn known_people_keep_their_numbers_names_and_groups(place: &Place) {
    let gallery = place.create(euclidean(DIM));
    gallery.enroll("anna", Some("staff"), &[look(12, 90), look(12, 91)]).unwrap();
    let monday = indexed(link(0..20, 0.0, 1), &gallery);
    let anna = number(&monday, 12);
    assert_eq!((monday.name_of(anna), monday.group_of(anna)), ("anna".into(), Some("staff")));
    assert_eq!(returning(&monday), 0);

    let tuesday = indexed(link(10..30, DAY, 2), &gallery);
    assert!((0..10).all(|at| number(&tuesday, at) == number(&monday, 10 + at)));
    assert!((10..20).all(|at| number(&tuesday, at) > monday.person_count()));
    assert_eq!((returning(&tuesday), tuesday.name_of(anna)), (10, "anna".into()));
    assert_eq!(returning(&indexed(link(0..20, 0.0, 1), &gallery)), 0);

    let found = gallery.find_person(&look(12, 92), &Filter::new()).unwrap().unwrap();
    assert_eq!((found.person(), found.group(), found.visits().len()), ("anna", Some("staff"), 4));
    assert_eq!(gallery.remove_person(&anna.to_string()).unwrap().removed_visits(), 4);
    assert_eq!(gallery.groups().unwrap(), BTreeMap::new());
}

#[test]
fn of_300_strangers_few_are_returning() {
    let gallery = Gallery::in_memory(euclidean(DIM)).unwrap();
    indexed(link(0..300, 0.0, 1), &gallery);
    let strangers = indexed(link(300..600, DAY, 2), &gallery);
    assert!(returning(&strangers) <= 15, "{}", returning(&strangers));
    let back = indexed(link(0..300, 2.0 * DAY, 3), &gallery);
    assert!(10 * returning(&back) >= 9 * back.person_count(), "{}", returning(&back));
}

#[test]
fn nobody_is_recognized_by_what_the_retention_removes() {
    let gallery = Gallery::in_memory(euclidean(DIM)).unwrap();
    gallery.set_retention(Some(Duration::from_secs_f64(1.5 * DAY))).unwrap();
    let days = [0.0, 1.0, 3.0].map(|day| indexed(link(0..10, day * DAY, day as u64), &gallery));
    assert_eq!(days.each_ref().map(returning), [0, 10, 0]);
    assert_eq!(gallery.visits(&Filter::new()).unwrap().len(), 20);
}

#[test]
fn runs_at_the_same_time_share_no_number() {
    let gallery = Gallery::in_memory(euclidean(DIM)).unwrap();
    let (mut slow, mut quick) = (link(0..10, 0.0, 1), None);
    let overtaken = |_: &Links| {
        quick.get_or_insert_with(|| indexed(link(10..20, DAY, 2), &gallery));
        Ok(())
    };
    slow.index_after(&gallery, &Context::new(), overtaken).unwrap();
    let numbers = BTreeSet::from_iter(
        [slow, quick.unwrap()].iter().flat_map(Links::people).flatten().copied(),
    );
    assert_eq!(numbers.len(), 20);
}

#[test]
fn embeddings_of_another_network_are_refused() {
    let gallery = Gallery::in_memory(Model::for_embeddings("other", DIM).unwrap()).unwrap();
    let refusal = link(0..3, 0.0, 1).index(&gallery, &Context::new()).unwrap_err();
    assert_eq!(refusal.kind(), reid::ErrorKind::ModelMismatch);
}
