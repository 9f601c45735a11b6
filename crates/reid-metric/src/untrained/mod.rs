//! Distances that learn nothing.

mod bhattacharyya;
mod euclidean;

pub use bhattacharyya::Bhattacharyya;
pub use euclidean::Euclidean;
use reid_core::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader("bhattacharyya", 1, Bhattacharyya::load);
    registry.add_metric_loader("euclidean", 1, Euclidean::load);
    registry.add_learner("bhattacharyya", |_| Ok(Box::new(Bhattacharyya::new())));
    registry.add_learner("euclidean", |_| Ok(Box::new(Euclidean::new())));
}
