//! Links tracks as their frames come in. [`reid_track::live`] decides; this describes the crops, runs
//! the refits and keeps the gallery.

mod keeper;
mod linker;
mod observing;
mod refitting;
mod resuming;
mod track_names;

pub use linker::Linker;
