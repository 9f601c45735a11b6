//! The pairs from which ITML, LDML and PCCA learn, and the logistic loss on them.

use reid_core::Context;
use reid_linalg::{Mat, Rng};

use super::vector::{pair_distances, pair_gradient};
use crate::pairs::Pairs;

/// More pairs than these are sampled, to bound the time of a step.
const MAX_MATCHING: usize = 5_000;
const MAX_DIFFERENT: usize = 200_000;

/// At most `count` matching pairs, sorted.
pub(super) fn sample_matching(all: &Pairs, count: usize, rng: &mut Rng) -> Vec<(usize, usize)> {
    let mut pairs = all.matching().to_vec();
    rng.shuffle(&mut pairs);
    pairs.truncate(count);
    pairs.sort_unstable();
    pairs
}

/// Matching pairs, followed by non-matching ones.
pub(super) struct LabeledPairs {
    pub(super) pairs: Vec<(usize, usize)>,
    pub(super) matching: usize,
}

impl LabeledPairs {
    /// Draws up to `negatives` non-matching pairs for each matching one.
    pub(super) fn draw(all: &Pairs, negatives: usize, cx: &Context) -> Self {
        let mut rng = Rng::new(cx.seed());
        let mut pairs = sample_matching(all, MAX_MATCHING, &mut rng);
        let matching = pairs.len();
        pairs.extend(
            all.sample_rivals(negatives.saturating_mul(matching).min(MAX_DIFFERENT), &mut rng),
        );
        Self { pairs, matching }
    }

    /// The mean loss `softplus(±sharpness (d - threshold))`, in which a non-matching pair counts
    /// `negative_weight` times, with its gradients in `axes` and in `threshold`.
    pub(super) fn logistic_loss(
        &self,
        points: &Mat,
        axes: &Mat,
        Logistic { threshold, sharpness, negative_weight }: Logistic,
    ) -> (f64, Mat, f64) {
        let codes = points.times(axes);
        let (mut loss, mut slopes) = (0.0, pair_distances(&codes, &self.pairs));
        for (index, slot) in slopes.iter_mut().enumerate() {
            let (scale, weight) = if index < self.matching {
                (sharpness, 1.0)
            } else {
                (-sharpness, negative_weight)
            };
            let weight = weight / self.matching as f64;
            let (value, slope) = softplus(scale * (*slot - threshold));
            loss += weight * value;
            *slot = weight * scale * slope;
        }
        (loss, pair_gradient(points, &codes, &self.pairs, &slopes), -slopes.iter().sum::<f64>())
    }

    /// The number of non-matching pairs.
    pub(super) fn different(&self) -> usize {
        self.pairs.len() - self.matching
    }
}

/// The shape of a logistic loss.
pub(super) struct Logistic {
    pub(super) threshold: f64,
    pub(super) sharpness: f64,
    pub(super) negative_weight: f64,
}

/// `ln(1 + exp(t))` and its derivative, the logistic function.
pub(super) fn softplus(t: f64) -> (f64, f64) {
    // The floor keeps subnormal numbers, which are slow, out of the gradients.
    let small = (-t.abs()).max(-60.0).exp();
    (t.max(0.0) + small.ln_1p(), if t > 0.0 { 1.0 } else { small } / (1.0 + small))
}
