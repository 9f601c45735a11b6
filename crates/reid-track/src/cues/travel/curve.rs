//! The evidence for each gap, on a grid that is fine near the typical gap and coarse far from it.

use std::sync::Arc;

/// The bounds of the ratio whose logarithm is the evidence.
pub(super) const LEAST_RATIO: f64 = 0.1;
const MOST_RATIO: f64 = 300.0;

/// The grid follows the bits of an `f32`: 32 steps for each doubling of `FIRST_SECONDS` plus the
/// distance from the anchor. So the first steps are one second, and the last is at 12 days.
const FIRST_SECONDS: f32 = 32.0;
const DROPPED_BITS: u32 = 18;
const STEPS: usize = 32 * 15;
pub(super) const POINTS: usize = 2 * STEPS;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Curve {
    /// The median gap.
    pub(crate) anchor: i64,
    /// The mean evidence of a match that the curve has not seen.
    pub(crate) information: f32,
    pub(super) evidence: Arc<[f32]>,
}

impl Curve {
    pub(super) fn new(anchor: i64, information: f32, ratio: impl Fn(i64) -> f64) -> Self {
        let evidence = |point| bounded_evidence(ratio(anchor + offset_of(point))) as f32;
        Self { anchor, information, evidence: (0..POINTS).map(evidence).collect() }
    }

    #[inline]
    pub(crate) fn at(&self, gap: i64) -> f32 {
        let offset = gap.saturating_sub(self.anchor);
        let shifted = offset.unsigned_abs() as f32 * 1e-6 + FIRST_SECONDS;
        let step = ((shifted.to_bits() - FIRST_SECONDS.to_bits()) >> DROPPED_BITS) as usize;
        let step = step.min(STEPS - 1);
        self.evidence[if offset < 0 { STEPS - 1 - step } else { STEPS + step }]
    }

    pub(super) fn peak(&self) -> i64 {
        let most = self.evidence.iter().copied().fold(f32::MIN, f32::max);
        let first = self.evidence.iter().position(|&value| value == most).unwrap_or(STEPS);
        let length = self.evidence[first..].iter().take_while(|&&value| value == most).count();
        self.anchor + offset_of(first + length / 2)
    }
}

pub(super) fn bounded_evidence(ratio: f64) -> f64 {
    (LEAST_RATIO + (1.0 - LEAST_RATIO) * ratio.min(MOST_RATIO)).ln()
}

/// The middle of a point's step, in microseconds from the anchor.
fn offset_of(point: usize) -> i64 {
    let (sign, step) = if point < STEPS { (-1.0, STEPS - 1 - point) } else { (1.0, point - STEPS) };
    let bits = FIRST_SECONDS.to_bits() + ((2 * step as u32 + 1) << (DROPPED_BITS - 1));
    (sign * 1e6 * f64::from(f32::from_bits(bits) - FIRST_SECONDS)) as i64
}
