//! The nearer of two class centers (Hirzer 2014, equation 3.18).

use reid_core::{Result, Rows};
use reid_linalg::squared_distances;

use crate::weak::common_dim;
use crate::{Class, Hypothesis, WeakLearner};

/// Votes for the class whose weighted mean is nearer to a vector feature.
///
/// With `d₊` and `d₋` the Euclidean distances to the two means, the confidence is
/// `(d₋ - d₊) / (d₋ + d₊)`, whose sign is equation 3.18 of Hirzer (2014).
///
/// ```
/// use reid_boost::{Class, NearestCenter, WeakLearner};
/// use reid_core::Rows;
///
/// let yes = Class::new(Rows::single(&[0.0, 0.0]), &[0.5])?;
/// let no = Class::new(Rows::single(&[4.0, 0.0]), &[0.5])?;
/// let mut out = [0.0];
/// NearestCenter::new().fit(yes, no)?.confidences(Rows::single(&[1.0, 0.0]), &mut out);
/// assert_eq!(out, [0.5]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct NearestCenter;

impl NearestCenter {
    /// The rule, which has no parameters.
    pub fn new() -> Self {
        Self
    }
}

impl WeakLearner for NearestCenter {
    fn fit(&self, positives: Class<'_>, negatives: Class<'_>) -> Result<Box<dyn Hypothesis>> {
        common_dim(positives, negatives)?;
        Ok(Box::new(TwoCenters { yes: positives.mean(), no: negatives.mean() }))
    }
}

#[derive(Debug)]
struct TwoCenters {
    yes: Vec<f32>,
    no: Vec<f32>,
}

impl Hypothesis for TwoCenters {
    fn confidences(&self, values: Rows<'_>, out: &mut [f32]) {
        let mut from_no = vec![0.0; out.len()];
        squared_distances(&self.yes, values, out);
        squared_distances(&self.no, values, &mut from_no);
        for (out, from_no) in out.iter_mut().zip(from_no) {
            let (yes, no) = (out.sqrt(), from_no.sqrt());
            *out = (no - yes) / (no + yes + f32::MIN_POSITIVE);
        }
    }
}
