//! What an operator does with the linker's result: corrects it, and is asked about its doubts.
//!
//! A [`Proposal`] is that result in small: the legs of all tracks, and the links that tie each
//! person's legs into a tree. [Corrections](reid_core::Correction) are applied to it in order. Each adds links that are
//! certain or forbids some, and the weakest links that go against it are cut. So a correction always
//! holds, touches only the people whom it concerns, and needs neither pixels nor codes.
//!
//! ```
//! use reid_core::{Correction, Span, Stretch, Time};
//! use reid_track::review::{Leg, Proposal};
//!
//! let at = |seconds| Time::default().shifted(seconds);
//! let leg = Leg::new("hall", "7", Some(Span::between(at(40.0), at(50.0))), 10.0).with_person(0);
//! let proposal = Proposal::new(vec![leg], Vec::new());
//!
//! // The tracker jumped from Anna to Ben.
//! let track = Stretch::new("hall", "7");
//! let people = proposal.corrected(&[
//!     Correction::name(track.clone().until(at(46.0)), "anna"),
//!     Correction::name(track.since(at(46.0)), "ben"),
//! ])?;
//! assert_eq!([people.name_of(1), people.name_of(2)], [Some("anna"), Some("ben")]);
//! # Ok::<(), reid_core::Error>(())
//! ```

mod editor;
mod forest;
mod group;
mod leg;
mod matching;
mod mentions;
mod numbering;
mod people;
mod proposal;
mod questions;
mod regrouping;
mod saved;
#[cfg(test)]
mod tests;

pub use leg::{Leg, journeys};
pub use people::People;
pub use proposal::{Known, Proposal, Tie};
pub use questions::Question;
