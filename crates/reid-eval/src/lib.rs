//! Splits, protocols, CMC and mAP for person re-identification.
//!
//! This crate knows only labels. A [`Plan`] turns them into [`Trial`]s, a [`Method`] answers each
//! trial with distances, and the [`Evaluation`] says how well those rank the true matches. For
//! distances computed elsewhere there is [`score_distances`]. A [`Reranker`] improves a batch of
//! rankings, inside an evaluation or outside one. An [`IdentityScore`] says how well tracks were
//! linked into people; it needs the `idf1` feature, which is on by default.
//!
//! ```
//! use reid_core::{Context, Label, Labels, Matrix};
//! use reid_eval::{Outcome, Plan, Protocol, Trial};
//!
//! let label = |image: usize| Label::new((image / 2).to_string()).with_camera(["a", "b"][image % 2]);
//! let labels: Labels = (0..40).map(label).collect();
//!
//! // A method that cannot tell anyone apart finds the match among 10 people one time in 10.
//! let mut clueless = |trial: &Trial, _: &Context| {
//!     Ok(Outcome::from_distances(Matrix::zeros(trial.queries().len(), trial.gallery().len())))
//! };
//! let result = Plan::new(Protocol::Directed).evaluate(&labels, &mut clueless, &Context::new())?;
//! assert!((result.matching_rate(1).mean() - 0.1).abs() < 1e-9);
//! # Ok::<(), reid_core::Error>(())
//! ```

mod estimate;
mod evaluation;
#[cfg(feature = "idf1")]
mod identity;
pub mod inflation;
mod method;
mod open_set;
mod plan;
mod protocol;
mod rerank;
mod score;
mod scoreboard;
#[cfg(test)]
mod tests;
mod trial;

pub use estimate::Estimate;
pub use evaluation::{Evaluation, score_distances};
#[cfg(feature = "idf1")]
pub use identity::{IdentityScore, PersonBox};
pub use method::{LearnerMethod, Method, Outcome};
pub use open_set::{OpenSet, OperatingPoint};
pub use plan::Plan;
pub use protocol::Protocol;
pub use rerank::{Hubness, KReciprocal, Reranker};
pub use score::{QueryExample, RankedImage, SkipCause, TrialScore};
pub use scoreboard::{Entry, EntryKind, LearnedFrom, Scoreboard};
pub use trial::{Pooling, Subset, Trial};
