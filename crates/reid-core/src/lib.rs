//! The vocabulary that the reid crates share: borrowed views, labels, layouts, errors and traits.
//!
//! Data flows one way:
//!
//! [`ImageView`] → [`Extractor`] → descriptor → [`Metric::encode`] → code → [`Metric::distances`]
//! → ranking → ([`Refiner`]) → ranking.
//!
//! Most programs depend on the `reid` crate, which re-exports all of this. Depend on `reid-core`
//! alone to implement one of the traits.

mod context;
mod convert;
mod correction;
mod cue;
mod detector;
mod error;
mod image;
mod labels;
mod layout;
mod matrix;
mod needs;
mod options;
mod registry;
mod samples;
mod shared;
mod state;
mod time;
mod tracklet;
mod traits;

pub use context::{CancelToken, Context, Event, FitReport, StopReason};
pub use correction::{Correction, Statement, Stretch};
pub use cue::{Cue, FittedCue};
pub use detector::{Detector, ScoredBox};
pub use error::{Error, ErrorKind, Result};
pub use image::{BoundingBox, Image, ImageView, PixelFormat};
pub use labels::{CameraId, Label, Labels, PersonSplit, Role};
pub use layout::{Block, BlockKind, Layout};
pub use matrix::{Matrix, Rows};
pub use needs::Needs;
pub use options::Options;
pub use registry::{Factory, Loader, Registry};
pub use samples::{Sample, Samples, Supervision, TrainingSet};
pub use state::{Parameter, State, Value};
pub use time::{Span, Time};
pub use tracklet::{Sighting, Tracklet};
pub use traits::{
    Component, Extractor, FeaturePool, Feedback, Geometry, Metric, MetricLearner, Refiner, Scorer,
    Side,
};
