use std::collections::BTreeSet;

use reid_core::{Correction, Span, Stretch, Time};
use reid_linalg::Rng;

use super::editor::part_one_stretch;
use super::numbering::Numbering;
use super::proposal::Role;
use super::*;
use crate::Evidence;

fn at(seconds: f64) -> Time {
    Time::default().shifted(seconds)
}

fn track(number: usize) -> Stretch {
    Stretch::new("door", &number.to_string())
}

/// Each track lasts ten seconds from its start, and has one leg of its person.
fn proposal(tracks: &[(f64, Option<usize>)], ties: &[([usize; 2], f32, Role)]) -> Proposal {
    let legs = tracks.iter().enumerate().map(|(number, &(start, person))| {
        let span = Span::between(at(start), at(start + 10.0));
        person
            .into_iter()
            .fold(Leg::new("door", &number.to_string(), Some(span), 10.0), Leg::with_person)
    });
    let ties = ties.iter().map(|&(legs, log_odds, role)| {
        let moments = legs.map(|leg| at(tracks[leg].0 + 5.0));
        Tie { legs, moments, log_odds, evidence: Evidence::default(), role, is_whole: true }
    });
    Proposal::new(legs.collect(), ties.collect())
}

fn numbers(proposal: &Proposal, corrections: &[Correction]) -> Vec<usize> {
    let people = proposal.corrected(corrections).unwrap();
    people.legs().iter().map(|leg| leg.person().unwrap_or(0)).collect()
}

/// Tracks 0 to 3 are a chain that is weak in the middle, 4 and 5 another person, and 6 is nobody.
fn two_people() -> Proposal {
    let starts = [0.0, 20.0, 40.0, 60.0, 1.0, 21.0, 80.0];
    let people = [Some(0), Some(0), Some(0), Some(0), Some(1), Some(1), None];
    let links = [([0, 1], 9.0), ([2, 1], 1.0), ([2, 3], 8.0), ([4, 5], 7.0)];
    let mut ties = links.map(|(legs, log_odds)| (legs, log_odds, Role::Link)).to_vec();
    ties.push(([2, 4], -1.0, Role::Alternative(1)));
    proposal(&Vec::from_iter(starts.into_iter().zip(people)), &ties)
}

#[test]
fn keeping_two_apart_cuts_the_weakest_link_between_them() {
    let apart = [Correction::different(track(0), track(3))];
    assert_eq!(numbers(&two_people(), &[]), [1, 1, 1, 1, 2, 2, 0]);
    assert_eq!(numbers(&two_people(), &apart), [1, 1, 5, 5, 2, 2, 0]);
}

#[test]
fn a_merge_of_people_who_walk_side_by_side_moves_only_the_branch() {
    assert_eq!(
        numbers(&two_people(), &[Correction::same(track(3), track(4))]),
        [1, 1, 2, 2, 2, 2, 0]
    );
}

#[test]
fn what_is_cut_off_goes_to_a_likely_other_or_is_asked_about() {
    let (mut proposal, apart) = (two_people(), [Correction::different(track(1), track(2))]);
    let first = |corrections| proposal.corrected(corrections).unwrap().questions()[0];
    assert_eq!((first(&[]).legs(), first(&[]).is_linked()), ([2, 1], true));
    assert_eq!((first(&apart).legs(), first(&apart).is_linked()), ([2, 4], false));
    proposal.ties[4].log_odds = 1.0;
    assert_eq!(numbers(&proposal, &apart), [1, 1, 2, 2, 2, 2, 0]);
}

#[test]
fn no_person_leaves_the_others_together_and_a_name_makes_somebody_of_nobody() {
    let rows =
        [Correction::nobody(track(1)), Correction::name(track(6), "anna").with_group("staff")];
    assert_eq!(numbers(&two_people(), &rows), [1, 0, 1, 1, 2, 2, 9]);
    let people = two_people().corrected(&rows).unwrap();
    assert_eq!(
        (people.name_of(9), people.group_of(9), people.name_of(1)),
        (Some("anna"), Some("staff"), None)
    );
    let apart = [Correction::different(track(6), track(0))];
    assert_eq!(numbers(&two_people(), &apart), [1, 1, 1, 1, 2, 2, 0]);
}

#[test]
fn the_moment_of_a_split_is_the_later_parts() {
    let split = [Correction::different(track(0).until(at(3.0)), track(0).since(at(3.0)))];
    let people = two_people().corrected(&split).unwrap();
    let person = |seconds| people.legs()[people.leg_at(0, at(seconds))].person();
    assert_eq!([0.0, 2.999, 3.0, 10.0].map(person), [3, 3, 1, 1].map(Some));
}

