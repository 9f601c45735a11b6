//! The tracker says that neighboring pieces of one track are one person.
//!
//! It is nearly always right, unless it had lost the person or another box came between.

use reid_core::{Component, Context, Cue, FittedCue, Result, Sighting, Tracklet};

use super::near::in_turn;
use crate::cutting::{LONGEST_BLINK, frame_seconds};

/// Its word where nothing came between, where another box did, and after a gap.
const FIRM: f32 = 5.0;
const AFTER_CROSSING: f32 = 2.5;
const AFTER_GAP: f32 = 1.5;

/// Boxes that overlap by this much can be mistaken for each other.
const CROSSING_OVERLAP: f32 = 0.2;

/// The tracker's word.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Tracker;

impl Tracker {
    /// The cue, which has no parameters.
    pub fn new() -> Self {
        Self
    }
}

impl Component for Tracker {}

impl Cue for Tracker {
    fn fit(&self, _: &[Tracklet], _: &Context) -> Result<Box<dyn FittedCue>> {
        Ok(Box::new(Self))
    }
}

impl FittedCue for Tracker {
    fn name(&self) -> &str {
        "tracker"
    }

    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32> {
        if a.track() != b.track() || a.place().abs_diff(b.place()) != 1 {
            return Ok(0.0);
        }
        let Some((before, after, gap)) = in_turn(a, b).filter(|_| !a.sightings().is_empty()) else {
            return Ok(FIRM);
        };
        let (before, after) = (before.sightings(), after.sightings());
        let step = frame_seconds([before, after]).unwrap_or(0.0);
        let around = before[before.len() / 2..].iter().chain(&after[..after.len().div_ceil(2)]);
        Ok(if f64::from(gap) > LONGEST_BLINK.max(1.5 * step) {
            AFTER_GAP
        } else if around.copied().map(Sighting::overlap).any(|own| own >= CROSSING_OVERLAP) {
            AFTER_CROSSING
        } else {
            FIRM
        })
    }

    fn pairs(&self, tracklets: &[Tracklet]) -> Option<Vec<[usize; 2]>> {
        let mut order = Vec::from_iter(0..tracklets.len());
        order.sort_by_key(|&at| (tracklets[at].track(), tracklets[at].place()));
        let neighbors = order.array_windows().copied();
        Some(neighbors.filter(|&[a, b]| tracklets[a].track() == tracklets[b].track()).collect())
    }
}
