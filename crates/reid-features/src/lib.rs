//! Appearance descriptors for person re-identification.

mod covariance;
mod fusion;
mod histograms;
#[allow(dead_code, unused_imports)]
mod pixels;
mod pools;

pub use covariance::*;
pub use fusion::Fusion;
pub use histograms::*;
pub use pools::*;

/// Adds this crate's descriptors and their loaders to `registry`.
pub fn register(registry: &mut reid_core::Registry) {
    covariance::register(registry);
    fusion::register(registry);
    histograms::register(registry);
    pools::register(registry);
}
