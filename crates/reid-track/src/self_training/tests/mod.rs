//! Pseudo-labels and travel times, on synthetic codes.

mod candidates;
mod travel;

use reid_core::Time;
use reid_linalg::Rng;

use crate::Track;

const TRAVEL_SECONDS: f64 = 45.0;

fn cameras() -> [String; 2] {
    ["door", "hall"].map(str::to_owned)
}

fn track(camera: usize, seconds: f64) -> Track {
    Track { camera, span: Some(Time::from_seconds(seconds).unwrap().into()), person: None }
}

/// Person `n` has the tracks `2n` at the door and `2n + 1` in the hall.
fn walks(people: usize, rng: &mut Rng) -> Vec<Track> {
    let walk = |_| {
        let start = rng.uniform(0.0..10.0 * people as f64);
        [track(0, start), track(1, start + TRAVEL_SECONDS + 4.0 * rng.normal())]
    };
    (0..people).flat_map(walk).collect()
}

fn true_people(count: usize) -> Vec<Vec<usize>> {
    (0..count).map(|person| vec![2 * person, 2 * person + 1]).collect()
}
