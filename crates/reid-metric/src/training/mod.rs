//! Fits a learner to images, with the steps that it needs around it. `reid::Pipeline` builds on this.
//!
//! A [`Recipe`] turns the [`Descriptors`] of some [`Examples`] into a [`Prepared`] training set:
//! mirrored, centered, and shortened where all would not fit in memory. Those steps and the metric
//! that is then learned make an [`Encoder`].

mod descriptors;
mod encoder;
mod examples;
mod fitting;
mod mirror;
mod prepared;
mod recipe;

pub use descriptors::Descriptors;
pub use encoder::Encoder;
pub use examples::Examples;
pub use prepared::Prepared;
pub use recipe::Recipe;

type Learner = std::sync::Arc<dyn reid_core::MetricLearner>;
