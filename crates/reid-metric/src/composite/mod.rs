//! Learners that combine the metrics of other learners.

mod camera_pairs;
mod centering;
mod cross_validation;
mod ensemble;
mod folds;
mod joined;
mod per_band;
mod strips;
#[cfg(test)]
mod tests;
mod unit_length;

pub use camera_pairs::CameraPairs;
pub use centering::GroupCentering;
pub(crate) use centering::{centered_rows, mean_row};
pub use cross_validation::cross_validate;
pub use ensemble::Ensemble;
pub(crate) use folds::{Fold, Person, beats};
pub(crate) use joined::{Joined, Member};
pub use per_band::PerBand;
use reid_core::Registry;
pub(crate) use strips::{Columns, Strip, strips};
pub use unit_length::UnitLength;
pub(crate) use unit_length::normalize;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader(camera_pairs::metric::KIND, 1, camera_pairs::metric::load);
    registry.add_metric_loader(centering::KIND, 1, centering::load);
    registry.add_metric_loader(joined::KIND, 1, joined::load);
}
