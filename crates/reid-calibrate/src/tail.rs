//! The low tail of the distances between different people.
//!
//! A gallery of a thousand items at one false match in a hundred queries needs the distance that
//! one pair in 100,000 falls under, which is more pairs than were measured. So the `k` closest of
//! the `n` pairs are taken to follow a power law (Hill 1975). With `u` the next distance and
//! `S = Σ ln(u / dᵢ)`, a new pair falls under `t < u` with the probability
//!
//! `(k + 1) / (n + 1) · (1 + ln(u / t) / S)^-k`.
//!
//! That is the average over all exponents that the pairs allow, so few pairs give a careful
//! threshold. Beyond `u`, measured quantiles are interpolated. For a metric with negative distances,
//! differences take the place of the logarithms of ratios.

use reid_core::{Error, Result, State};

/// With fewer pairs, the tail is under five points.
const MIN_PAIRS: usize = 60;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Tail {
    /// `k`, `(k + 1) / (n + 1)` and `S`.
    closest: f64,
    first_share: f64,
    excess: f64,
    /// The quantiles at `first_share`, twice that, and so on, as logarithms if `is_logarithmic`.
    quantiles: Vec<f64>,
    is_logarithmic: bool,
}

impl Tail {
    /// Takes one distance for each pair.
    pub(crate) fn fit(mut distances: Vec<f32>) -> Result<Self> {
        // Zero means one picture under two names, which says nothing about strangers.
        distances.retain(|&distance| distance != 0.0);
        let pairs = distances.len();
        if pairs < MIN_PAIRS {
            return Err(Error::input(format!(
                "calibration needs {MIN_PAIRS} pairs of different people, and has {pairs}"
            )));
        }
        distances.sort_unstable_by(f32::total_cmp);
        let is_logarithmic = distances[0] > 0.0;
        let level = |rank: usize| {
            let distance = f64::from(distances[rank - 1]);
            if is_logarithmic { distance.ln() } else { distance }
        };
        let closest = (pairs / 2).isqrt();
        let excess: f64 = (1..=closest).map(|rank| level(closest + 1) - level(rank)).sum();
        if !excess.is_finite() || distances.first() == distances.last() {
            return Err(Error::input("the distances between different people do not vary"));
        }
        let ranks = std::iter::successors(Some(closest + 1), |rank| Some(2 * rank));
        Ok(Self {
            closest: closest as f64,
            first_share: (closest + 1) as f64 / (pairs + 1) as f64,
            excess,
            quantiles: ranks.take_while(|&rank| rank <= pairs).map(level).collect(),
            is_logarithmic,
        })
    }

    /// The distance that this share of pairs falls under.
    pub(crate) fn quantile(&self, share: f64) -> f64 {
        let ratio = share / self.first_share;
        let level = if ratio < 1.0 {
            self.quantiles[0] - self.excess * (ratio.powf(-1.0 / self.closest) - 1.0)
        } else {
            let at = |step: usize| self.quantiles[step.min(self.quantiles.len() - 1)];
            let (step, rest) = (ratio.log2() as usize, ratio.log2().fract());
            at(step) + rest * (at(step.saturating_add(1)) - at(step))
        };
        if self.is_logarithmic { level.exp() } else { level }
    }

    pub(crate) fn to_state(&self) -> State {
        State::new("tail", 1)
            .with_parameter("closest", self.closest)
            .with_parameter("first-share", self.first_share)
            .with_parameter("excess", self.excess)
            .with_parameter("quantiles", self.quantiles.clone())
            .with_parameter("logarithmic", self.is_logarithmic)
    }

    pub(crate) fn from_state(state: &State) -> Result<Self> {
        state.check("tail", 1)?;
        let quantiles: Vec<f64> = state.parameter("quantiles")?;
        if quantiles.is_empty() {
            return Err(state.damaged("it has no quantiles"));
        }
        Ok(Self {
            closest: state.parameter("closest")?,
            first_share: state.parameter("first-share")?,
            excess: state.parameter("excess")?,
            quantiles,
            is_logarithmic: state.parameter("logarithmic")?,
        })
    }
}

#[cfg(test)]
mod tests {
    use reid_linalg::Rng;

    use super::*;

    /// The share of all pairs that lies under the threshold, over the share asked for, averaged over
    /// many small calibrations. `distance` maps a share to its true quantile, and `share_under` back.
    fn mean_ratio(asked: f64, distance: fn(f64) -> f64, share_under: fn(f64) -> f64) -> f64 {
        const FITS: usize = 4000;
        let mut rng = Rng::new(1);
        let mut fit =
            || Tail::fit((0..200).map(|_| distance(rng.uniform(0.0..1.0)) as f32).collect());
        let shares = (0..FITS).map(|_| share_under(fit().unwrap().quantile(asked)));
        shares.sum::<f64>() / FITS as f64 / asked
    }

    #[test]
    fn the_share_is_right_on_average_within_the_pairs_and_beyond() {
        for asked in [1e-3, 0.02, 0.3] {
            let power = mean_ratio(asked, |share| share.powf(0.2), |distance| distance.powi(5));
            let negative = mean_ratio(asked, f64::ln, f64::exp);
            assert!(
                (power - 1.0).abs() < 0.12 && (negative - 1.0).abs() < 0.12,
                "{power} {negative}"
            );
        }
    }

    #[test]
    fn equal_distances_are_refused() {
        assert!(Tail::fit(vec![1.0; 500]).is_err());
    }
}
