//! Appearance descriptors for person re-identification.
//!
//! Each is an [`Extractor`](reid_core::Extractor): it scales a crop to its working size and gives
//! one row of numbers.
//!
//! | For | Descriptors |
//! | --- | --- |
//! | The best accuracy | [`Fusion`], [`Gog`], [`Lomo`] |
//! | The older papers | [`Dense`], [`Dch`], [`Whsv`], [`StripeHistograms`], joined by [`Concat`] |
//! | Searching without training | [`CovarianceStripes`], [`RegionCovariance`] |
//! | Boosting | [`Pool`], with [`VirtualSamples`] |

mod concat;
mod covariance;
mod fusion;
mod histograms;
mod pixels;
mod pools;

pub use concat::Concat;
pub use covariance::{Channel, CovarianceStripes, Gog, GogColor, RegionCovariance};
pub use fusion::Fusion;
pub use histograms::{Dch, Dense, Lomo, StripeHistograms, Whsv};
pub use pools::{FeatureKind, Pool, PoolFeature, VirtualSamples, sigma_points};

/// Adds this crate's descriptors and their loaders to `registry`.
pub fn register(registry: &mut reid_core::Registry) {
    registry.add_extractor_loader(Concat::KIND, 1, Concat::load);
    covariance::register(registry);
    fusion::register(registry);
    histograms::register(registry);
    pools::register(registry);
}
