//! Person re-identification without labels or a GPU: who is who across cameras.
//!
//! [`Linking`] turns a tracker's tracks into people, and a [`Linker`] does so while the cameras run.
//! A [`Pipeline`] trains a [`Model`] on tracks or on labeled crops. A [`Gallery`] holds the people seen
//! so far, and is searched with that model. A [`Comparison`] measures pipelines on people they have
//! not seen.
//!
//! ```
//! use reid::{Linking, Pipeline, Preset, data::Site};
//!
//! let tracks = Site::new().with_people(60).with_frames(2).unlabeled()?;
//! let links = Linking::learning(Pipeline::preset(Preset::Fast)).link(&tracks)?;
//! assert!(links.person_count() < links.track_count());
//! # Ok::<(), reid::Error>(())
//! ```
//!
//! The parts are in [`features`], [`metric`], [`descriptive`], [`boost`], [`eval`] and [`data`].
//!
//! | Cargo feature | Adds |
//! | --- | --- |
//! | `arrays` (default) | Reading `.npz` archives and `float16` arrays |
//! | `idf1` (default) | Scoring linked people |
//! | `images` (default) | Reading and writing image files |
//! | `sqlite` (default) | Galleries in a file |
//! | `postgres` | Galleries in PostgreSQL with pgvector |
//! | `onnx` | Networks from ONNX files, with a built-in engine |
//! | `onnxruntime` | The same, with an installed ONNX Runtime |
//! | `report` | HTML reports, CMC plots and pictures of rankings |
//! | `suite` | The test suite for new learners |
//! | `image-0-25`, `nalgebra-0-35` | Conversions from those crates' types |

pub mod counts;
mod evaluation;
mod gallery;
pub mod link;
mod model;
mod pipeline;
#[cfg(feature = "report")]
pub mod report;
pub mod saved;
pub mod two_stage;

pub use evaluation::{Comparison, Entry, EntryKind, Scoreboard};
pub use gallery::{Batch, Found, Gallery, Identity, Location, Migration, Query, person_in};
pub use link::{Detection, Linker, Linking, Links};
pub use model::{Appearance, Model};
pub use pipeline::{Pipeline, Preset};
pub use reid_boost as boost;
pub use reid_calibrate::Calibration;
pub use reid_core::*;
pub use reid_data as data;
pub use reid_data::Dataset;
pub use reid_descriptive as descriptive;
pub use reid_eval as eval;
pub use reid_features as features;
pub use reid_format::Fingerprint;
pub use reid_gallery::{Changes, Filter, Hit, Item, Record, Search, VideoFile, Visit, time_at};
pub use reid_metric as metric;
#[cfg(any(feature = "onnx", feature = "onnxruntime"))]
pub use reid_onnx::{Engine, Network, NetworkOptions, OnnxDetector, Preprocessing};
pub use reid_track as track;
pub use reid_track::{Joins, Route, TravelTimes};

/// A registry of every built-in descriptor, learner and loader. Add your own components to it.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    reid_descriptive::register(&mut registry);
    reid_features::register(&mut registry);
    reid_metric::register(&mut registry);
    reid_track::cues::SharedFloors::register(&mut registry);
    #[cfg(any(feature = "onnx", feature = "onnxruntime"))]
    reid_onnx::register(&mut registry);
    #[cfg(not(any(feature = "onnx", feature = "onnxruntime")))]
    registry.add_extractor_loader("onnx-network", u32::MAX, |_, _| {
        let message = "the model holds a network, so this program needs reid's feature `onnx`";
        Err(Error::new(ErrorKind::Unsupported, message))
    });
    registry
}
