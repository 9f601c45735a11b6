//! What a linker keeps beside the items.

use std::time::Duration;

use reid::{Batch, Filter, Item, Visit};

use crate::support::{Dice, Place, euclidean, keys, second};

on_every_store!(
    visits_answer_like_a_list,
    visits_outlast_the_cap_but_not_their_age,
    a_counter_only_rises,
    a_stored_retention_binds_every_handle,
    a_group_follows_its_person,
    a_bad_visit_fails_its_whole_batch,
);

type Condition<'a> = &'a dyn Fn(&&Visit) -> bool;

fn visit(person: &str, track: usize, start: usize, end: usize) -> Visit {
    Visit::new(person, "door", track.to_string(), second(start), second(end))
}

fn visits_answer_like_a_list(place: &Place) {
    let gallery = place.create(euclidean(1));
    let (reader, mut dice, mut list) = (place.reopen(&gallery), Dice::new(7), Vec::<Visit>::new());
    let key = |visit: &Visit| (visit.start(), visit.camera().to_owned(), visit.track().to_owned());
    // A name that was merged away is not used again, so erasure reaches only its bearer.
    let mut people = ["a", "B", "é'"].map(String::from);
    for round in 0..60 {
        let (mut batch, mut removed) = (Batch::new(), 0);
        for step in 0..dice.below(8) {
            let (who, time, before) = (dice.below(3), dice.below(12), list.len());
            let person = people[who].clone();
            batch = match dice.below(24) {
                0 => {
                    list.retain(|visit| visit.person() != person);
                    removed += before - list.len();
                    batch.remove_person(person)
                }
                1 => {
                    list.retain(|visit| visit.end() >= second(time));
                    removed += before - list.len();
                    batch.expire(second(time))
                }
                2 | 3 => {
                    let into = people[(who + 1) % 3].clone();
                    for old in list.iter_mut().filter(|visit| visit.person() == person) {
                        *old = Visit::new(&into, old.camera(), old.track(), old.start(), old.end());
                    }
                    people[who] = format!("{round}.{step}");
                    batch.merge(person, into)
                }
                _ => {
                    let [camera, track] = [(); 2].map(|()| ["k", "K"][dice.below(2)]);
                    let new = Visit::new(
                        person,
                        camera,
                        track,
                        second(time),
                        second(time + dice.below(4)),
                    );
                    list.retain(|visit| key(visit) != key(&new));
                    list.push(new.clone());
                    batch.add_visit(new)
                }
            };
        }
        assert_eq!(gallery.write(batch).unwrap().removed_visits(), removed);
        list.sort_by_key(key);
        let (all, time) = (Filter::new(), second(dice.below(14)));
        let conditions: [(_, Condition<'_>); 6] = [
            (all.clone().since(time), &|visit| visit.end() >= time),
            (all.clone().before(time), &|visit| visit.start() < time),
            (all.clone().with_camera("k"), &|visit| visit.camera() == "k"),
            (all.clone().without_camera("k"), &|visit| visit.camera() != "k"),
            (all.clone().with_person(&people[0]), &|visit| visit.person() == people[0]),
            (all, &|_| true),
        ];
        for (filter, admits) in conditions {
            let expected = Vec::from_iter(list.iter().filter(admits).cloned());
            assert_eq!(reader.visits(&filter).unwrap(), expected, "{filter:?}");
        }
    }
    assert!(list.len() > 5);
}

fn visits_outlast_the_cap_but_not_their_age(place: &Place) {
    let gallery = place.create(euclidean(1)).with_cap(1).with_max_age(Duration::from_secs(25));
    for track in 1..=5 {
        let item = Item::new(track.to_string()).with_person("Ann").with_time(second(10 * track));
        let visit = visit("Ann", track, 0, 10 * track);
        gallery.write(Batch::new().add(item, &[0.0]).add_visit(visit)).unwrap();
    }
    let visits = gallery.visits(&Filter::new()).unwrap();
    assert_eq!(Vec::from_iter(visits.iter().map(Visit::track)), ["3", "4", "5"]);
    assert_eq!(keys(&gallery), ["5"]);
}

fn a_stored_retention_binds_every_handle(place: &Place) {
    let gallery = place.create(euclidean(1));
    let other = place.reopen(&gallery);
    let tracks = || {
        Vec::from_iter(
            other.visits(&Filter::new()).unwrap().iter().map(|own| own.track().to_owned()),
        )
    };
    let add = |track: usize| {
        other.write(Batch::new().add_visit(visit("7", track, 0, 10 * track))).unwrap()
    };
    (1..=4).for_each(|track| _ = add(track));
    assert_eq!(gallery.set_retention(Some(Duration::from_secs(25))).unwrap().removed_visits(), 1);
    other.enroll("Ann", None, [&[0.0]]).unwrap();
    add(5);
    assert_eq!(tracks(), ["3", "4", "5"]);
    other.add("seen now", &[0.0]).unwrap();
    assert_eq!((tracks().len(), other.len().unwrap()), (0, 2));
    gallery.set_retention(None).unwrap();
    assert_eq!(other.retention().unwrap(), None);
}

fn a_group_follows_its_person(place: &Place) {
    let gallery = place.create(euclidean(1));
    let groups = || {
        Vec::from_iter(
            place.reopen(&gallery).groups().unwrap().into_iter().map(|own| own.0 + " " + &own.1),
        )
    };
    for (person, group) in [("Ann", "staff"), ("Ann", "staff"), ("Bob", "staff"), ("Eve", "guards")]
    {
        gallery.enroll(person, Some(group), [&[0.0]]).unwrap();
    }
    gallery
        .write(Batch::new().add_visit(visit("7", 1, 0, 1)).set_group("7", Some("guests")))
        .unwrap();
    gallery.write(Batch::new().merge("Ann", "Anna").merge("Bob", "Eve")).unwrap();
    assert_eq!(groups(), ["7 guests", "Anna staff", "Eve guards"]);
    assert_eq!(gallery.len().unwrap(), 3);
    gallery.write(Batch::new().remove_person("Ann").expire(second(2))).unwrap();
    assert_eq!(groups(), ["Eve guards"]);
}

fn a_counter_only_rises(place: &Place) {
    let gallery = place.create(euclidean(1));
    assert_eq!(gallery.counter("people").unwrap(), None);
    let batch = Batch::new().add_visit(visit("7", 1, 0, 1)).raise_counter("people", 7);
    gallery.write(batch.raise_counter("time", -3)).unwrap();
    gallery.write(Batch::new().remove_person("7").raise_counter("people", 2)).unwrap();
    let counters = ["people", "time"].map(|name| place.reopen(&gallery).counter(name).unwrap());
    assert_eq!(counters, [Some(7), Some(-3)]);
}

fn a_bad_visit_fails_its_whole_batch(place: &Place) {
    let gallery = place.create(euclidean(1));
    let mut dice = Dice::new(1);
    let mut name =
        |bytes| String::from_iter((0..bytes).map(|_| (33 + dice.below(90) as u8) as char));
    let mut long = |camera| Visit::new(name(2048), name(camera), name(1024), second(0), second(0));
    for (bad, cause) in [(visit("Ann", 1, 5, 4), "ends before it starts"), (long(1025), "limit")] {
        let batch = Batch::new().add("item", &[0.0]).raise_counter("people", 1).add_visit(bad);
        let error = gallery.write(batch).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!((gallery.len().unwrap(), gallery.counter("people").unwrap()), (0, None));
    gallery.write(Batch::new().add_visit(long(1024))).unwrap();
}
