//! Learners that descend on an objective.

mod batch;
mod cml;
mod descent;
mod itml;
mod labeled;
mod ldml;
mod lmnn;
mod lmnn_r;
mod margin;
mod mcml;
mod mlr;
mod pcca;
mod prdc;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod vector;

use reid_core::{Error, Registry, Result};
use reid_linalg::Mat;

pub use cml::Cml;
pub use itml::Itml;
pub use ldml::{Ldml, LdmlMetric};
pub use lmnn::Lmnn;
pub use lmnn_r::LmnnR;
pub use mcml::Mcml;
pub use mlr::Mlr;
pub use pcca::Pcca;
pub use prdc::Prdc;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_metric_loader("ldml", 1, LdmlMetric::load);
    registry.add_metric_loader("prdc", 1, prdc::AbsoluteMetric::load);
    registry.add_learner("cml", |options| Ok(Box::new(Cml::from_options(options)?)));
    registry.add_learner("itml", |options| Ok(Box::new(Itml::from_options(options)?)));
    registry.add_learner("ldml", |options| Ok(Box::new(Ldml::from_options(options)?)));
    registry.add_learner("lmnn", |options| Ok(Box::new(Lmnn::from_options(options)?)));
    registry.add_learner("lmnn-r", |options| Ok(Box::new(LmnnR::from_options(options)?)));
    registry.add_learner("mcml", |options| Ok(Box::new(Mcml::from_options(options)?)));
    registry.add_learner("mlr", |options| Ok(Box::new(Mlr::from_options(options)?)));
    registry.add_learner("pcca", |options| Ok(Box::new(Pcca::from_options(options)?)));
    registry.add_learner("prdc", |options| Ok(Box::new(Prdc::from_options(options)?)));
}

/// The symmetric `matrix` with its negative eigenvalues set to zero.
fn nearest_semidefinite(matrix: &Mat) -> Result<Mat> {
    Ok(matrix.eigen()?.above(0.0).scaled_vectors(f64::sqrt).gram())
}

fn check_count(name: &str, count: usize) -> Result<()> {
    if count == 0 {
        return Err(Error::parameter(name, "must be at least 1"));
    }
    Ok(())
}

fn check_positive(name: &str, value: f64) -> Result<()> {
    if !(value > 0.0 && value.is_finite()) {
        return Err(Error::parameter(
            name,
            format!("must be a finite number above 0, not {value}"),
        ));
    }
    Ok(())
}
