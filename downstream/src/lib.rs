//! A learner and a cue in a crate of their own.

mod badges;
mod columns;

pub use badges::BadgeReader;
pub use columns::TellingColumns;
