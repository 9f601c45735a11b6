//! Learners that solve one eigenproblem, and distances that need no learning.

mod euclidean;
mod pca;

use reid_core::Registry;

pub use euclidean::Euclidean;
pub use pca::Pca;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader("euclidean", 1, Euclidean::load);
    registry.add_learner("euclidean", |_| Ok(Box::new(Euclidean::new())));
}
