//! Adjusts a clock offset and a homography to the pairs of steps that show one person.

use super::homography::{Homography, Spot};
use super::meetings::{Meetings, Pair, SAME_SPOT};
use super::view::TICK;

/// The change of offset, in seconds, over which the slope of the lateness is measured.
const PROBE: f64 = 0.1;

/// The slope is taken to be at least this, lest noise throw the clock about.
const LEAST_SLOPE: f64 = 0.02;

/// The matches of a homography, with Cauchy weights so that hidden feet do not bend a fit.
pub(super) struct Matches<'a> {
    pairs: Vec<(Pair<'a>, f64)>,
    rest: f64,
}

impl<'a> Matches<'a> {
    pub(super) fn new(meetings: &Meetings<'a>, homography: &Homography) -> Self {
        let weigh = |pair| {
            let distance = homography.distance(meetings.spots(pair))?;
            Some((pair, 1.0 / (1.0 + (3.0 * distance / SAME_SPOT).powi(2))))
        };
        let pairs = meetings.matches(homography).into_iter().filter_map(weigh).collect();
        Self { pairs, rest: meetings.rest }
    }

    /// The best change of offset for a fixed homography.
    pub(super) fn clock(&self, homography: &Homography) -> f64 {
        self.lateness(0.0, homography).clamp(-TICK, TICK)
    }

    /// The best change of offset and the homography that goes with it.
    ///
    /// Where most people walk one way, a shift of the floor nearly makes up for a wrong clock, and
    /// fitting the two in turn would crawl. So the secant method finds where no lateness is left.
    pub(super) fn clock_and_floor(&self) -> Option<(f64, Homography)> {
        let left = |change| Some(self.lateness(change, &self.floor(change)?));
        let (now, probed) = (left(0.0)?, left(PROBE)?);
        let change = (now / ((now - probed) / PROBE).max(LEAST_SLOPE)).clamp(-TICK, TICK);
        Some((change, self.floor(change)?))
    }

    fn spots(&self, [a, b]: Pair<'_>, change: f64) -> [Spot; 2] {
        [a.spot, b.after(self.rest + change)]
    }

    /// The best homography after a `change` of offset.
    pub(super) fn floor(&self, change: f64) -> Option<Homography> {
        Homography::fit(self.pairs.iter().map(|&(pair, weight)| (self.spots(pair, change), weight)))
    }

    /// The seconds by which the second camera's people trail the first's, by least squares.
    fn lateness(&self, change: f64, homography: &Homography) -> f64 {
        let (mut along, mut speeds) = (0.0, f64::EPSILON);
        for &(pair, weight) in &self.pairs {
            let ([a, b], [across, down]) = (self.spots(pair, change), pair[1].velocity);
            let Some(a) = homography.forward(a) else { continue };
            let weight = weight / b.height.powi(2);
            along += weight * ((a.x - b.x) * across + (a.y - b.y) * down);
            speeds += weight * (across * across + down * down);
        }
        along / speeds
    }
}
