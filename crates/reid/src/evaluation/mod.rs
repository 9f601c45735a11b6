//! Measures pipelines on people they have not seen.

mod comparison;

pub use comparison::Comparison;
pub use reid_eval::{Entry, EntryKind, Scoreboard};
