//! From crops, labeled or in tracks, to a model.

mod adapt;
mod fitting;
mod input;
mod live;
mod preset;
mod recipe;
#[cfg(feature = "images")]
mod settings;
mod tracked;
mod training;
mod trials;

pub(crate) use fitting::{Described, ForLinking};
pub(crate) use input::Input;
pub use preset::Preset;
pub use recipe::Pipeline;
pub(crate) use reid_track::{Timeline, time_of};
pub(crate) use tracked::Tracked;
pub(crate) use trials::TrialRunner;
