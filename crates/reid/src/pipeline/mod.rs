//! From crops, labeled or in tracks, to a model.

mod adapt;
mod crowds;
mod descriptors;
mod examples;
mod first_codes;
mod fitted;
mod for_linking;
mod front;
mod held_out;
mod input;
mod labeled;
mod network;
mod prepared;
mod preset;
mod recipe;
mod teaching;
mod tracked;
mod training;
mod travel;
mod unlabeled;

pub(crate) use for_linking::{Described, ForLinking};
pub(crate) use input::Input;
pub(crate) use prepared::Prepared;
pub use preset::Preset;
pub use recipe::Pipeline;
pub(crate) use tracked::{Timeline, Tracked, time_of};
pub(crate) use training::Teacher;
