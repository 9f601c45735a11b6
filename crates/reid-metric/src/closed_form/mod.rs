//! Learners that solve one eigenproblem.

mod eiml;
mod impostors;
mod kissme;
mod lda;
mod mahalanobis;
mod query_specific;
mod settings;
#[cfg(test)]
mod tests;
mod trace_difference;

pub use eiml::Eiml;
pub use kissme::Kissme;
pub use lda::Lda;
pub use mahalanobis::Mahalanobis;
pub(crate) use query_specific::PerQuery;
pub use query_specific::QuerySpecificEiml;
use reid_core::Registry;
pub use trace_difference::TraceDifference;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader(PerQuery::KIND, 1, PerQuery::load);

    registry.add_learner("eiml", |options| {
        let learner = options.apply("dim", Eiml::new(), Eiml::with_dim)?;
        Ok(Box::new(options.apply("margin", learner, Eiml::with_margin)?))
    });
    registry.add_learner("eiml-qs", |options| {
        Ok(Box::new(options.apply("dim", QuerySpecificEiml::new(), QuerySpecificEiml::with_dim)?))
    });
    registry.add_learner("kissme", |options| {
        Ok(Box::new(options.apply("ridge", Kissme::new(), Kissme::with_ridge)?))
    });
    registry.add_learner("lda", |options| {
        let learner = options.apply("dim", Lda::new(), Lda::with_dim)?;
        Ok(Box::new(options.apply("ridge", learner, Lda::with_ridge)?))
    });
    registry.add_learner("mahalanobis", |options| {
        Ok(Box::new(options.apply("ridge", Mahalanobis::new(), Mahalanobis::with_ridge)?))
    });
    registry.add_learner("trace-difference", |options| {
        Ok(Box::new(options.apply("dim", TraceDifference::new(), TraceDifference::with_dim)?))
    });
}
