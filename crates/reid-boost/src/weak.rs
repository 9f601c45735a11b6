//! What boosting asks of a weak learner.

use std::fmt::Debug;
use std::ops::Range;

use reid_core::{Error, Result, Rows};

/// One feature's values for the examples of one class, with their boosting weights.
#[derive(Debug, Clone, Copy)]
pub struct Class<'a> {
    values: Rows<'a>,
    weights: &'a [f32],
}

impl<'a> Class<'a> {
    /// Fails unless there is one weight for each row, and the weights have a positive sum.
    pub fn new(values: Rows<'a>, weights: &'a [f32]) -> Result<Self> {
        if weights.len() != values.nrows() || !weights.iter().any(|&weight| weight > 0.0) {
            return Err(Error::input("a class needs a weight for each row, and one above 0"));
        }
        Ok(Self { values, weights })
    }

    /// One row for each example.
    pub fn values(self) -> Rows<'a> {
        self.values
    }

    /// One weight for each example. Those of both classes together sum to 1.
    pub fn weights(self) -> &'a [f32] {
        self.weights
    }

    /// The weighted mean of the rows.
    pub fn mean(self) -> Vec<f32> {
        let mut sums = vec![0.0; self.values.ncols()];
        let mut total = 0.0;
        for (row, &weight) in self.values.iter().zip(self.weights) {
            total += f64::from(weight);
            for (sum, &value) in sums.iter_mut().zip(row) {
                *sum += f64::from(weight) * f64::from(value);
            }
        }
        sums.iter().map(|sum| (sum / total) as f32).collect()
    }

    /// The weighted mean of `terms`, of which there is one for each example.
    pub(crate) fn average(self, terms: impl Iterator<Item = f64>) -> f64 {
        let weights = self.weights.iter().map(|&weight| f64::from(weight));
        let add = |(sum, total), (term, weight): (f64, f64)| (sum + term * weight, total + weight);
        let (sum, total) = terms.zip(weights).fold((0.0, 0.0), add);
        sum / total
    }
}

/// Fits a simple rule to one feature.
///
/// ```
/// use reid_boost::{AdaBoost, Class, Hypothesis, WeakLearner};
/// use reid_core::{Context, Feedback, Result, Rows, Samples};
///
/// /// Says yes on the positives' side of the point midway between the class means.
/// #[derive(Debug)]
/// struct Midpoint;
///
/// #[derive(Debug)]
/// struct Threshold {
///     at: f32,
///     direction: f32,
/// }
///
/// impl WeakLearner for Midpoint {
///     fn fit(&self, positives: Class<'_>, negatives: Class<'_>) -> Result<Box<dyn Hypothesis>> {
///         let (yes, no) = (positives.mean()[0], negatives.mean()[0]);
///         Ok(Box::new(Threshold { at: (yes + no) / 2.0, direction: (yes - no).signum() }))
///     }
/// }
///
/// impl Hypothesis for Threshold {
///     fn confidences(&self, values: Rows<'_>, out: &mut [f32]) {
///         for (out, value) in out.iter_mut().zip(values.as_slice()) {
///             *out = (self.direction * (value - self.at)).tanh();
///         }
///     }
/// }
///
/// let [yes, no] = [&[4.0, 5.0], &[1.0, 2.0]].map(|column| Rows::new(column, 1).map(Samples::new));
/// let booster = AdaBoost::new().with_scalar_learner(Midpoint);
/// let ensemble = booster.fit(&Feedback::new(yes?, no?)?, &Context::new())?;
/// assert_eq!(ensemble.rounds()[0].error(), 0.0);
/// # Ok::<(), reid_core::Error>(())
/// ```
pub trait WeakLearner: Debug + Send + Sync + 'static {
    /// A rule that tells `positives` from `negatives`, as their weights demand.
    fn fit(&self, positives: Class<'_>, negatives: Class<'_>) -> Result<Box<dyn Hypothesis>>;
}

/// A rule over one feature.
pub trait Hypothesis: Debug + Send + Sync + 'static {
    /// Writes a number from -1 to 1 for each row of `values` into `out`.
    ///
    /// A number above 0 is a vote for the positive class, and all else a vote against. The rows
    /// are as long as those that the rule was fitted on, and `out` has one place for each.
    fn confidences(&self, values: Rows<'_>, out: &mut [f32]);
}

/// The vote, 1 or -1, that a confidence stands for.
pub(crate) fn vote(confidence: f32) -> f32 {
    if confidence > 0.0 { 1.0 } else { -1.0 }
}

/// Fails unless both classes have rows of one length, and gives that length.
pub(crate) fn common_dim(positives: Class<'_>, negatives: Class<'_>) -> Result<usize> {
    match (positives.values.ncols(), negatives.values.ncols()) {
        (dim, other) if dim == other => Ok(dim),
        (dim, other) => {
            Err(Error::input(format!("positives have {dim} numbers, negatives {other}")))
        }
    }
}

/// Appends `columns` of each of `rows` to `buffer`.
pub(crate) fn gather(rows: Rows<'_>, columns: Range<usize>, buffer: &mut Vec<f32>) {
    if columns.len() == 1 {
        buffer.extend(rows.iter().map(|row| row[columns.start]));
    } else {
        rows.iter().for_each(|row| buffer.extend_from_slice(&row[columns.clone()]));
    }
}
