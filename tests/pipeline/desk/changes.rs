//! Changes hold, last, and can be undone.

use std::collections::BTreeSet;
use std::fs;

use reid::link::update_folder;
use reid::saved::is_up_to_date;
use reid::{Context, ErrorKind};
use reid_desk::{Change, Desk, Journey, Period};

use super::{FILMED, assert_counts_agree, journeys, linked, read, relinked, visits_of, write};

const RESULTS: [&str; 7] = [
    "visits.csv",
    "visitors.csv",
    "occupancy.csv",
    "flows.csv",
    "questions.csv",
    "cam00.txt",
    "cam01.txt",
];

fn name(journey: &Journey, name: &str) -> Change {
    Change::Name { person: journey.person.key.clone(), name: name.into() }
}

/// Makes the change of this `kind` to `own`, and checks that it has done just that.
fn change_and_check(desk: &Desk, kind: usize, [own, other]: [&Journey; 2]) {
    let (person, visit) = (own.person.key.clone(), &own.visits[kind % own.visits.len()]);
    let now = || desk.journey_of(&person).unwrap();
    let span = visit.span.unwrap();
    match kind % 7 {
        0 => {
            desk.change(&name(own, &format!("=Zoë {kind}"))).unwrap();
            assert_eq!(
                (now().person.name, visits_of(&now())),
                (Some(format!("=Zoë {kind}")), visits_of(own))
            );
        }
        1 => {
            desk.change(&Change::Group { person: person.clone(), group: Some("Staff".into()) })
                .unwrap();
            assert_eq!(
                (now().person.group.as_deref(), &now().person.name),
                (Some("staff"), &own.person.name)
            );
        }
        2 if own.visits.len() > 1 => {
            let rest =
                desk.change(&Change::Detach { visit: visit.id.clone() }).unwrap().person.unwrap();
            let (rest, mut expected) = (desk.journey(&rest).unwrap(), visits_of(own));
            expected.remove(&visit.id.to_string());
            assert_eq!((visits_of(&rest), &rest.person.name), (expected, &own.person.name));
        }
        3 if span.seconds() > 3.0 => {
            desk.change(&Change::Split { visit: visit.id.clone(), time: span.middle() }).unwrap();
            let has = |journey: &Journey, time: reid::Time| {
                journey.visits.iter().any(|own| {
                    (&own.camera, &own.track) == (&visit.camera, &visit.track)
                        && own.span.unwrap().overlaps(time.into())
                })
            };
            assert!(
                !journeys(desk).iter().any(|own| has(own, span.start()) && has(own, span.end()))
            );
        }
        4 => {
            desk.change(&Change::NotAPersonVisit { visit: visit.id.clone() }).unwrap();
            assert_eq!(desk.journey_of(&visit.id).unwrap_err().kind(), ErrorKind::NotFound);
        }
        _ => {
            desk.change(&Change::Merge { person: person.clone(), other: other.person.key.clone() })
                .unwrap();
            assert!(
                own.visits
                    .iter()
                    .chain(&other.visits)
                    .all(|visit| desk.journey_of(&visit.id).unwrap() == now())
            );
            assert_eq!(now().person.name, own.person.name.clone().or(other.person.name.clone()));
        }
    }
}

#[test]
fn each_change_does_what_it_says_and_undoing_all_gives_the_first_result() {
    let (folder, desk) = linked();
    let first = RESULTS.map(|name| read(&folder, name));
    update_folder(&folder).unwrap();
    assert_eq!(RESULTS.map(|name| read(&folder, name)), first);

    let (mut states, mut versions) = (Vec::new(), BTreeSet::new());
    for kind in [0, 1, 2, 3, 9, 7, 5, 4, 16, 8, 10, 12, 23, 14] {
        let all = journeys(&desk);
        assert!(versions.insert(desk.version().unwrap()));
        change_and_check(&desk, kind, [&all[0], &all[all.len() - 1]]);
        assert_counts_agree(&desk, &folder);
        states.push(all);
    }
    desk.flush().unwrap();
    assert!(is_up_to_date(&folder).unwrap() && read(&folder, "cam00.txt") != first[5]);
    assert_counts_agree(&desk, &folder);

    drop(desk);
    let desk = Desk::open(folder.path()).unwrap();
    while let Some(before) = states.pop() {
        desk.undo(None).unwrap();
        assert_eq!(journeys(&desk), before);
    }
    assert_eq!(desk.undo(None).unwrap_err().kind(), ErrorKind::NotFound);
    desk.flush().unwrap();
    assert_eq!(RESULTS.map(|name| read(&folder, name)), first);
}

