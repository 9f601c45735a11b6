//! Links tracks as their frames come in, by the cues and the solver of linking at once.
//!
//! - The last ten seconds are a *window* of tracklets, which is solved twice a second. Earlier people
//!   stand in it as a few tracks each. What leaves the window is final.
//! - Now and then a [`Refit`] links the recent past at once, on any thread. That teaches the floors,
//!   travel times, looks and the prior, and shows which earlier people are one.
//!
//! ```
//! use reid_core::Time;
//! use reid_track::live::{Detection, Frame, LiveLinker};
//!
//! let mut linker = LiveLinker::new();
//! let mut see = |camera, seconds, code: [f32; 3]| {
//!     let detections = [Detection::without_box(1)];
//!     let frame = Frame::new(camera, Time::from_seconds(seconds)?, &detections);
//!     linker.update(&frame, &[Some(code.to_vec())], &mut ())
//! };
//! assert_eq!(see("door", 0.0, [1.0, 0.1, 0.0])?, [1]);
//! assert_eq!(see("door", 30.0, [0.0, 0.1, 1.0])?, [2]);
//! assert_eq!(see("hall", 60.0, [1.0, 0.1, 0.0])?, [1]);
//! # Ok::<(), reid_core::Error>(())
//! ```

mod clocks;
mod correcting;
mod finishing;
mod frame;
mod history;
mod knowledge;
mod learning;
mod light;
mod linker;
mod look;
mod marks;
mod memory;
mod news;
mod numbering;
mod observing;
mod presence;
mod refit;
mod scene;
mod window;

pub use clocks::ClockOffsets;
pub use frame::{Detection, Frame};
pub use linker::LiveLinker;
pub use news::{Answer, Ledger, Merge};
pub use refit::{Lesson, Refit, Teacher};

/// A tracklet is final this many seconds after its last frame.
const WINDOW_SECONDS: f64 = 10.0;
