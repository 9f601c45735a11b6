//! An operator's desk on a gallery.

use std::collections::BTreeSet;

use reid::{
    Context, Correction, ErrorKind, Filter, Gallery, Item, Label, Labels, Linker, Linking, Matrix,
    Stretch, Time, Visit,
};
use reid_desk::{Change, Desk, VisitId};
use reid_gallery::{Edit, Note};

use crate::support::{Dice, Place, euclidean};

const DIM: usize = 64;
const PEOPLE: usize = 8;

on_every_store!(
    notes_are_replaced_and_expire,
    changes_hold_through_linking_again_and_are_undone,
    changes_hold_when_the_footage_is_played_live,
    erasure_reaches_the_corrections_and_nobody_else,
    a_live_linker_passes_over_a_number_that_a_change_took,
    it_keeps_up_with_a_writer_and_asks_about_look_alikes,
);

fn at(seconds: f64) -> Time {
    Time::from_seconds(seconds).unwrap()
}

fn look(person: usize, view: u64) -> Vec<f32> {
    let outfit = Dice::new(1000 + 7919 * person as u64).code(DIM, 201);
    let noise = Dice::new(view << 20 | person as u64).code(DIM, 81);
    outfit.iter().zip(noise).map(|(own, noise)| own - 100.0 + noise - 40.0).collect()
}

/// Each person passes two cameras, for three frames each.
fn footage() -> (Matrix, Labels) {
    let views = || (0..PEOPLE).flat_map(|person| (0..6).map(move |view| (person, view)));
    let labels = Labels::from_iter(views().map(|(person, view)| {
        let label =
            Label::unnamed().with_camera(["door", "hall"][view / 3]).with_track(person.to_string());
        label.with_time((10 * person + view) as f64)
    }));
    let rows =
        Matrix::new(views().flat_map(|(person, view)| look(person, view as u64)).collect(), DIM)
            .unwrap();
    (rows, labels)
}

fn link_into(gallery: &Gallery) {
    let (rows, labels) = footage();
    let linking =
        Linking::new(euclidean(DIM)).with_corrections(gallery.corrections_for(&labels).unwrap());
    linking.link_embeddings(&rows, &labels).unwrap().index(gallery, &Context::new()).unwrap();
}

/// A desk cannot open a gallery in memory.
fn linked(place: &Place) -> Option<(Gallery, Desk)> {
    let gallery = place.create(euclidean(DIM));
    link_into(&gallery);
    (!matches!(place, Place::Memory)).then(|| (gallery, Desk::open(place.location()).unwrap()))
}

fn visit(desk: &Desk, person: &str, place: usize) -> VisitId {
    desk.journey(person).unwrap().visits.remove(place).id
}

/// All that a change may move.
fn contents(gallery: &Gallery) -> impl PartialEq + std::fmt::Debug + use<> {
    let (visits, records) =
        (gallery.visits(&Filter::new()).unwrap(), gallery.records(&Filter::new()).unwrap());
    (
        visits,
        records,
        gallery.groups().unwrap(),
        gallery.former_names().unwrap(),
        gallery.corrections().unwrap(),
    )
}

fn notes_are_replaced_and_expire(place: &Place) {
    let gallery = place.create(euclidean(DIM));
    let notes = [
        Note::new(2, Some(at(5.0)), "old"),
        Note::new(1, None, "'; --"),
        Note::new(3, Some(at(9.0)), "é"),
    ];
    let edits = [Edit::Note(Note::new(1, Some(at(0.0)), "replaced"))]
        .into_iter()
        .chain(notes.clone().map(Edit::Note));
    gallery.write(edits.collect()).unwrap();
    assert!(
        gallery
            .write(
                [Edit::RemoveNote(1), Edit::ExpectCounter { name: "none".into(), value: Some(1) }]
                    .into_iter()
                    .collect()
            )
            .is_err()
    );
    gallery.expire(at(9.0)).unwrap();
    assert_eq!(gallery.history().unwrap(), notes[1..]);
}

fn changes_hold_through_linking_again_and_are_undone(place: &Place) {
    let Some((gallery, desk)) = linked(place) else { return };
    let changes: [&dyn Fn() -> Change; 7] = [
        &|| Change::Name { person: visit(&desk, "1", 0), name: "anna".into() },
        &|| Change::Group { person: visit(&desk, "2", 0), group: Some("staff".into()) },
        &|| Change::Merge { person: visit(&desk, "2", 0), other: visit(&desk, "anna", 0) },
        &|| Change::Detach { visit: visit(&desk, "3", 1) },
        &|| Change::Split { visit: visit(&desk, "4", 1), time: at(34.0) },
        &|| Change::NotAPerson { person: visit(&desk, "5", 0) },
        &|| Change::NotAPersonVisit { visit: visit(&desk, "6", 0) },
    ];
    let mut states = Vec::from_iter(
        changes.iter().map(|change| (contents(&gallery), desk.change(&change()).unwrap()).0),
    );
    while let Some(before) = states.pop() {
        Desk::open(place.location()).unwrap().undo(None).unwrap();
        assert_eq!(contents(&gallery), before);
    }
    assert_eq!(desk.undo(None).unwrap_err().kind(), ErrorKind::NotFound);

    changes.iter().for_each(|change| _ = desk.change(&change()).unwrap());
    let people = || {
        let visits = gallery.visits(&Filter::new()).unwrap();
        Vec::from_iter(visits.iter().map(|own| format!("{} at {}", own.person(), own.start())))
    };
    let expected = "anna at 0,anna at 3,anna at 10,anna at 13,3 at 20,11 at 23,4 at 30,\
                    4 at 33,12 at 34,6 at 53,7 at 60,7 at 63,8 at 70,8 at 73";
    assert_eq!(
        (people().join(","), &*gallery.groups().unwrap()["anna"]),
        (expected.into(), "staff")
    );
    link_into(&gallery);
    assert_eq!(people().join(","), expected);
}

