//! Trackers' output, and the frames that it refers to.

#[cfg(feature = "images")]
mod decoder;
mod file_names;
#[cfg(feature = "images")]
mod fit;
#[cfg(feature = "images")]
mod frames;
#[cfg(feature = "images")]
mod image_folder;
mod mot;
mod recording;
mod row;
mod site_file;
mod stated;
mod track_file;
mod video;

pub(crate) use file_names::file_stem_of;
#[cfg(feature = "images")]
pub use frames::{Frame, Frames};
pub use recording::Recording;
pub use row::TrackRow;
pub use site_file::SiteFile;
