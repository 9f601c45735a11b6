//! Distances between covariance descriptors, for searching without labeled data.
//!
//! - [`forstner_distance`] compares two symmetric positive definite (SPD) matrices.
//! - [`Forstner`] averages that distance over the SPD blocks of a descriptor.
//! - [`LogEuclidean`] maps such blocks to plain vectors, which any learner or index can take.

mod exact;
mod factor;
mod forstner;
mod log_euclidean;
mod search;
#[cfg(test)]
mod tests;

pub use exact::forstner_distance;
pub use forstner::Forstner;
pub use log_euclidean::LogEuclidean;

/// Adds this crate's learners and the loaders of their metrics to `registry`.
pub fn register(registry: &mut reid_core::Registry) {
    registry.add_learner(Forstner::KIND, |_| Ok(Box::new(Forstner::new())));
    registry.add_metric_loader(Forstner::KIND, 1, Forstner::load);
    registry.add_learner(LogEuclidean::KIND, |_| Ok(Box::new(LogEuclidean::new())));
    registry.add_metric_loader(LogEuclidean::KIND, 1, LogEuclidean::load);
}
