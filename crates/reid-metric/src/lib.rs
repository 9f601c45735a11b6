//! Metric learning for person re-identification.

mod closed_form;
mod composite;
mod iterative;
mod subspace;

pub use closed_form::*;
pub use composite::*;
pub use iterative::*;
pub use reid_core::MetricLearner;
pub use subspace::*;

/// Adds this crate's learners and the loaders of their metrics to `registry`.
pub fn register(registry: &mut reid_core::Registry) {
    closed_form::register(registry);
    composite::register(registry);
    iterative::register(registry);
    subspace::register(registry);
}
