//! Person re-identification without a GPU: given a picture of someone from one camera, rank the
//! people seen by the others.
//!
//! A [`Pipeline`] trains a [`Model`] on labelled crops, and a [`Comparison`] measures pipelines on
//! people they have not seen.
//!
//! ```
//! use reid::data::Scene;
//! use reid::{Pipeline, Preset};
//!
//! let training = Scene::new().with_people(40).with_seed(1).dataset()?;
//! let model = Pipeline::preset(Preset::Thesis).train(&training)?;
//!
//! let crops = training.load(&[0, 1, 2], &reid::Context::new())?;
//! let candidates: Vec<_> = crops.iter().map(|crop| crop.view()).collect();
//! let ranking = model.rank(candidates[2], &candidates)?;
//! assert_eq!(ranking[0].0, 2);
//! # Ok::<(), reid::Error>(())
//! ```
//!
//! The parts are in [`features`], [`metric`], [`descriptive`], [`boost`], [`eval`] and [`data`].

mod calibration;
mod evaluation;
mod gallery;
mod model;
mod pipeline;
#[cfg(feature = "report")]
pub mod report;
pub mod two_stage;

pub use calibration::*;
pub use evaluation::*;
pub use gallery::*;
pub use model::{Fingerprint, Model};
pub use pipeline::*;
pub use reid_boost as boost;
pub use reid_core::*;
pub use reid_data as data;
pub use reid_data::Dataset;
pub use reid_descriptive as descriptive;
pub use reid_eval as eval;
pub use reid_features as features;
pub use reid_metric as metric;

/// A registry of every built-in descriptor, learner and loader. Add your own components to it.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    reid_descriptive::register(&mut registry);
    reid_features::register(&mut registry);
    reid_metric::register(&mut registry);
    registry
}
