//! Image files, benchmarks, manifests and generated people for re-identification.
//!
//! A [`Dataset`] is a list of labeled crops whose pixels are read, or drawn, on demand. It comes
//! from a [`Benchmark`]'s folder, a tree of folders, a CSV manifest, images in memory, a
//! [`Scene`] or a [`Site`]. A [`SiteFile`] lists trackers' output with the videos that it is for,
//! and a `Film` generates one.
//!
//! ```
//! use reid_core::Context;
//! use reid_data::Scene;
//!
//! let dataset = Scene::new().with_people(10).with_cameras(2).dataset()?;
//! assert_eq!((dataset.len(), dataset.labels().person_count()), (20, 10));
//! let crops = dataset.load(&[0, 1], &Context::new())?;
//! assert_eq!((crops[0].width(), crops[0].height()), (48, 128));
//! # Ok::<(), reid_core::Error>(())
//! ```
//!
//! Decoding and encoding need the `images` feature, which is on by default. Labels, `.npy` files
//! and scenes work without it.

mod audit;
mod benchmark;
#[cfg(feature = "images")]
mod codec;
mod columns;
mod corrections;
mod dataset;
mod drawing;
mod embeddings;
#[cfg(feature = "images")]
mod export;
#[cfg(feature = "images")]
mod file_kind;
mod files;
#[cfg(feature = "images")]
mod film;
mod folder;
mod formulas;
mod image_file;
mod junk;
mod labeling;
mod layouts;
pub mod limits;
mod manifest;
mod motion_gate;
mod npy;
#[cfg(feature = "images")]
mod output;
mod people;
mod reader;
mod reading;
mod result_folder;
pub mod results;
mod scene;
mod site;
mod splits;
mod spool;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod tracking;
mod truth;
mod video;

pub use audit::Audit;
pub use benchmark::Benchmark;
#[cfg(feature = "images")]
pub use codec::{
    decode_image, encode_jpeg, encode_png, image_size, read_image, scale_to_fit, write_png,
};
pub use corrections::{read_corrections, write_corrections, write_questions};
pub use dataset::Dataset;
pub use embeddings::Embeddings;
#[cfg(feature = "images")]
pub use file_kind::FileKind;
pub use files::{create_folder, write_atomically, write_csv};
#[cfg(feature = "images")]
pub use film::{Film, FilmTruth};
pub use image_file::ImageFile;
pub use motion_gate::MotionGate;
pub use npy::{read_npy, read_npy_query, write_npy};
#[cfg(feature = "images")]
pub use output::check_output;
pub use reader::{Form, Reader};
pub use reading::Reading;
pub use result_folder::ResultFolder;
pub use scene::Scene;
pub use site::Site;
pub use splits::read_splits;
pub use spool::{Spool, Spooled};
pub use time::{lacks_zone, parse_time};
pub use tracking::{Frame, Frames, Recording, SiteFile, TrackRow, TrueTracks};
#[cfg(feature = "images")]
pub use tracking::{KeptCrop, KeptRecording, RecordingWriter};
pub use video::{Mark, Video, VideoFrame, VideoFrames};
#[cfg(feature = "images")]
pub use video::{Stream, StreamEvent, Streams};
