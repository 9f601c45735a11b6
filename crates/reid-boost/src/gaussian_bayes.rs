//! The Bayes decision between two Gaussians (Hirzer 2014, equations 3.16 and 3.17).

use reid_core::{Error, Result, Rows};

use crate::weak::common_dim;
use crate::{Class, Hypothesis, WeakLearner};

/// Models a scalar feature as one Gaussian for each class, and votes for the denser one.
///
/// With `r = ln g(x | μ₊, σ₊²) - ln g(x | μ₋, σ₋²)`, the confidence is `r / (2 + |r|)`. Means and
/// variances follow the boosting weights (Hirzer 2014, equation 3.17).
///
/// ```
/// use reid_boost::{Class, GaussianBayes, WeakLearner};
/// use reid_core::Rows;
///
/// let narrow = Class::new(Rows::new(&[-1.0, 1.0], 1)?, &[0.25; 2])?;
/// let wide = Class::new(Rows::new(&[-9.0, 9.0], 1)?, &[0.25; 2])?;
/// let mut out = [0.0; 3];
/// GaussianBayes::new().fit(narrow, wide)?.confidences(Rows::new(&[-5.0, 0.0, 5.0], 1)?, &mut out);
/// assert_eq!(out.map(|confidence| confidence > 0.0), [false, true, false]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct GaussianBayes {
    smoothing: f64,
}

impl GaussianBayes {
    /// Smooths just enough that a constant class has a density.
    pub fn new() -> Self {
        Self { smoothing: 1e-6 }
    }

    /// Adds this share of the variance of both classes together to the variance of each. Raise it
    /// when the examples of a class vary less than the class does.
    #[must_use]
    pub fn with_smoothing(mut self, share: f64) -> Self {
        self.smoothing = share;
        self
    }
}

impl Default for GaussianBayes {
    fn default() -> Self {
        Self::new()
    }
}

impl WeakLearner for GaussianBayes {
    fn fit(&self, positives: Class<'_>, negatives: Class<'_>) -> Result<Box<dyn Hypothesis>> {
        if !(self.smoothing > 0.0 && self.smoothing.is_finite()) {
            return Err(Error::parameter("smoothing", "must be a finite number above 0"));
        }
        let dim = common_dim(positives, negatives)?;
        if dim != 1 {
            return Err(Error::input(format!("`GaussianBayes` takes one number, not {dim}")));
        }
        let [(mean_yes, variance_yes), (mean_no, variance_no)] =
            [positives, negatives].map(moments);
        let overall = (variance_yes + variance_no) / 2.0 + (mean_yes - mean_no).powi(2) / 4.0;
        // On a constant feature any variance serves: the densities are equal, and it votes no.
        let floor = if overall > 0.0 { self.smoothing * overall } else { 1.0 };
        let (variance_yes, variance_no) = (variance_yes + floor, variance_no + floor);
        Ok(Box::new(TwoGaussians {
            means: [mean_yes, mean_no],
            half_precisions: [0.5 / variance_yes, 0.5 / variance_no],
            log_peak_ratio: 0.5 * (variance_no / variance_yes).ln(),
        }))
    }
}

fn moments(class: Class<'_>) -> (f64, f64) {
    let values = class.values().as_slice();
    // Measured from the first value, a constant class has exactly no variance.
    let offsets = values.iter().map(|&value| f64::from(value) - f64::from(values[0]));
    let mean = class.average(offsets.clone());
    (f64::from(values[0]) + mean, class.average(offsets.map(|offset| (offset - mean).powi(2))))
}

/// The positive class comes first.
#[derive(Debug)]
struct TwoGaussians {
    means: [f64; 2],
    half_precisions: [f64; 2],
    log_peak_ratio: f64,
}

impl Hypothesis for TwoGaussians {
    fn confidences(&self, values: Rows<'_>, out: &mut [f32]) {
        for (out, &value) in out.iter_mut().zip(values.as_slice()) {
            let energy = |class: usize| {
                (f64::from(value) - self.means[class]).powi(2) * self.half_precisions[class]
            };
            let log_ratio = self.log_peak_ratio + energy(1) - energy(0);
            *out = (log_ratio / (2.0 + log_ratio.abs())) as f32;
        }
    }
}
