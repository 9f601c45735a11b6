//! Learners that combine the metrics of other learners.

mod centering;

pub use centering::GroupCentering;
use reid_core::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader(centering::KIND, 1, centering::load);
}
