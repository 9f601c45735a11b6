//! Measures pipelines on people they have not seen.

mod comparison;
mod flattery;
mod json;
mod scoreboard;

pub use comparison::Comparison;
pub use scoreboard::{Entry, EntryKind, Scoreboard};