#[test]
fn a_name_that_is_a_number_stays_one_persons() {
    assert_eq!(numbers(&two_people(), &[Correction::name(track(0), "2")]), [1, 1, 1, 1, 7, 7, 0]);
}

#[test]
fn a_contradiction_names_both_rows() {
    let (name, same, different) = (Correction::name, Correction::same, Correction::different);
    let pairs = [
        [name(track(0), "anna"), name(track(0).since(at(5.0)), "ben")],
        [name(track(0), "anna"), Correction::nobody(track(0))],
        [same(track(0), track(4)), Correction::nobody(track(4))],
        [same(track(0), track(4)), different(track(4), track(0))],
        [name(track(0), "anna").with_group("staff"), name(track(1), "anna").with_group("guests")],
    ];
    for [a, b] in pairs.iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
        let rows = [a.clone(), name(track(6), "carl"), b.clone()];
        let message = two_people().corrected(&rows).unwrap_err().to_string();
        assert!(message.starts_with("correction 3: this contradicts correction 1"), "{message}");
    }
    let rows = [name(track(0), "anna"), name(track(4), "ben"), same(track(0), track(4))];
    let message = two_people().corrected(&rows).unwrap_err().to_string();
    assert!(message.starts_with("correction 3: this contradicts correction 2"), "{message}");
}

#[test]
fn true_corrections_all_hold_and_change_only_the_people_whom_they_concern() {
    const TRACKS: usize = 30;
    for seed in 0..60 {
        let mut rng = Rng::new(seed);
        let truth = [0; TRACKS].map(|_| rng.below(6));
        let tracks =
            [0; TRACKS].map(|_| (rng.below(300) as f64, Some(rng.below(9)).filter(|&own| own > 0)));
        let ties = (0..TRACKS).filter_map(|own| {
            let other = (0..own).rfind(|&other| tracks[other].1 == tracks[own].1)?;
            Some(([own, other], rng.below(20) as f32, Role::Link))
        });
        let proposal = proposal(&tracks, &Vec::from_iter(ties));
        let (mut rows, mut pairs, mut before) = (Vec::new(), Vec::new(), numbers(&proposal, &[]));
        for _ in 0..25 {
            let [a, b] = [0; 2].map(|_| rng.below(TRACKS));
            let name = format!("person {}", truth[a]);
            let people = proposal.corrected(&rows).unwrap();
            let holder = before.iter().copied().find(|&own| people.name_of(own) == Some(&name));
            let concerned = BTreeSet::from_iter([before[a], before[b]].into_iter().chain(holder));
            rows.push(match () {
                _ if a == b || rng.below(3) == 0 => Correction::name(track(a), &name),
                _ if truth[a] == truth[b] => Correction::same(track(a), track(b)),
                _ => Correction::different(track(a), track(b)),
            });
            pairs.extend((rows[rows.len() - 1].stretches().len() == 2).then_some([a, b]));
            let after = numbers(&proposal, &rows);
            for &[a, b] in &pairs {
                assert_eq!(
                    after[a] == after[b] && after[a] > 0,
                    truth[a] == truth[b],
                    "seed {seed}"
                );
            }
            let mut others = (0..TRACKS).filter(|&own| !concerned.contains(&before[own]));
            assert!(others.all(|own| before[own] == after[own]), "seed {seed}");
            before = after;
        }
    }
}

const CROWD: usize = 40;

/// Tracks of several people, each of whom is a chain of links.
fn crowd(rng: &mut Rng) -> Proposal {
    let tracks = [0; CROWD].map(|_| (rng.below(90_000) as f64 / 97.0, Some(rng.below(8))));
    let ties = (0..CROWD).filter_map(|own| {
        let other = (0..own).rfind(|&other| tracks[other].1 == tracks[own].1)?;
        Some(([own, other], rng.below(20) as f32, Role::Link))
    });
    proposal(&tracks, &Vec::from_iter(ties))
}

/// The person in each second of each track of a crowd, unless the rows contradict each other.
fn seconds(proposal: &Proposal, rows: &[(Correction, [usize; 2])]) -> Option<Vec<[usize; 10]>> {
    let people = proposal.corrected(&Vec::from_iter(rows.iter().map(|row| row.0.clone()))).ok()?;
    let person = |leg: usize, second: usize| {
        let time = proposal.legs[leg].span.unwrap().start().shifted(second as f64 + 0.5);
        people.legs()[people.leg_at(leg, time)].person().unwrap_or(0)
    };
    Some((0..CROWD).map(|leg| std::array::from_fn(|second| person(leg, second))).collect())
}

