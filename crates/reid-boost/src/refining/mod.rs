//! The second stage of the two-stage search: it refines one query's ranking (Hirzer 2014, chapter 3).
//! `reid::two_stage` joins it to models and galleries.
//!
//! It meets features, the first stage and the learner only through traits, so any of them can be
//! replaced. The type parameter `H` is whatever the first stage found for a candidate.

mod background;
mod candidates;
mod costs;
mod feedback;
mod ranking;
mod shortlist;
mod stage;

pub use background::Refining;
pub use candidates::CandidateSet;
pub use ranking::{Mark, Ranked, Ranking};
pub use shortlist::Shortlist;
pub use stage::{Augmentation, SecondStage};
