//! Metric learning for person re-identification.
//!
//! A [`MetricLearner`] takes labeled rows of numbers, and gives a distance under which one person's
//! rows are close. The rows may be any descriptors or embeddings.
//!
//! | Kind | Learners |
//! | --- | --- |
//! | For long descriptors, and the most accurate | [`BandedXqda`], [`Xqda`], [`NullSpace`] |
//! | One eigenproblem | [`Kissme`], [`Eiml`], [`QuerySpecificEiml`], [`TraceDifference`], [`Lda`], [`Mahalanobis`] |
//! | Iterative | [`Lmnn`], [`LmnnR`], [`Itml`], [`Ldml`], [`Pcca`], [`Prdc`], [`Mcml`], [`Mlr`], [`Cml`] |
//! | Steps before a learner | [`Pca`], [`RandomizedPca`], [`GroupCentering`], [`CameraCentering`], [`UnitLength`] |
//! | Untrained | [`Euclidean`], [`Bhattacharyya`] |
//! | Made of other learners | [`Chain`], [`Ensemble`], [`PerBand`], [`CameraPairs`] |
//!
//! A learner of your own can return a [`LinearMetric`], which is saved and searched like these.

mod chain;
mod closed_form;
mod composite;
pub mod forgetting;
mod iterative;
mod linear;
mod pairs;
mod preparation;
mod rows;
mod span;
mod subspace;
#[cfg(any(test, feature = "suite"))]
pub mod suite;
pub mod training;
mod untrained;

pub use chain::Chain;
pub use closed_form::{Eiml, Kissme, Lda, Mahalanobis, QuerySpecificEiml, TraceDifference};
pub use composite::{CameraPairs, Ensemble, PerBand, cross_validate};
pub use iterative::{Cml, Itml, Ldml, LdmlMetric, Lmnn, LmnnR, Mcml, Mlr, Pcca, Prdc};
pub use linear::LinearMetric;
pub use preparation::{CameraCentering, GroupCentering, Pca, RandomizedPca, UnitLength};
pub use reid_core::MetricLearner;
pub use subspace::{BandedXqda, NullSpace, Tuning, Xqda};
pub use untrained::{Bhattacharyya, Euclidean};

/// Adds this crate's learners and the loaders of their metrics to `registry`.
pub fn register(registry: &mut reid_core::Registry) {
    registry.add_metric_loader("chain", 1, Chain::load);
    registry.add_metric_loader("linear", 1, LinearMetric::load);
    registry.add_metric_loader(forgetting::global_eiml::KIND, 1, forgetting::global_eiml::load);
    closed_form::register(registry);
    composite::register(registry);
    iterative::register(registry);
    preparation::register(registry);
    subspace::register(registry);
    untrained::register(registry);
}
