//! [`Visits`] in; visitors, dwell, occupancy and flows out.
//!
//! ```
//! use reid_core::{Span, Time};
//! use reid_counts::{Counting, Visits};
//!
//! let at = |seconds: i64| Time::from_micros(seconds * 1_000_000);
//! let mut visits = Visits::new();
//! visits.add("1", "door", Span::between(at(0), at(10)));
//! visits.add("1", "hall", Span::between(at(25), at(60)));
//! visits.add("2", "hall", Span::between(at(20), at(40)));
//!
//! let counts = Counting::new().count(&visits)?;
//! assert_eq!((counts.visitor_count(), counts.peak_occupancy()), (2, 2));
//! assert_eq!(counts.median_dwell(), Some(40.0));
//! assert_eq!((counts.flows()[0].to(), counts.flows()[0].median_seconds()), ("hall", 15.0));
//! # Ok::<(), reid_core::Error>(())
//! ```
//!
//! | Word | Meaning |
//! | --- | --- |
//! | Visit | One track of one person in one camera |
//! | Place | The whole site, a camera's view, or a [`Zone`] |
//! | Stay | A person's visits up to an hour apart, less scraps at either end. Dwell is its length. |
//! | Walk | Being seen in one place, and then in another instead |
//! | Present | In view, out of sight for up to five seconds, or on a walk between cameras |

mod clocks;
mod counting;
mod counts;
mod export;
mod heat_map;
mod periods;
mod places;
mod stays;
mod tally;
#[cfg(test)]
mod tests;
mod time_zone;
mod visits;
mod zone;

pub use counting::Counting;
pub use counts::{Attendance, Counts, Flow, Occupancy, Place, PlaceKind};
pub use heat_map::HeatMap;
pub use time_zone::TimeZone;
pub use visits::{Person, Visits};
pub use zone::Zone;
