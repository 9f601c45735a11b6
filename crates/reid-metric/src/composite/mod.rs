//! Learners that combine the metrics of other learners.

mod camera_pairs;
mod cross_validation;
mod embedding;
mod ensemble;
mod folds;
mod joined;
mod per_band;
mod strips;
#[cfg(test)]
mod tests;

pub use camera_pairs::CameraPairs;
pub use cross_validation::cross_validate;
pub(crate) use cross_validation::tuned;
pub(crate) use embedding::{BesideEmbedding, ExceptEmbedding};
pub use ensemble::Ensemble;
pub(crate) use folds::{Fold, Person, beats};
pub(crate) use joined::{Joined, Member};
pub use per_band::PerBand;
use reid_core::Registry;
pub(crate) use strips::{Columns, Strip, strips};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader(camera_pairs::metric::KIND, 1, camera_pairs::metric::load);
    registry.add_metric_loader(joined::KIND, 1, joined::load);
}