#[test]
fn a_run_of_linking_and_another_desk_meanwhile_lose_nothing() {
    let (folder, desk) = linked();
    write(&relinked(folder.path()), folder.path());
    fs::write(folder.path().join("corrections.csv"), "camera;track;person;Why\n").unwrap();
    let all = journeys(&desk);
    change_and_check(&desk, 3, [&all[0], &all[1]]);
    let links = relinked(folder.path());
    let other = Desk::open(folder.path()).unwrap();
    std::thread::scope(|threads| {
        threads.spawn(|| desk.change(&name(&all[1], "anna")).unwrap());
        threads.spawn(|| other.change(&name(&all[2], "ben")).unwrap());
        threads.spawn(|| write(&links, folder.path()));
    });
    desk.flush().and(other.flush()).unwrap();
    let visitors = read(&folder, "visitors.csv");
    assert!(visitors.contains(",anna,") && visitors.contains(",ben,"), "{visitors}");
    assert_eq!(journeys(&desk), journeys(&other));

    let noted = read(&folder, "corrections.csv").replacen(",\n", ",a jump\n", 1);
    fs::write(folder.path().join("corrections.csv"), noted).unwrap();
    let (before, links) = (journeys(&desk), relinked(folder.path()));
    write(&links, folder.path());
    assert_counts_agree(&desk, &folder);
    assert_eq!(
        Vec::from_iter(journeys(&desk).iter().map(visits_of)),
        Vec::from_iter(before.iter().map(visits_of))
    );
    assert_eq!(links.person_count(), before.len());

    let refusal = other.change(&name(&all[1], "ben")).unwrap_err().to_string();
    assert!(refusal.contains("somebody else is ben"), "{refusal}");
    desk.change(&name(&all[1], "")).unwrap();
    assert_eq!(other.journey("anna").unwrap_err().kind(), ErrorKind::NotFound);
    assert!(read(&folder, "corrections.csv").contains(",a jump\n"));
}

#[test]
fn an_answer_moves_the_count_and_its_opposite_is_refused() {
    let (_folder, desk) = linked();
    let review = desk.review(&[]).unwrap();
    let question = review.question.unwrap();
    let shares: f32 = question.shares.iter().map(|own| own.log_odds).sum();
    let probability = 1.0 / (1.0 + (-question.prior.unwrap() - shares).exp());
    assert!((probability - question.probability.unwrap()).abs() < 0.01);
    assert_eq!(review.count_range, FILMED.links.count_range().map(|own| own.into_inner().into()));
    let next = desk.review(std::slice::from_ref(&question.id)).unwrap();
    assert!(next.question.unwrap().id != question.id && next.remaining < review.remaining);

    let visits = question.sides.map(|side| side.visit.id);
    let mut answers =
        [Change::Same { visits: visits.clone() }, Change::Different { visits: visits.clone() }];
    answers.rotate_left(question.is_linked.into());
    let changed = desk.change(&answers[0]).unwrap();
    let [a, b] = visits.map(|visit| desk.journey_of(&visit).ok());
    assert_eq!(a == b, !question.is_linked);
    assert_eq!(changed.person_count, desk.counts(&Period::default()).unwrap().visitor_count());
    assert_ne!(desk.review(&[]).unwrap().question.unwrap().id, question.id);
    let refusal = desk.change(&answers[1]).unwrap_err().to_string();
    assert!(refusal.contains("corrections.csv, row 2"), "{refusal}");
    assert_eq!(desk.undo(Some(&changed.id)).unwrap().person_count, review.person_count);
}

#[test]
fn erasure_reaches_the_proposal_and_the_history_and_renumbers_nobody() {
    let (folder, desk) = linked();
    let all = journeys(&desk);
    desk.change(&name(&all[0], "Secret")).unwrap();
    change_and_check(&desk, 2, [&desk.journey("Secret").unwrap(), &all[1]]);
    change_and_check(&desk, 2, [&all[1], &all[0]]);
    desk.change(&Change::NotAPerson { person: all[2].person.key.clone() }).unwrap();
    let (mut others, cx) = (journeys(&desk), Context::new());
    assert!(others.iter().all(|own| visits_of(own).is_disjoint(&visits_of(&all[2]))));
    let erased =
        others.remove(others.iter().position(|own| own.person.name.is_some()).unwrap()).person;
    assert!(desk.erase(&erased.key, erased.visit_count + 1, &cx).is_err());
    assert_eq!(desk.erase(&erased.key, erased.visit_count, &cx).unwrap(), erased.visit_count);

    assert_eq!((journeys(&desk), desk.summary().unwrap().undo), (others.clone(), None));
    desk.flush().unwrap();
    assert_counts_agree(&desk, &folder);
    for entry in fs::read_dir(&folder).unwrap() {
        let bytes = fs::read(entry.as_ref().unwrap().path()).unwrap_or_default();
        assert!(!bytes.windows(6).any(|own| own == b"Secret"), "{entry:?}");
    }
    fs::remove_file(folder.path().join("corrections.csv")).unwrap();
    assert_eq!(journeys(&desk), others);
}
