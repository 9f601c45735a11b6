//! From crops, labeled or in tracks, to a model.

mod adapt;
mod fitting;
mod input;
mod prepared;
mod preset;
mod recipe;
mod tracked;
mod training;

pub(crate) use fitting::{Described, ForLinking};
pub(crate) use input::Input;
pub(crate) use prepared::Prepared;
pub use preset::Preset;
pub use recipe::Pipeline;
pub(crate) use reid_track::{Timeline, time_of};
pub(crate) use tracked::Tracked;
pub(crate) use training::Teacher;
