//! Decides between a match and a stranger at a chosen false match rate.
//!
//! A [`Calibration`] is measured on people who are known to differ and whom the metric has not
//! learned. It knows only codes, cameras and times.

mod calibration;
mod contest;
mod crowds;
mod held_out;
mod ladder;
mod measurements;
mod tail;

pub use calibration::{Calibration, Lookup};
pub use held_out::Training;
pub use measurements::Observation;
