//! Discrete AdaBoost for feature selection (Freund and Schapire 1997; Hirzer 2014, section 3.4).
//!
//! A feature is one block of a [`Layout`](reid_core::Layout). [`AdaBoost`] fits a [`WeakLearner`]
//! to each feature, and in every round keeps the one that errs least on the examples that earlier
//! rounds found hard. The resulting [`Ensemble`] scores new rows and lists what was chosen.
//!
//! Any table of numbers with two classes will do. [`refining`] applies it to one query's ranking.

mod adaboost;
mod ensemble;
mod gaussian_bayes;
mod nearest_center;
pub mod refining;
#[cfg(test)]
mod tests;
mod weak;

pub use adaboost::AdaBoost;
pub use ensemble::{Ensemble, Round};
pub use gaussian_bayes::GaussianBayes;
pub use nearest_center::NearestCenter;
pub use weak::{Class, Hypothesis, WeakLearner};