/// A correction of a crowd, with its tracks. Most split somebody.
fn any_row(proposal: &Proposal, rng: &mut Rng) -> (Correction, [usize; 2]) {
    let (legs, [a, b]) = (proposal.legs(), [0; 2].map(|_| rng.below(CROWD)));
    let own = Vec::from_iter((0..CROWD).filter(|&own| legs[own].person == legs[a].person));
    let own = own[rng.below(own.len())];
    let time = legs[a].span.unwrap().start().shifted(1.0 + rng.below(9) as f64);
    match rng.below(10) {
        0 => (Correction::same(track(a), track(b)), [a, b]),
        1 => (Correction::nobody(track(a)), [a, a]),
        2 => (Correction::name(track(a), &format!("person {a}")), [a, a]),
        3..6 => (Correction::different(track(a).until(time), track(a).since(time)), [a, a]),
        _ => (Correction::different(track(a), track(own)), [a, own]),
    }
}

#[test]
fn a_further_correction_renumbers_nobody_whom_it_does_not_concern() {
    for seed in 0..40 {
        let mut rng = Rng::new(seed);
        let (proposal, mut rows) = (crowd(&mut rng), Vec::new());
        let mut before = seconds(&proposal, &rows).unwrap();
        for _ in 0..20 {
            rows.push(any_row(&proposal, &mut rng));
            let Some(after) = seconds(&proposal, &rows) else {
                rows.pop();
                continue;
            };
            // Rows that keep one stretch from several others are applied as one.
            let last = rows.chunk_by(|a, b| part_one_stretch(&a.0, &b.0)).next_back().unwrap();
            let tracks = last.iter().flat_map(|row| row.1);
            let concerned = BTreeSet::from_iter(tracks.flat_map(|own| before[own]));
            for (old, new) in before.as_flattened().iter().zip(after.as_flattened()) {
                assert!(old == new || concerned.contains(old), "seed {seed}: {old} is {new}");
            }
            before = after;
        }
    }
}

#[test]
fn taking_back_any_correction_renumbers_nobody_whom_it_does_not_concern() {
    let mut made_and_kept = 0;
    for seed in 0..40 {
        let mut rng = Rng::new(seed);
        let (proposal, mut rows) = (crowd(&mut rng), Vec::new());
        while rows.len() < 15 {
            rows.push(any_row(&proposal, &mut rng));
            if seconds(&proposal, &rows).is_none() {
                rows.pop();
            }
        }
        let before = seconds(&proposal, &rows).unwrap();
        for place in 0..rows.len() {
            let mut rest = rows.clone();
            let people = |tracks: [usize; 2]| tracks.map(|own| proposal.legs[own].person);
            // It concerns its people as they were linked, and whom other rows tie to those.
            let mut concerned = BTreeSet::from(people(rest.remove(place).1));
            // The rows around it are now applied as one, if they keep one stretch from others.
            if let ([.., above], [below, ..]) = rest.split_at(place)
                && part_one_stretch(&above.0, &below.0)
            {
                concerned.extend(people(above.1));
            }
            for pair in rest.iter().cycle().take(rest.len().pow(2)).map(|row| people(row.1)) {
                if pair.iter().any(|own| concerned.contains(own)) {
                    concerned.extend(pair);
                }
            }
            let Some(after) = seconds(&proposal, &rest) else { continue };
            for own in (0..CROWD).filter(|&own| !concerned.contains(&proposal.legs[own].person)) {
                assert_eq!(before[own], after[own], "seed {seed}, row {place}, track {own}");
                made_and_kept += usize::from(after[own].iter().any(|&number| number > 8));
            }
        }
    }
    assert!(made_and_kept > 1000, "{made_and_kept}");
}

#[test]
fn a_proposal_of_version_1_goes_on_numbering_in_order() {
    let saved = Proposal { numbering: Numbering::InOrder(vec![8]), ..two_people() }.to_state();
    let rows = [[0, 3], [4, 5]].map(|[a, b]| Correction::different(track(a), track(b)));
    assert_eq!(saved.version(), 1);
    assert_eq!(numbers(&Proposal::from_state(&saved).unwrap(), &rows), [1, 1, 8, 8, 2, 9, 0]);
}

