//! One camera shows both at once, so they are two, unless one box lies on the other.
//!
//! The reverse holds too. On a site where most people meet, two who are seen much and never together
//! are likely one.

use reid_core::{
    BoundingBox, Component, Context, Cue, Error, ErrorKind, FittedCue, Result, Sighting, Tracklet,
};

use super::near::within;
use crate::cutting::frame_seconds;

const NAME: &str = "side by side";

/// It is finite, as a tracklet may itself hold a few boxes of somebody else.
const EVIDENCE_PER_SECOND: f32 = -8.0;

/// Without boxes nothing speaks for a duplicate, and no other cue outweighs this.
const WITHOUT_BOXES: f32 = -1000.0;

/// A box that has this share of it inside another may be a second box on one person.
const DUPLICATE_SHARE: f32 = 0.7;

/// All pairs of those that start at once are held, and no view shows more people than this.
const MOST_AT_ONCE: usize = 1000;

/// Being seen at once by one camera.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SideBySide;

impl SideBySide {
    /// The cue, which has no parameters.
    pub fn new() -> Self {
        Self
    }
}

impl Component for SideBySide {}

impl Cue for SideBySide {
    fn fit(&self, tracklets: &[Tracklet], _: &Context) -> Result<Box<dyn FittedCue>> {
        let timed = tracklets
            .iter()
            .filter_map(|own| Some((own.camera(), own.span()?.start(), own.track())));
        let mut starts = Vec::from_iter(timed);
        starts.sort_unstable();
        starts.dedup();
        let mut at_once = starts.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        if let Some(own @ [(camera, time, _), ..]) = at_once.find(|own| own.len() > MOST_AT_ONCE) {
            let message = format!(
                "{} tracks of the camera `{camera}` have the time {time}, which is over the limit of \
                 {MOST_AT_ONCE} at once; give finer times, or none",
                own.len()
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok(Box::new(Self))
    }
}

impl FittedCue for SideBySide {
    fn name(&self) -> &str {
        NAME
    }

    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32> {
        Ok(if !a.is_beside(b) || a.track() == b.track() {
            0.0
        } else if a.sightings().is_empty() || b.sightings().is_empty() {
            WITHOUT_BOXES
        } else {
            EVIDENCE_PER_SECOND * seconds_apart(a, b)
        })
    }

    fn pairs(&self, tracklets: &[Tracklet]) -> Option<Vec<[usize; 2]>> {
        Some(within(tracklets, 0.0))
    }
}

fn seconds_apart(a: &Tracklet, b: &Tracklet) -> f32 {
    let (a, b) = (a.sightings(), b.sightings());
    let at_once = a.iter().flat_map(|own| {
        let others = b[b.partition_point(|other| other.time() < own.time())..].iter();
        others
            .take_while(|other| other.time() == own.time())
            .map(|other| [*own, *other].map(Sighting::bounds))
    });
    let is_duplicate =
        |&[a, b]: &[BoundingBox; 2]| a.shared_area(b) >= DUPLICATE_SHARE * a.area().min(b.area());
    let frames = at_once.filter(|boxes| !is_duplicate(boxes)).count();
    frames as f32 * frame_seconds([a, b]).unwrap_or(0.1) as f32
}

/// The evidence of two people never being seen side by side.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct NeverTogether {
    /// The share of all pairs of tracks that are.
    pub(crate) meeting_share: f32,
}

impl NeverTogether {
    pub(crate) const NAME: &str = NAME;

    /// For people who were seen this many times each. Strangers' meetings come in bursts, so their
    /// number is taken as geometric, and none has the chance `1 / (1 + expected)`.
    pub(crate) fn log_odds(self, visits: [f32; 2]) -> f32 {
        (self.meeting_share * visits[0] * visits[1]).ln_1p()
    }
}
