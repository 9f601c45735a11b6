//! Descriptors made of covariance matrices.

mod channel;
pub(crate) mod gog;
mod region;
mod stripes;
#[cfg(test)]
mod tests;

pub use channel::Channel;
pub use gog::{Gog, GogColor};
pub use region::RegionCovariance;
use reid_core::Registry;
pub use stripes::CovarianceStripes;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_extractor_loader(CovarianceStripes::KIND, 1, CovarianceStripes::load);
    registry.add_extractor("covariance", |_| Ok(Box::new(CovarianceStripes::new())));
    registry.add_extractor_loader(Gog::KIND, 1, Gog::load);
    registry.add_extractor("gog", |_| Ok(Box::new(Gog::new())));
}