fn changes_hold_when_the_footage_is_played_live(place: &Place) {
    let Some((gallery, desk)) = linked(place) else { return };
    desk.change(&Change::Detach { visit: visit(&desk, "3", 1) }).unwrap();
    desk.change(&Change::NotAPerson { person: visit(&desk, "5", 0) }).unwrap();
    desk.change(&Change::Name { person: visit(&desk, "1", 0), name: "anna".into() }).unwrap();
    let visits = || gallery.visits(&Filter::new()).unwrap();
    let play = |corrections: &[Correction]| {
        let ((rows, labels), mut linker) =
            (footage(), Linker::with_gallery(gallery.clone()).unwrap());
        linker.correct(corrections).unwrap();
        linker.replay_embeddings(&rows, &labels, &Context::new()).unwrap()
    };
    let before = visits();
    let links = play(&[]);
    assert_eq!((visits(), links.person_count()), (before, PEOPLE));

    play(&[Correction::different(Stretch::new("door", "1"), Stretch::new("hall", "1"))]);
    let visits = Vec::from_iter(visits().into_iter().filter(|own| own.track() == "1"));
    assert!(visits.len() == 2 && visits[0].person() != visits[1].person(), "{visits:?}");
}

fn erasure_reaches_the_corrections_and_nobody_else(place: &Place) {
    let Some((gallery, desk)) = linked(place) else { return };
    let name = |person, name: &str| {
        desk.change(&Change::Name { person: visit(&desk, person, 0), name: name.into() }).unwrap()
    };
    for (person, new) in [("1", "anna"), ("anna", "bea"), ("2", "anna")] {
        name(person, new);
    }
    desk.change(&Change::Merge { person: visit(&desk, "3", 0), other: visit(&desk, "4", 0) })
        .unwrap();
    desk.undo(None).unwrap();
    for pair in [["anna", "5"], ["6", "5"]] {
        desk.change(&Change::Different { visits: pair.map(|own| visit(&desk, own, 0)) }).unwrap();
    }
    assert_eq!(desk.erase(&visit(&desk, "anna", 0), 2, &Context::new()).unwrap(), 2);
    gallery.remove_person("4").unwrap();
    let visits = gallery.visits(&Filter::new()).unwrap();
    assert_eq!(
        BTreeSet::from_iter(visits.iter().map(Visit::person)),
        ["3", "5", "6", "7", "8", "bea"].into()
    );
    assert_eq!((gallery.corrections().unwrap().len(), gallery.history().unwrap()), (1, vec![]));
}

fn a_live_linker_passes_over_a_number_that_a_change_took(place: &Place) {
    let Some((gallery, desk)) = linked(place) else { return };
    let mut linker = Linker::with_gallery(gallery).unwrap();
    let detached = visit(&desk, "3", 1);
    desk.change(&Change::Detach { visit: detached.clone() }).unwrap();
    let label = |view: u64| {
        Label::unnamed().with_camera("door").with_track("50").with_time(900.0 + view as f64)
    };
    let stranger = Matrix::new((0..3).flat_map(|view| look(50, view)).collect(), DIM).unwrap();
    linker.replay_embeddings(&stranger, &(0..3).map(label).collect(), &Context::new()).unwrap();
    assert_eq!(desk.summary().unwrap().person_count, PEOPLE + 2);
    assert_eq!(desk.journey_of(&detached).unwrap().visits.len(), 1);
}

fn it_keeps_up_with_a_writer_and_asks_about_look_alikes(place: &Place) {
    let Some((gallery, desk)) = linked(place) else { return };
    let version = desk.version().unwrap();
    assert_eq!(desk.version().unwrap(), version);
    let (item, again) =
        (Item::new("again").with_person("20").with_camera("door").with_track("9"), look(6, 9));
    let batch = reid::Batch::new().add(item.with_time(at(201.0)), &again[..]);
    gallery.write(batch.add_visit(Visit::new("20", "door", "9", at(200.0), at(202.0)))).unwrap();
    gallery.enroll("guard", Some("staff"), [&look(40, 0)[..]]).unwrap();
    let summary = desk.summary().unwrap();
    assert!(summary.version != version && summary.groups == ["staff"]);
    assert_eq!(
        (summary.person_count, desk.counts(&Default::default()).unwrap().visitor_count()),
        (PEOPLE + 2, PEOPLE + 1)
    );

    let question = desk.review(&[]).unwrap().question.unwrap();
    assert_eq!(
        BTreeSet::from_iter(question.sides.iter().map(|own| &*own.person.id)),
        ["20", "7"].into()
    );
    let visits = question.sides.map(|side| side.visit.id);
    desk.change(&Change::Different { visits: visits.clone() }).unwrap();
    assert_ne!(desk.review(&[]).unwrap().question.unwrap().id, question.id);
    assert_eq!(desk.change(&Change::Same { visits }).unwrap().person_count, PEOPLE + 1);
}
