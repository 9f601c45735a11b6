//! The suite, on the built-in cues and on faulty ones.

use std::sync::atomic::{AtomicUsize, Ordering};

use reid_core::{Component, Context, Cue, FittedCue, Registry, Result, State, Tracklet};
use reid_track::cues::{Floor, Motion, SharedFloors, SideBySide, Tracker};
use reid_track::suite::{check, check_with_registry};

#[test]
fn the_tracker_passes() -> Result<()> {
    check(&Tracker::new())
}

#[test]
fn motion_passes() -> Result<()> {
    check(&Motion::new())
}

#[test]
fn side_by_side_passes() -> Result<()> {
    check(&SideBySide::new())
}

/// The floor, which counts the sites on which it has something to say.
#[derive(Debug, Default)]
struct WatchedFloor(AtomicUsize);

impl Component for WatchedFloor {}

impl Cue for WatchedFloor {
    fn fit(&self, tracklets: &[Tracklet], cx: &Context) -> Result<Box<dyn FittedCue>> {
        let fitted = Floor::new().fit(tracklets, cx)?;
        self.0.fetch_add(fitted.findings().len(), Ordering::Relaxed);
        Ok(fitted)
    }
}

#[test]
fn the_floor_passes_and_not_by_keeping_silent() {
    let (floor, mut registry) = (WatchedFloor::default(), Registry::new());
    SharedFloors::register(&mut registry);
    check_with_registry(&floor, &registry).unwrap();
    assert!(floor.0.into_inner() > 0);
}

/// Says `weight` of the first two pieces of each track, unless it has a fault.
#[derive(Debug, Clone, Copy)]
struct Faulty {
    fault: &'static str,
    weight: f32,
}

impl Component for Faulty {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("faulty", 1))
    }
}

impl Cue for Faulty {
    fn fit(&self, _: &[Tracklet], _: &Context) -> Result<Box<dyn FittedCue>> {
        static FITS: AtomicUsize = AtomicUsize::new(0);
        let weight = match self.fault {
            "restless" => FITS.fetch_add(1, Ordering::Relaxed) as f32,
            "forgetful" => 2.0,
            _ => self.weight,
        };
        Ok(Box::new(Self { weight, ..*self }))
    }
}

impl FittedCue for Faulty {
    fn name(&self) -> &str {
        "faulty"
    }

    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32> {
        Ok(match self.fault {
            _ if a.track() != b.track() || a.place() + b.place() != 1 => 0.0,
            "needs boxes" => 1.0 / a.sightings().len() as f32,
            "one-sided" => a.place() as f32,
            _ => self.weight,
        })
    }

    fn pairs(&self, tracklets: &[Tracklet]) -> Option<Vec<[usize; 2]>> {
        let neighbors = (1..tracklets.len()).map(|at| [at - 1, at]);
        Some(match self.fault {
            "incomplete" => neighbors.skip(1).collect(),
            "repeats" => neighbors.flat_map(|[a, b]| [[a, b], [b, a]]).collect(),
            "out of range" => neighbors.chain([[0, tracklets.len()]]).collect(),
            _ => neighbors.collect(),
        })
    }
}

#[test]
fn each_fault_is_caught_and_named() {
    let mut registry = Registry::new();
    registry.add_cue_loader("faulty", 1, |_, _| Ok(Box::new(Faulty { fault: "", weight: 1.0 })));
    let outcome = |fault| check_with_registry(&Faulty { fault, weight: 1.0 }, &registry);
    outcome("").unwrap();
    for (fault, words) in [
        ("needs boxes", "- no boxes: the evidence of 0 and 1 is not finite"),
        ("one-sided", "in the other order"),
        ("incomplete", "leaves out 0 and 1"),
        ("repeats", "twice"),
        ("out of range", "no pair"),
        ("restless", "two fits"),
        ("forgetful", "the loaded cue differs"),
    ] {
        let message = outcome(fault).unwrap_err().to_string();
        assert!(message.contains(words), "{fault}: {message}");
    }
}
