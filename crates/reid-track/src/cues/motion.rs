//! A tracklet starts where another was heading, at the same size.
//!
//! Lengths are in body heights, so they suit any camera. How far one person strays from a straight
//! line grows with the gap, and is measured within the site's own tracks. A stranger starts anywhere
//! nearby.

use reid_core::{Component, Context, Cue, FittedCue, Result, Sighting, Tracklet};

use super::near::{in_turn, within};
use crate::statistics::median;

/// Beyond this gap, position and speed say nothing.
pub(super) const LONGEST_GAP: f32 = 2.5;

/// Several tracklets before a gap foretell the same thing, so the earlier ones fade with this time.
const FADING_SECONDS: f32 = 1.5;

/// One person's spread right after a tracklet, where a box is lost or found and so sits badly.
const FIRST_SPREAD: f32 = 0.08;

/// What the spread gains with each second, until the site's own tracks outweigh it.
const USUAL_DRIFT: f32 = 0.2;
const USUAL_DRIFT_PAIRS: usize = 20;

/// Those whom a tracker loses stray this much farther than those whom it follows.
const DRIFT_AFTER_LOSS: f32 = 1.5;

/// Over a shorter time, boxes jitter more than they move.
const SHORTEST_SECONDS: f32 = 0.5;

/// The spread of the logarithm of a box's height, at once and for each second.
const GROWTH_SPREAD: f32 = 0.1;

/// The area in which a stranger may start, over 2π.
const STRANGERS_AREA: f32 = 0.08;

/// The share of people who turn or stop, and then get anywhere that a brisk walk reaches.
const TURNING_SHARE: f32 = 0.05;
const BRISK_SPEED: f32 = 1.2;

/// Position, speed and size across short gaps on one camera.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Motion;

impl Motion {
    /// The cue, which has no parameters.
    pub fn new() -> Self {
        Self
    }

    /// The cue as it is fitted to no tracks.
    pub(crate) fn usual() -> Box<dyn FittedCue> {
        Box::new(Walking { drift: USUAL_DRIFT })
    }
}

impl Component for Motion {}

impl Cue for Motion {
    fn fit(&self, tracklets: &[Tracklet], _: &Context) -> Result<Box<dyn FittedCue>> {
        let pairs = within(tracklets, LONGEST_GAP.into()).into_iter();
        let pairs = pairs.map(|pair| pair.map(|at| &tracklets[at]));
        let steps =
            pairs.filter(|[a, b]| a.track() == b.track()).filter_map(|[a, b]| Step::of(a, b));
        let drifts =
            steps.filter(|step| step.gap > SHORTEST_SECONDS).map(|step| step.miss / step.gap);
        let drifts =
            drifts.map(|own| own * DRIFT_AFTER_LOSS).chain([USUAL_DRIFT; USUAL_DRIFT_PAIRS]);
        let drift = median(drifts.collect()).unwrap_or(USUAL_DRIFT);
        Ok(Box::new(Walking { drift }))
    }
}

/// From the end of one tracklet to the start of a later one.
struct Step {
    gap: f32,
    /// How far the later one starts from where their speeds point.
    miss: f32,
    /// The logarithm of the ratio of their heights.
    growth: f32,
}

impl Step {
    fn of(a: &Tracklet, b: &Tracklet) -> Option<Self> {
        let (before, after, gap) = in_turn(a, b).filter(|&(.., gap)| gap <= LONGEST_GAP)?;
        let (before, after) = (before.sightings(), after.sightings());
        let (from, to) = (before.last()?.center(), after.first()?.center());
        let (speeds, heights) = ([before, after].map(velocity), [before, after].map(height));
        let [x, y] = [0, 1]
            .map(|axis| to[axis] - from[axis] - gap * speeds[0][axis].midpoint(speeds[1][axis]));
        let miss = x.hypot(y) / heights[0].midpoint(heights[1]);
        miss.is_finite().then(|| Self { gap, miss, growth: (heights[1] / heights[0]).ln() })
    }
}

fn velocity(sightings: &[Sighting]) -> [f32; 2] {
    let (first, last) = (sightings[0], sightings[sightings.len() - 1]);
    let seconds = (last.time() - first.time()).max(SHORTEST_SECONDS.into()) as f32;
    [0, 1].map(|axis| (last.center()[axis] - first.center()[axis]) / seconds)
}

fn height(sightings: &[Sighting]) -> f32 {
    sightings.iter().map(|own| own.height()).sum::<f32>() / sightings.len() as f32
}

#[derive(Debug)]
struct Walking {
    /// What one person's spread gains with each second.
    drift: f32,
}

impl Component for Walking {}

impl FittedCue for Walking {
    fn name(&self) -> &str {
        "motion"
    }

    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32> {
        let Some(Step { gap, miss, growth }) = Step::of(a, b) else { return Ok(0.0) };
        let spread = FIRST_SPREAD + self.drift * gap;
        let deviations = (miss / spread).powi(2) + (growth / GROWTH_SPREAD / (1.0 + gap)).powi(2);
        let straight = STRANGERS_AREA / spread.powi(2) * (-deviations / 2.0).exp();
        let out_of_reach = (miss - BRISK_SPEED * gap - 4.0 * FIRST_SPREAD).max(0.0);
        let turning = TURNING_SHARE * (-3.0 * out_of_reach).exp();
        Ok((straight + turning).ln().clamp(-5.0, 3.0) * (-gap / FADING_SECONDS).exp())
    }

    fn pairs(&self, tracklets: &[Tracklet]) -> Option<Vec<[usize; 2]>> {
        Some(within(tracklets, LONGEST_GAP.into()))
    }
}
