//! Guesses which tracks show one person, from codes, cameras and times.
//!
//! Use it through the `reid` crate: what that does not re-export may change in any release.

mod blocks;
mod guess;
mod looks;
mod people;
mod track;
mod travel;

pub use guess::{Candidates, Guess, PairGuess};
pub use looks::Looks;
pub use track::{Span, Track, microseconds, simultaneous};
pub use travel::{Route, Timetable, TravelTimes};
