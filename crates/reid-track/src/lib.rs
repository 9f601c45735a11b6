//! Tells which tracks show one person, from boxes, codes, cameras and times. It needs no labels, and
//! reads no pixels.
//!
//! [`cutting`] makes tracklets of a tracker's boxes, [`cues`] are fitted to those, and a [`Problem`]
//! adds up their evidence into people. The `reid` crate does all of it from files.
//!
//! ```
//! use reid_core::{BoundingBox, Context, Cue, Sighting, Time, Tracklet};
//! use reid_track::Problem;
//! use reid_track::cues::{Motion, SideBySide};
//!
//! // The tracker loses a walker after two seconds, and finds her again under a new number.
//! let walk = |track, first: f32| {
//!     let at = |step| {
//!         let seconds = first + 0.1 * step as f32;
//!         let bounds = BoundingBox::new(80.0 * seconds, 0.0, 40.0, 100.0);
//!         Sighting::new(Time::default().shifted(seconds.into()), bounds)
//!     };
//!     Tracklet::new("door", track).with_sightings((0..20).map(at).collect()).with_code(vec![], 2.0)
//! };
//! let (tracklets, cx) = ([walk(0, 0.0), walk(1, 2.0)], Context::new());
//! let cues = [Motion::new().fit(&tracklets, &cx)?, SideBySide::new().fit(&tracklets, &cx)?];
//! let solution = Problem::new(&tracklets, cues.map(Into::into).to_vec()).with_caution(-1.0).solve(&cx)?;
//! assert_eq!(solution.person_count(), 1);
//! assert!(solution.links()[0].evidence().shares().any(|(cue, share)| cue == "motion" && share > 0.0));
//! # Ok::<(), reid_core::Error>(())
//! ```

mod backdrop;
mod blocks;
mod codes;
pub mod cues;
pub mod cutting;
mod jumps;
mod link;
pub mod live;
mod people;
pub mod recognition;
pub mod review;
mod self_training;
mod solver;
mod statistics;
pub mod suite;
mod timeline;
mod track;
pub mod tracking;

pub use backdrop::remove_backdrops;
pub use cues::{Route, TravelTimes};
pub use link::{Corrections, Decision, Evidence, Problem, Solution, sure_groups};
pub use self_training::{Joins, Learners, SelfTrained, SelfTraining, clear_examples};
pub use timeline::{Timeline, time_of};
pub use track::Track;