#[test]
fn each_half_of_a_split_track_can_be_named_by_its_own_stretch() {
    let mut rows = vec![Correction::different(track(0).until(at(3.0)), track(0).since(at(3.0)))];
    let halves = two_people().corrected(&rows).unwrap().legs()[..2].to_vec();
    rows.extend(
        halves.iter().zip(["anna", "ben"]).map(|(leg, name)| Correction::name(leg.stretch(), name)),
    );
    let people = two_people().corrected(&rows).unwrap();
    let spans = |legs: &[Leg]| Vec::from_iter(legs[..2].iter().map(Leg::span));
    assert_eq!((people.legs().len(), spans(people.legs())), (8, spans(&halves)));
    assert_eq!([3, 1].map(|person| people.name_of(person)), [Some("anna"), Some("ben")]);
}

#[test]
fn a_leg_that_is_kept_from_all_its_neighbors_leaves_alone() {
    let rows = [1, 3].map(|other| Correction::different(track(2), track(other)));
    assert_eq!(numbers(&two_people(), &rows), [1, 1, 5, 1, 2, 2, 0]);
}

#[test]
fn a_group_needs_no_name_and_unknown_tracks_may_be_skipped() {
    let rows = [
        Correction::same(track(4), track(4)).with_group("staff"),
        Correction::name(track(9), "ben"),
    ];
    assert!(two_people().corrected(&rows).is_err());
    let people = two_people().corrected_where_known(&rows).unwrap();
    assert_eq!([1, 2].map(|person| people.group_of(person)), [None, Some("staff")]);
    assert_eq!(people.skipped(), ["correction 2: the camera `door` has no track `9`"]);
}

/// With a gallery's numbers and names, a duplicate, and a visit that ends before its leg.
fn matched(rows: &[Correction]) -> Proposal {
    let visit = |number: usize, person, start: f64, end: f64| {
        Leg::of_visit(person, "door", &number.to_string(), Some(Span::between(at(start), at(end))))
    };
    let visits = [
        visit(0, 40, 0.0, 10.0),
        visit(1, 40, 20.0, 29.0),
        visit(2, 12, 40.0, 50.0),
        visit(3, 12, 60.0, 70.0),
        visit(4, 41, 1.0, 11.0),
    ];
    let known = [(41, Known::new(Some("anna"), Some("staff"), true))];
    two_people().matching(rows, &visits).unwrap().with_known(known)
}

#[test]
fn a_matched_proposal_gives_the_written_result_and_can_still_be_corrected() {
    let rows = [Correction::different(track(0), track(3))];
    let proposal = matched(&rows);
    assert_eq!(numbers(&proposal, &rows), [40, 40, 12, 12, 41, 41, 0]);
    assert_eq!(numbers(&proposal, &[]), [40, 40, 40, 40, 41, 41, 0]);
    let people = proposal.corrected(&rows).unwrap();
    assert_eq!(journeys(people.legs()), [vec![0, 1], vec![4], vec![2, 3]]);
    assert_eq!(people.legs()[1].visit_span().unwrap().end(), at(29.0));
    assert_eq!((people.name_of(41), people.is_returning(41)), (Some("anna"), true));

    let rows = [rows[0].clone(), Correction::same(track(2), track(4))];
    let people = proposal.corrected(&rows).unwrap();
    assert_eq!(people.name_of(people.legs()[2].person().unwrap()), Some("anna"));
}

#[test]
fn an_erased_person_leaves_no_tie_and_the_others_keep_their_numbers() {
    let rows = [Correction::different(track(0), track(3))];
    let proposal = matched(&rows);
    let people = proposal.corrected(&rows).unwrap();
    let rest = proposal.without(&people, |leg| leg.person() == Some(40));
    assert_eq!(numbers(&rest, &[]), [0, 0, 12, 12, 41, 41, 0]);
    assert_eq!(Vec::from_iter(rest.ties.iter().map(|tie| tie.legs)), [[2, 3], [4, 5]]);
    let rest = proposal.without(&people, |leg| leg.person() == Some(41));
    assert!(rest.known.is_empty());
}

#[test]
fn a_saved_proposal_reads_back_and_a_cut_one_is_refused() {
    let mut proposal = matched(&[Correction::different(track(0), track(3))]);
    proposal.ties[1].evidence.add("looks", -2.5);
    proposal.legs[6] = Leg::new("", "a.jpg", Some(at(-3.0).into()), 1.0).with_name("ben");
    let state = proposal.to_state();
    assert_eq!(Proposal::from_state(&state).unwrap(), proposal);
    let bytes = state.bytes("numbers").unwrap();
    for length in 0..bytes.len() {
        assert!(
            Proposal::from_state(&state.clone().with_bytes("numbers", &bytes[..length])).is_err()
        );
    }
}
