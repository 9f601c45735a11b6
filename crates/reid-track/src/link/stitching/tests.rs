use std::collections::BTreeSet;
use std::ops::Range;

use reid_core::{BoundingBox, Cue, Sighting, Time};
use reid_linalg::Rng;

use super::*;
use crate::Corrections;
use crate::cues::{Motion, SideBySide, Tracker};

const PEOPLE: usize = 5;
const ROUNDS: usize = 24;

/// Generated tracklets, and the person of each.
#[derive(Default)]
struct Hall {
    tracklets: Vec<Tracklet>,
    truth: Vec<usize>,
}

impl Hall {
    /// Every 20 seconds, everybody crosses the view in a lane of their own, under a new track.
    fn busy() -> Self {
        let mut hall = Self::default();
        for (round, person) in (0..ROUNDS * PEOPLE).map(|at| (at / PEOPLE, at % PEOPLE)) {
            let start = 20 * round + person;
            hall.add(person, start..start + 12, |seconds| 60.0 * (seconds - start as f32));
        }
        hall
    }

    /// A track over some `seconds`, whose box is at `left` at each moment.
    fn add(&mut self, person: usize, seconds: Range<usize>, left: impl Fn(f32) -> f32) {
        let track = self.tracklets.last().map_or(0, |last| last.track() + 1);
        let (mut outfit, mut noise) = (Rng::new(person as u64), Rng::stream(99, track as u64));
        let outfit = [(); 32].map(|()| outfit.normal() + 0.3 * noise.normal());
        for (place, second) in seconds.enumerate() {
            let sighting = |step: u8| {
                let seconds = second as f32 + 0.2 * f32::from(step);
                let bounds = BoundingBox::new(left(seconds), 150.0 * person as f32, 40.0, 100.0);
                Sighting::new(Time::default().shifted(seconds.into()), bounds)
            };
            let code = outfit.iter().map(|own| (own + 0.3 * noise.normal()) as f32).collect();
            let tracklet = Tracklet::new("hall", track).with_place(place).with_code(code, 1.0);
            self.tracklets.push(tracklet.with_sightings((0..5).map(sighting).collect()));
            self.truth.push(person);
        }
    }

    fn solve(&self, windows: usize, corrections: Corrections) -> Solution {
        let (tracklets, cx) = (&self.tracklets, Context::new());
        let cues: [&dyn Cue; 3] = [&Tracker::new(), &Motion::new(), &SideBySide::new()];
        let cues = cues.map(|cue| cue.fit(tracklets, &cx).unwrap().into()).to_vec();
        let problem = Problem::new(tracklets, cues).with_corrections(corrections);
        solve(&problem, &Windows::new(tracklets, windows), &cx).unwrap()
    }

    #[track_caller]
    fn assert_right(&self, solution: &Solution) {
        let pairs = BTreeSet::from_iter(self.truth.iter().zip(solution.people()));
        let count = BTreeSet::from_iter(&self.truth).len();
        assert!(pairs.iter().all(|(_, person)| person.is_some()), "{pairs:?}");
        assert_eq!([pairs.len(), solution.person_count()], [count; 2], "{pairs:?}");
    }

    fn person_of(&self, track: usize, solution: &Solution) -> Option<usize> {
        solution.people()[self.tracklets.iter().position(|own| own.track() == track).unwrap()]
    }
}

#[test]
fn windows_give_the_true_people_and_a_link_for_each_later_track() {
    let hall = Hall::busy();
    let solution = hall.solve(5, Corrections::new());
    hall.assert_right(&solution);
    let mut linked = BTreeSet::new();
    for link in solution.links() {
        let [a, b] = link.tracklets();
        assert_eq!(hall.truth[a], hall.truth[b]);
        assert!(link.evidence().log_odds() < joining::JOINED_BEFORE.1 / 2.0, "{link:?}");
        linked.extend([a, b].map(|at| hall.tracklets[at].track()));
    }
    assert_eq!(linked.len(), ROUNDS * PEOPLE);
}

#[test]
fn over_many_windows_a_guard_is_one_person_and_passers_by_are_many() {
    let mut hall = Hall::default();
    for (round, lane) in (0..80 * PEOPLE).map(|at| (at / PEOPLE, at % PEOPLE)) {
        let (start, person) =
            (20 * round + lane, if lane == 0 { 0 } else { PEOPLE * round + lane });
        hall.add(person, start..start + 6, |seconds| 60.0 * (seconds - start as f32));
    }
    let solution = hall.solve(20, Corrections::new());
    let pairs = BTreeSet::from_iter(hall.truth.iter().zip(solution.people()));
    assert_eq!(pairs.iter().filter(|own| *own.0 == 0).count(), 1);
    // Among 320 random outfits, a few are alike.
    assert!((315..=321).contains(&solution.person_count()), "{}", solution.person_count());
}

#[test]
fn somebody_who_stands_still_for_whole_windows_is_no_furniture() {
    let mut hall = Hall::busy();
    hall.add(PEOPLE, 0..20 * ROUNDS, |seconds| 60.0 * seconds.clamp(230.0, 240.0));
    hall.assert_right(&hall.solve(5, Corrections::new()));
}

#[test]
fn pins_hold_between_windows() {
    let (mut hall, last) = (Hall::busy(), (ROUNDS - 1) * PEOPLE);
    let late = 20 * ROUNDS + 5;
    hall.add(PEOPLE, late..late + 12, |seconds| 60.0 * (seconds - late as f32));
    hall.add(PEOPLE + 1, 0..12, |seconds| 60.0 * seconds);
    let strangers = [ROUNDS * PEOPLE, ROUNDS * PEOPLE + 1];
    let solution = hall.solve(5, Corrections::new().with_different([0, last]).with_same(strangers));
    let people = |tracks: [usize; 2]| tracks.map(|track| hall.person_of(track, &solution).unwrap());
    assert!(matches!(people([0, last]), [a, b] if a != b));
    assert!(matches!(people(strangers), [a, b] if a == b));
}

#[test]
fn a_person_keeps_one_box_in_a_frame() {
    let mut hall = Hall::default();
    (0..2).for_each(|_| hall.add(0, 0..1, |_| 0.0));
    let found = duplicates(&hall.tracklets, &[Some(0); 2], vec![[0, 2]]);
    assert_eq!(found, [[0, 2], [1, 0], [1, 1], [1, 3], [1, 4]]);
    assert!(duplicates(&hall.tracklets, &[Some(0), Some(1)], Vec::new()).is_empty());
}

#[test]
fn furniture_alone_is_nobody() {
    let mut hall = Hall::default();
    hall.add(0, 0..90, |_| 0.0);
    let solution = hall.solve(3, Corrections::new());
    assert_eq!((solution.person_count(), solution.people()), (0, &[None; 90][..]));
}
