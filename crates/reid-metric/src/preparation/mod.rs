//! Steps that need no labels and come before a learner: centering, scaling and PCA.

mod camera_centering;
mod centering;
mod groups;
mod pca;
mod randomized_pca;
mod unit_length;

pub use camera_centering::CameraCentering;
pub use centering::GroupCentering;
pub use pca::Pca;
pub use randomized_pca::RandomizedPca;
use reid_core::Registry;
pub use unit_length::UnitLength;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader(camera_centering::KIND, 1, camera_centering::load);
    registry.add_metric_loader(centering::KIND, 1, centering::load);
}
