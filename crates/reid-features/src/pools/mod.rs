//! Large pools of small features, for boosting to choose from.

mod feature;
mod pool;
mod responses;
mod sigma_points;
mod summed_area;
#[cfg(test)]
mod tests;
mod virtual_samples;

use reid_core::Registry;

pub use feature::{FeatureKind, PoolFeature};
pub use pool::Pool;
pub use sigma_points::sigma_points;
pub use virtual_samples::VirtualSamples;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_extractor_loader(pool::KIND, 1, |state, _| Ok(Box::new(Pool::load(state)?)));
}
