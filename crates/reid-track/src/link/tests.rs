use reid_core::Context;
use reid_linalg::Rng;

use super::agglomerate::{Judge, agglomerate};
use super::{Problem, Shot, Solution};
use crate::people::People;
use crate::{Gauge, Look, Span, Step, Timetable, Track, runs};

/// The mean of a table over all pairs of two people's pieces.
struct Table(Vec<Vec<f32>>);

impl Table {
    fn mean(&self, own: &[usize], others: &[usize]) -> f32 {
        let pairs =
            own.iter().flat_map(|&a| others.iter().map(move |&b| self.0[a.max(b)][a.min(b)]));
        pairs.sum::<f32>() / (own.len() * others.len()) as f32
    }
}

impl Judge for Table {
    fn margin(&self, people: &People, [a, b]: [usize; 2]) -> f32 {
        self.mean(people.with(a), people.with(b))
    }

    fn absorb(&mut self, _: usize, _: usize) {}
}

fn by_brute_force(table: &Table, excludes: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut groups = Vec::from_iter((0..table.0.len()).map(|piece| vec![piece]));
    loop {
        let pairs = (0..groups.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let allowed = pairs.filter(|&(a, b)| {
            !groups[a].iter().any(|&x| groups[b].iter().any(|&y| excludes(x, y)))
        });
        let scored = allowed.map(|(a, b)| (table.mean(&groups[a], &groups[b]), a, b));
        let Some((_, a, b)) = scored.filter(|best| best.0 > 0.0).max_by(|x, y| x.0.total_cmp(&y.0))
        else {
            groups.iter_mut().for_each(|own| own.sort_unstable());
            return groups;
        };
        let moved = groups.remove(a);
        groups[b].extend(moved);
    }
}

#[test]
fn agglomerating_equals_brute_force() {
    for seed in 0..40 {
        let mut rng = Rng::new(seed);
        let count = 2 + rng.below(30);
        let mut table = Table(
            (0..count).map(|a| (0..a).map(|_| rng.normal() as f32 - 0.3).collect()).collect(),
        );
        let excludes = |a: usize, b: usize| (a * b + a + b).is_multiple_of(11);
        let mut people = People::new(&vec![Track { camera: 0, span: None, person: None }; count]);
        let edges = (0..count).flat_map(|a| (0..a).map(move |b| [b, a])).collect();
        agglomerate(&mut people, edges, &mut table, &excludes, &Context::new()).unwrap();
        assert_eq!(people.groups(), by_brute_force(&table, excludes), "seed {seed}");
    }
}

/// A box that moves at `speed` for ten frames a second. `looks` gives its code at each time.
struct Walker<'a> {
    seconds: [f64; 2],
    left_at_0: f32,
    speed: f32,
    looks: &'a dyn Fn(f64) -> [f32; 4],
}

fn solve(walkers: &[Walker<'_>]) -> Solution {
    let (mut tracks, mut shots) = (Vec::new(), Vec::new());
    for (track, Walker { seconds: [start, end], left_at_0, speed, looks }) in
        walkers.iter().enumerate()
    {
        let times = (0..).map(|frame| start + 0.1 * f64::from(frame)).take_while(|time| time < end);
        let step = |seconds: f64| Step {
            seconds,
            bounds: [left_at_0 + speed * seconds as f32, 0.0, 40.0, 100.0],
            cover: 0.0,
        };
        let steps = Vec::from_iter(times.map(step));
        tracks.push(Track { camera: 0, span: Span::of([*start, *end]), person: None });
        shots.extend(runs(&steps).into_iter().map(|run| {
            let look = Look::of(&looks(steps[run.shown[0]].seconds)).with_weight(3.0);
            Shot { track, span: run.span, look, motion: run.motion }
        }));
    }
    let problem = Problem {
        tracks: &tracks,
        shots: &shots,
        gauge: Gauge { opaque: None },
        timetable: &Timetable::default(),
        same: &[],
        different: &[],
        caution: 0.0,
        threshold: &|_| None,
    };
    problem.solve(&Context::new()).unwrap()
}

const ANN: [f32; 4] = [1.0, 0.0, 0.0, 0.0];
const BOB: [f32; 4] = [0.0, 1.0, 0.0, 0.0];
const EVE: [f32; 4] = [0.0, 0.0, 1.0, 0.0];

#[test]
fn two_tracks_that_swap_are_cut_and_joined_crosswise() {
    let (first, second) =
        (|at| if at < 6.0 { ANN } else { BOB }, |at| if at < 6.0 { BOB } else { ANN });
    let walker = |left_at_0, looks| Walker { seconds: [0.0, 11.95], left_at_0, speed: 50.0, looks };
    let eve = |left_at_0| Walker { seconds: [0.0, 11.95], left_at_0, speed: 0.0, looks: &|_| EVE };
    let solution = solve(&[walker(0.0, &first), walker(50.0, &second), eve(900.0)]);
    assert_eq!(solution.people, [vec![0, 3], vec![1, 2], vec![4]]);
}

#[test]
fn position_and_speed_decide_between_two_who_look_half_alike() {
    let in_shade = |_| [0.65, 0.0, 0.0, 0.76];
    for (offsets, expected) in
        [([0.0, 400.0], [vec![0, 1], vec![2]]), ([400.0, 0.0], [vec![0, 2], vec![1]])]
    {
        let later =
            |left_at_0| Walker { seconds: [7.0, 13.0], left_at_0, speed: 50.0, looks: &in_shade };
        let other =
            |left_at_0, looks| Walker { seconds: [0.0, 40.0], left_at_0, speed: 0.0, looks };
        let first = Walker { seconds: [0.0, 6.0], left_at_0: 0.0, speed: 50.0, looks: &|_| ANN };
        let solution = solve(&[
            first,
            later(offsets[0]),
            later(offsets[1]),
            other(2e3, &|_| BOB),
            other(3e3, &|_| EVE),
        ]);
        assert_eq!(solution.people[..2], expected);
    }
}
