//! Who is who: links the tracks of a site's cameras into people.
//!
//! [`Linking`] takes all tracks at once, and is the more accurate. A [`Linker`] takes frames as they
//! come. A link says that two tracks look alike at likely times. It is never proof of identity.

mod batch;
mod counting;
mod cues;
mod draft;
#[cfg(feature = "images")]
mod erasing;
#[cfg(feature = "images")]
mod files;
#[cfg(feature = "images")]
mod footage;
mod keeping;
#[cfg(feature = "images")]
mod kept_looks;
mod links;
mod looks;
#[cfg(feature = "images")]
mod marked;
mod material;
mod numbering;
mod online;
mod proposing;
mod provenance;
mod relinking;
mod replay;
#[cfg(feature = "images")]
mod replay_site;
#[cfg(feature = "images")]
mod resuming;
mod retracing;
mod returning;
#[cfg(feature = "images")]
mod saving;
mod teaching;
#[cfg(feature = "images")]
mod tracking;
#[cfg(feature = "images")]
mod tracklets;
#[cfg(feature = "images")]
mod updating;
#[cfg(feature = "images")]
mod warnings;
#[cfg(feature = "images")]
mod watch;

pub use batch::Linking;
#[cfg(feature = "images")]
pub use erasing::erase_person;
#[cfg(feature = "images")]
pub use files::{Origin, Output, corrections_for};
#[cfg(feature = "images")]
pub use footage::Footage;
pub use links::{Leg, Link, Links};
pub use online::Linker;
pub use reid_track::Evidence;
pub use reid_track::live::{Answer, Detection, Merge};
#[cfg(feature = "images")]
pub use saving::model_of_folder;
#[cfg(feature = "images")]
pub use tracking::Tracking;
#[cfg(feature = "images")]
pub use updating::update_folder;
#[cfg(feature = "images")]
pub use watch::{Watch, Watched};
