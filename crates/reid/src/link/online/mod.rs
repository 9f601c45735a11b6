//! Links tracks as their frames come in.

mod answer;
mod deciding;
mod following;
mod linker;
mod observing;
mod resuming;

pub use answer::{Answer, Detection};
pub use linker::Linker;
