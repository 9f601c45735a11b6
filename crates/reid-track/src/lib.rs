//! Guesses which tracks show one person, from codes, cameras and times.
//!
//! Use it through the `reid` crate: what that does not re-export may change in any release.

mod blocks;
mod cues;
mod guess;
mod link;
mod look;
mod looks;
mod memory;
mod motion;
mod people;
mod plain;
mod sharing;
mod track;
mod travel;

pub use cues::{Floor, Overlap, SharedFloors};
pub use guess::{Candidates, Guess, PairGuess};
pub use link::{Problem, Shot, Solution, contradiction};
pub use look::{Gauge, Look};
pub use looks::Looks;
pub use memory::{Memory, Question, Verdict};
pub use motion::{Motion, Run, Step, covers, is_clear, runs};
pub use plain::FALSE_MATCH_RATE;
pub use track::{Span, Track, microseconds, simultaneous};
pub use travel::{Route, Timetable, TravelTimes};
