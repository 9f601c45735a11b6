//! A figure measured over trials.

use std::fmt;

/// The mean of a figure over trials, with its spread.
///
/// It prints as `mean ± spread`, in the precision asked for.
///
/// ```
/// let rate = reid_eval::Estimate::of([0.2, 0.3, 0.4]);
/// assert_eq!(format!("{:.1}", rate.percent()), "30.0 ± 10.0");
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    mean: f64,
    spread: f64,
}

impl Estimate {
    /// Sums up one value for each trial. No values give 0.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let mean = values.iter().sum::<f64>() / values.len().max(1) as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, spread: (squares / (values.len().max(2) - 1) as f64).sqrt() }
    }

    /// The mean.
    pub fn mean(self) -> f64 {
        self.mean
    }

    /// The sample standard deviation between trials, or 0 for one trial. Trials share people, so
    /// this shows how much the split matters, not how another site would do.
    pub fn spread(self) -> f64 {
        self.spread
    }

    /// The same, times 100.
    #[must_use]
    pub fn percent(self) -> Self {
        Self { mean: 100.0 * self.mean, spread: 100.0 * self.spread }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.mean.fmt(f)?;
        write!(f, " ± {:.*}", f.precision().unwrap_or(3), self.spread)
    }
}
