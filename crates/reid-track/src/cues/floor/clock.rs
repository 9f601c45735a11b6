//! Shortlists the offsets between two cameras' clocks.

use std::array::from_fn;

use super::homography::Homography;
use super::meetings::SAME_SPOT;
use super::view::{Step, TICK, View, median};

/// The greatest offset that is tried, in ticks: 100 seconds.
const REACH: i64 = 200;

const LAGS: usize = 2 * REACH as usize + 1;

/// Time zones differ by multiples of this many ticks: half an hour.
const ZONE: f64 = 1800.0 / TICK;

/// The pairs of steps at each lag that a search may look at. This bounds its time.
const BUDGET: usize = 15_000;

/// A sample is made of stretches of this many ticks, which hold whole meetings.
const STRETCH: i64 = 30;

/// Its fractional part, in 64 bits.
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// How many offsets are shortlisted. The wrong ones show what chance can explain.
const SHORTLIST: usize = 14;

/// A peak of the vote stands out from this many ticks on either side.
const PEAK_WIDTH: usize = 6;

/// The ticks by which `b`'s clock would be ahead if it were set to another zone than `a`'s. That is
/// likely where two recordings start and end the same number of half hours apart.
pub(super) fn zone(a: &View<'_>, b: &View<'_>) -> Option<i64> {
    let apart = |a: &Step, b: &Step| (((b.tick - a.tick) as f64 / ZONE).round() * ZONE) as i64;
    let start = apart(a.steps.first()?, b.steps.first()?);
    (start != 0 && start == apart(a.steps.last()?, b.steps.last()?)).then_some(start)
}

/// The steps of `a` that a search around the offset `zone` looks at: stretches from all over the
/// recording.
pub(super) fn sample(a: &View<'_>, b: &View<'_>, zone: i64) -> Vec<Step> {
    let work =
        |steps: &[Step]| (steps.len() * b.around(steps[0].tick + zone, REACH).len()).div_ceil(LAGS);
    let stretches =
        a.steps.chunk_by(|a, b| a.tick.div_euclid(STRETCH) == b.tick.div_euclid(STRETCH));
    let mut stretches: Vec<_> = stretches.filter(|steps| work(steps) > 0).enumerate().collect();
    // In this order, any number of the first stretches are evenly spread, and keep in step with no rhythm.
    stretches.sort_by_key(|&(index, _)| (index as u64).wrapping_mul(GOLDEN_RATIO));
    let (mut sample, mut spent) = (Vec::new(), 0);
    for (_, steps) in stretches {
        if spent < BUDGET {
            spent += work(steps).max(steps.len());
            sample.extend(steps);
        }
    }
    sample.sort_by_key(|step: &Step| step.tick);
    sample
}

/// The offsets at which the flow of people in some part of one view follows that in a part of the
/// other. A homography is locally linear, so their velocities correlate whatever it is.
pub(super) fn by_flow(sample: &[Step], b: &View<'_>, zone: i64) -> Vec<f64> {
    let (Some(here), Some(there)) = (Flow::new(sample), Flow::new(&b.steps)) else {
        return Vec::new();
    };
    // For each lag and pair of quarters: the four products of velocities, and their number.
    let mut sums = vec![[[0.0; 5]; 16]; LAGS];
    for own in sample.chunk_by(|a, b| a.tick.div_euclid(STRETCH) == b.tick.div_euclid(STRETCH)) {
        let others = b.around(own[0].tick + zone, REACH + STRETCH).iter();
        let others: Vec<_> = others.map(|step| (step.tick - zone, there.of(step))).collect();
        for step in own {
            let (quarter, [u, v]) = here.of(step);
            for &(tick, (other, [x, y])) in &others {
                if let Some(sums) = sums.get_mut((tick - step.tick + REACH) as usize) {
                    let (sum, terms) =
                        (&mut sums[4 * quarter + other], [u * x, u * y, v * x, v * y, 1.0]);
                    *sum = from_fn(|i| sum[i] + terms[i]);
                }
            }
        }
    }
    let vote = |lag: usize, quarters: usize| {
        // One-way traffic correlates at every lag, so the mean of nearby lags is subtracted.
        let near = &sums[lag.saturating_sub(PEAK_WIDTH)..LAGS.min(lag + PEAK_WIDTH + 1)];
        let usual =
            |i: usize| near.iter().map(|sums| sums[quarters][i]).sum::<f64>() / near.len() as f64;
        let squares = (0..4).map(|i| (sums[lag][quarters][i] - usual(i)).powi(2));
        squares.sum::<f64>() / (usual(4) + STRETCH as f64)
    };
    let votes: Vec<f64> =
        (0..LAGS).map(|lag| (0..16).map(|quarters| vote(lag, quarters)).sum()).collect();
    peaks(&votes, zone)
}

/// The offsets at which a known homography puts the most steps on one spot.
pub(super) fn by_place(
    sample: &[Step],
    b: &View<'_>,
    zone: i64,
    homography: &Homography,
) -> Vec<f64> {
    let mut votes = [0.0; LAGS];
    for step in sample {
        let Some(spot) = homography.forward(step.spot) else { continue };
        for other in b.around(step.tick + zone, REACH) {
            let closeness = 1.0 - other.spot.distance(spot) / SAME_SPOT;
            votes[(other.tick - zone - step.tick + REACH) as usize] += closeness.max(0.0);
        }
    }
    peaks(&votes, zone)
}

fn peaks(votes: &[f64], zone: i64) -> Vec<f64> {
    let is_peak = |&lag: &usize| {
        let near = &votes[lag.saturating_sub(2)..LAGS.min(lag + 3)];
        votes[lag] > 0.0 && near.iter().all(|vote| *vote <= votes[lag])
    };
    let mut lags: Vec<_> = (0..LAGS).filter(is_peak).collect();
    lags.sort_by(|a, b| votes[*b].total_cmp(&votes[*a]));
    lags.iter().take(SHORTLIST).map(|&lag| (lag as i64 - REACH + zone) as f64 * TICK).collect()
}

/// Splits a view into equally busy halves each way, and evens out its foreshortening.
struct Flow {
    middle: [f64; 2],
    pace: [f64; 2],
}

impl Flow {
    fn new(steps: &[Step]) -> Option<Self> {
        let usual = |value: &dyn Fn(&Step) -> f64| {
            median(steps.iter().step_by(steps.len() / BUDGET + 1).map(value).collect())
        };
        let pace = |axis: usize| usual(&|step| step.velocity[axis].abs() / step.spot.height);
        let middle = [usual(&|step| step.spot.x)?, usual(&|step| step.spot.y)?];
        Some(Self { middle, pace: [pace(0)?, pace(1)?].map(|pace| pace.max(f64::EPSILON)) })
    }

    /// A step's quarter and velocity. That saturates, lest a tracker's jump outvote the walks.
    fn of(&self, step: &Step) -> (usize, [f64; 2]) {
        let Step { spot, velocity, .. } = step;
        let quarter =
            2 * usize::from(spot.x > self.middle[0]) + usize::from(spot.y > self.middle[1]);
        let [x, y] = from_fn(|axis| velocity[axis] / spot.height / self.pace[axis]);
        let length = (1.0 + x * x + y * y).sqrt();
        (quarter, [x / length, y / length])
    }
}
