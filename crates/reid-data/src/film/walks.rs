//! Who is where, and when.
//!
//! Lengths are in body heights. A room has its middle at 0 and a door at each end of its x axis.

use std::f64::consts::{PI, TAU};

use reid_linalg::Rng;

use super::Film;
use crate::drawing::Looks;

/// Walks are simulated in steps of their own, so that the frame rate does not change them.
const STEP_SECONDS: f64 = 0.1;
const SPEED: f64 = 0.8;

/// The length of two steps.
const STRIDE: f64 = 0.85;
const TURNING_RADIUS: f64 = 0.5;
const PAUSES_PER_SECOND: f64 = 0.04;

/// How far from the middle people wander, and how far the doors are.
const FLOOR: f64 = 1.9;
const DOOR: f64 = 4.6;

/// The deviation of the logarithm of a walker's speed, and of their travel time.
const PACE_SPREAD: f64 = 0.12;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Step {
    pub(super) spot: [f64; 2],
    /// The angle from the x axis toward the y axis.
    pub(super) heading: f64,
    pub(super) gait: f64,
}

/// One person's stay in one room.
pub(super) struct Visit {
    pub(super) person: usize,
    pub(super) looks: Looks,
    pub(super) stature: f64,
    pub(super) room: usize,
    start: f64,
    steps: Vec<Step>,
}

impl Visit {
    pub(super) fn at(&self, time: f64) -> Option<Step> {
        let at = (time >= self.start).then(|| (time - self.start) / STEP_SECONDS)?;
        let [from, to] = self.steps.get(at as usize..)?.first_chunk()?;
        let spot = [0, 1].map(|i| from.spot[i] + at.fract() * (to.spot[i] - from.spot[i]));
        Some(Step { spot, ..*from })
    }
}

pub(super) fn visits(film: &Film) -> Vec<Visit> {
    let mut rng = Rng::new(film.seed);
    let first_looks = rng.bits() as usize;
    let guards = usize::from(film.guard_seconds > 0.0);
    let mut recurring: Vec<_> = (guards..film.people).collect();
    rng.shuffle(&mut recurring);
    recurring.truncate((film.recurring_share * film.people as f64).round() as usize);
    let pairs = (film.look_alike_share * film.people as f64 / 2.0).round() as usize;
    // Look-alikes who arrived together would be told apart just by being seen side by side.
    let half = film.people.div_ceil(2);
    // The last to arrive still have time to cross the floor.
    let between_arrivals = (film.seconds - 25.0).max(film.seconds / 2.0) / film.people as f64;

    let mut visits = Vec::new();
    for person in 0..film.people {
        let rng = &mut Rng::stream(film.seed, 1 + person as u64);
        let own = first_looks.wrapping_add(person);
        let dressed_like = (half..half + pairs).contains(&person).then(|| own.wrapping_sub(half));
        let looks = Looks { person: own, dressed_like };
        let (stature, speed) = (rng.uniform(0.93..1.07), SPEED * pace(rng));
        if person < guards {
            let steps = guard(film.guard_seconds, speed, rng);
            visits.push(Visit { person, looks, stature, room: 0, start: 0.0, steps });
            continue;
        }
        let mut start = (person as f64 + rng.uniform(0.0..1.0)) * between_arrivals;
        let (mut room, mut entry) = (rng.below(film.rooms.len()), any_door(rng));
        let returns = if recurring.contains(&person) { 1 + rng.below(2) } else { 0 };
        for _ in 0..=returns {
            let next = next_room(room, film.rooms.len(), rng);
            // The rooms lie in a row, so the door tells where somebody is going.
            let exit =
                if next == room { any_door(rng) } else { DOOR.copysign(next as f64 - room as f64) };
            let mut goals: Vec<_> = (0..2 + rng.below(3)).map(|_| any_spot(FLOOR, rng)).collect();
            goals.push([exit, 0.0]);
            let heading = if entry < 0.0 { 0.0 } else { PI };
            let first = Step { spot: [entry, rng.uniform(-0.5..0.5)], heading, gait: 0.0 };
            let steps = walk(first, &goals, speed, rng);
            let end = start + STEP_SECONDS * steps.len() as f64;
            visits.push(Visit { person, looks, stature, room, start, steps });
            (start, entry) = match next == room {
                true => (end + rng.uniform(3.0..15.0), exit),
                false => (end + film.travel_seconds * pace(rng), -exit),
            };
            room = next;
        }
    }
    visits
}

/// Where a room's furniture stands: at the rim of the floor, where few people walk.
pub(super) fn furniture(place: u64, room: usize) -> [f64; 2] {
    let rng = &mut Rng::stream(place, !(room as u64));
    [rng.uniform(-0.8..0.8), if rng.chance(0.5) { FLOOR } else { -FLOOR }]
}

fn guard(seconds: f64, speed: f64, rng: &mut Rng) -> Vec<Step> {
    let post = Step { spot: any_spot(FLOOR / 2.0, rng), heading: rng.uniform(0.0..TAU), gait: 0.0 };
    let mut steps = vec![post; (seconds / STEP_SECONDS).ceil() as usize];
    steps.extend(walk(post, &[[any_door(rng), 0.0]], speed, rng));
    steps
}

/// Steers toward each goal in turn, never more sharply than the turning radius.
fn walk(mut step: Step, goals: &[[f64; 2]], speed: f64, rng: &mut Rng) -> Vec<Step> {
    let length = speed * STEP_SECONDS;
    let sharpest = length / TURNING_RADIUS;
    let mut steps = vec![step];
    for goal in goals {
        loop {
            let [x, y] = step.spot;
            let (dx, dy) = (goal[0] - x, goal[1] - y);
            // Anybody who tried to get closer could circle the goal for ever.
            if dx.hypot(dy) < 1.2 * TURNING_RADIUS {
                break;
            }
            let bearing = (dy.atan2(dx) - step.heading + PI).rem_euclid(TAU) - PI;
            step.heading += (0.2 * bearing).clamp(-sharpest, sharpest);
            step.spot = [x + length * step.heading.cos(), y + length * step.heading.sin()];
            step.gait += TAU * length / STRIDE;
            steps.push(step);
            if rng.chance(PAUSES_PER_SECOND * STEP_SECONDS) && x.abs() < FLOOR {
                let pause = (rng.uniform(1.0..4.0) / STEP_SECONDS) as usize;
                steps.resize(steps.len() + pause, Step { gait: 0.0, ..step });
            }
        }
    }
    steps
}

/// Most people go on to another room, if there is one.
fn next_room(room: usize, rooms: usize, rng: &mut Rng) -> usize {
    if rooms > 1 && rng.chance(0.8) { (room + 1 + rng.below(rooms - 1)) % rooms } else { room }
}

fn pace(rng: &mut Rng) -> f64 {
    (PACE_SPREAD * rng.normal()).exp()
}

fn any_door(rng: &mut Rng) -> f64 {
    if rng.chance(0.5) { DOOR } else { -DOOR }
}

fn any_spot(reach: f64, rng: &mut Rng) -> [f64; 2] {
    [rng.uniform(-reach..reach), rng.uniform(-reach..reach)]
}
