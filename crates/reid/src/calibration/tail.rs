//! The low tail of the distances between different people.
//!
//! A gallery of a thousand items at one false match in a hundred queries needs the distance that
//! one pair in 100,000 falls under, which is more pairs than were measured. So a straight line is
//! fitted to the closer half of the pairs on a log-normal probability plot, and extended:
//!
//! `P(distance ≤ t) = Φ((ln t - location) / scale)`.
//!
//! For a metric with negative distances, `t` takes the place of `ln t`.

use reid_core::{Error, Result, State};

/// The share of pairs that the line is fitted to.
const TAIL_SHARE: f64 = 0.5;

/// A line from few people is off by chance, and a threshold that is too wide adds more false
/// matches than one that is too narrow saves. So the variance grows by this over their number.
const UNCERTAINTY: f64 = 2.0;

/// With fewer pairs, the tail is a handful of points.
const MIN_PAIRS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Tail {
    location: f64,
    scale: f64,
    is_logarithmic: bool,
}

impl Tail {
    pub(super) fn fit(mut distances: Vec<f32>, people: usize) -> Result<Self> {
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
        let lowest = &distances[..(TAIL_SHARE * pairs as f64) as usize];
        let point = |(rank, &distance): (usize, &f32)| {
            let distance = f64::from(distance);
            let deviate = normal_quantile((rank as f64 + 0.5) / pairs as f64);
            (deviate, if is_logarithmic { distance.ln() } else { distance })
        };
        let (location, scale) = line(&Vec::from_iter(lowest.iter().enumerate().map(point)));
        if !location.is_finite() || lowest.first() == lowest.last() {
            return Err(Error::input("the distances between different people do not vary"));
        }
        let scale = scale * (1.0 + UNCERTAINTY / people as f64).sqrt();
        Ok(Self { location, scale, is_logarithmic })
    }

    /// The distance that this share of pairs falls under.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        let value = self.location + self.scale * normal_quantile(share);
        if self.is_logarithmic { value.exp() } else { value }
    }

    pub(super) fn to_state(self) -> State {
        State::new("tail", 1)
            .with_parameter("location", self.location)
            .with_parameter("scale", self.scale)
            .with_parameter("logarithmic", self.is_logarithmic)
    }

    pub(super) fn from_state(state: &State) -> Result<Self> {
        Ok(Self {
            location: state.parameter("location")?,
            scale: state.parameter("scale")?,
            is_logarithmic: state.parameter("logarithmic")?,
        })
    }
}

/// The intercept and slope of the least-squares line.
fn line(points: &[(f64, f64)]) -> (f64, f64) {
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / points.len() as f64
    };
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let slope = mean(&|x, y| (x - mean_x) * (y - mean_y)) / mean(&|x, _| (x - mean_x).powi(2));
    (mean_y - slope * mean_x, slope)
}

/// `Φ⁻¹`, within 0.00045 (Abramowitz and Stegun 1964, 26.2.23).
fn normal_quantile(share: f64) -> f64 {
    let t = (-2.0 * share.min(1.0 - share).max(f64::MIN_POSITIVE).ln()).sqrt();
    let numerator = 2.515_517 + t * (0.802_853 + t * 0.010_328);
    let denominator = 1.0 + t * (1.432_788 + t * (0.189_269 + t * 0.001_308));
    (t - numerator / denominator).copysign(share - 0.5)
}

#[cfg(test)]
mod tests {
    use reid_linalg::Rng;

    use super::*;

    #[test]
    fn the_normal_quantile_matches_its_table() {
        for (share, deviate) in [(1e-9, -5.9978), (1e-3, -3.0902), (0.5, 0.0), (0.975, 1.96)] {
            assert!((normal_quantile(share) - deviate).abs() < 5e-4, "{share}");
        }
    }

    #[test]
    fn the_fit_reaches_beyond_its_pairs() {
        let mut rng = Rng::new(1);
        let deviates: Vec<f32> = (0..20_000).map(|_| rng.normal() as f32).collect();
        let fit = |of: fn(f32) -> f32| Tail::fit(deviates.iter().map(|&z| of(z)).collect(), 200);
        // One pair in a million lies 4.753 deviations under the mean.
        assert!((fit(|z| z - 1.0).unwrap().quantile(1e-6) + 5.753).abs() < 0.15);
        assert!((fit(f32::exp).unwrap().quantile(1e-6).ln() + 4.753).abs() < 0.15);
        assert!(fit(|_| 1.0).is_err());
    }
}
