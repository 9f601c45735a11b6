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
pub struct NearestCenter {
    spread: bool,
}

impl NearestCenter {
    /// The rule as the thesis has it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Measures the root mean square distance to a class's examples, `√(|x - μ|² + variance)`,
    /// in place of the distance to their mean. This suits a class such as "everybody else", whose
    /// mean resembles none of its members.
    #[must_use]
    pub fn with_spread(mut self, spread: bool) -> Self {
        self.spread = spread;
        self
    }

    fn center(self, class: Class<'_>) -> Center {
        let mut center = Center { mean: class.mean(), variance: 0.0 };
        if self.spread {
            let mut squares = vec![0.0; class.values().nrows()];
            squared_distances(&center.mean, class.values(), &mut squares);
            center.variance = class.average(squares.into_iter().map(f64::from)) as f32;
        }
        center
    }
}

impl WeakLearner for NearestCenter {
    fn fit(&self, positives: Class<'_>, negatives: Class<'_>) -> Result<Box<dyn Hypothesis>> {
        common_dim(positives, negatives)?;
        Ok(Box::new(TwoCenters { yes: self.center(positives), no: self.center(negatives) }))
    }
}

#[derive(Debug)]
struct Center {
    mean: Vec<f32>,
    variance: f32,
}

#[derive(Debug)]
struct TwoCenters {
    yes: Center,
    no: Center,
}

impl Hypothesis for TwoCenters {
    fn confidences(&self, values: Rows<'_>, out: &mut [f32]) {
        let mut from_no = vec![0.0; out.len()];
        squared_distances(&self.yes.mean, values, out);
        squared_distances(&self.no.mean, values, &mut from_no);
        for (out, from_no) in out.iter_mut().zip(from_no) {
            let (yes, no) =
                ((*out + self.yes.variance).sqrt(), (from_no + self.no.variance).sqrt());
            *out = (no - yes) / (no + yes + f32::MIN_POSITIVE);
        }
    }
}
