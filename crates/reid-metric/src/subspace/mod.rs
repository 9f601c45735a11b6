//! Learners made for descriptors far longer than the training set.

mod banded;
mod null_space;
#[cfg(test)]
mod tests;
mod xqda;

pub(crate) use banded::cohort::{KIND as COHORT, cohort_of, crowding};
pub use banded::{BandedXqda, Tuning};
pub use null_space::NullSpace;
pub(crate) use null_space::{KIND as NULL_SPACE, kernel_values, squared_lengths};
use reid_core::Registry;
pub use xqda::Xqda;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader(banded::cohort::KIND, 2, banded::cohort::load);
    registry.add_metric_loader(null_space::KIND, 1, null_space::load);
    registry.add_learner("banded-xqda", BandedXqda::configure);
    registry.add_learner("null-space", NullSpace::configure);
    registry.add_learner("xqda", Xqda::configure);
}
