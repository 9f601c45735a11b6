//! The kinds of evidence on who is who.

mod floor;

pub use floor::{Floor, Overlap, SharedFloors};
