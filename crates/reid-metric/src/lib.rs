//! Metric learning for person re-identification.

mod chain;
mod closed_form;
mod composite;
mod iterative;
mod linear;
mod pairs;
mod span;
mod subspace;
#[cfg(any(test, feature = "suite"))]
pub mod suite;

pub use chain::Chain;
pub use closed_form::*;
pub use composite::*;
pub use iterative::*;
pub use linear::LinearMetric;
pub use reid_core::MetricLearner;
pub use subspace::*;

/// Adds this crate's learners and the loaders of their metrics to `registry`.
pub fn register(registry: &mut reid_core::Registry) {
    registry.add_metric_loader("chain", 1, Chain::load);
    registry.add_metric_loader("linear", 1, LinearMetric::load);
    closed_form::register(registry);
    composite::register(registry);
    iterative::register(registry);
    subspace::register(registry);
}
