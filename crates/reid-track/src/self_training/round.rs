//! One round's pseudo-labels, and how far they can be believed.

use std::collections::BTreeMap;

use reid_core::Metric;

use super::candidates::PairSummary;

/// Longer descriptors vary in no more directions than about this many.
const MOST_DIRECTIONS: usize = 2000;

/// Pseudo-labels are mostly right from this mean sureness on. It and the trust were chosen by looking at
/// GRID, VIPeR, parts of Market-1501 and generated sites.
const MOSTLY_RIGHT: f32 = 0.35;

/// Trust grows from nothing at the first sureness to its most at the second.
const TRUSTED_SURENESS: [f32; 2] = [0.31, 0.46];
const MOST_TRUST: f32 = 0.85;

/// Linking counts travel times itself, so guesses that were made by them tell it less.
const MOST_TRUST_IF_TIMED: f32 = 0.6;

#[derive(Debug)]
pub(super) struct Round {
    /// Each pair of cameras that is trusted.
    pub(super) pairs: BTreeMap<[usize; 2], PairSummary>,
    /// The frames of the people who have several tracks, and the person of each.
    pub(super) examples: (Vec<usize>, Vec<usize>),
    /// The one that was fitted to those.
    pub(super) metric: Box<dyn Metric>,
    /// Whether travel times helped to find them.
    pub(super) is_timed: bool,
}

impl Round {
    /// With more dimensions than pseudo-labels, a learner knows even the wrong ones by heart.
    pub(super) fn is_memorized(&self) -> bool {
        self.joins() < self.metric.input_dim().min(MOST_DIRECTIONS)
    }

    pub(super) fn is_mostly_right(&self) -> bool {
        self.sureness() >= MOSTLY_RIGHT
    }

    /// From 0 to 1: how far having been each other's best match counts in linking.
    pub(super) fn trust(&self) -> f32 {
        let [none, full] = TRUSTED_SURENESS;
        let most = if self.is_timed { MOST_TRUST_IF_TIMED } else { MOST_TRUST };
        most * ((self.sureness() - none) / (full - none)).clamp(0.0, 1.0)
    }

    fn sureness(&self) -> f32 {
        let sure: f32 = self.pairs.values().map(|pair| pair.joined as f32 * pair.sureness).sum();
        sure / self.joins().max(1) as f32
    }

    fn joins(&self) -> usize {
        self.pairs.values().map(|pair| pair.joined).sum()
    }
}
