//! Trackers' output, and the frames that it refers to.

mod aligning;
mod file_names;
mod fit;
mod formats;
mod frames;
#[cfg(feature = "images")]
mod kept;
mod recording;
mod row;
mod site_file;
mod stated;
mod track_file;
mod true_tracks;

pub(crate) use file_names::file_stem_of;
pub use frames::{Frame, Frames};
#[cfg(feature = "images")]
pub use kept::{KeptCrop, KeptRecording, RecordingWriter};
pub use recording::Recording;
pub use row::TrackRow;
pub use site_file::SiteFile;
pub use true_tracks::TrueTracks;
