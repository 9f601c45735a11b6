//! The kinds of evidence on who is who, each a log likelihood ratio.
//!
//! | Name | Says | From |
//! | --- | --- | --- |
//! | `tracker` | Neighboring pieces of one track are one person | [`Tracker`] |
//! | `motion` | A piece starts where another was heading | [`Motion`] |
//! | `side by side` | One camera shows both at once, or never does | [`SideBySide`] |
//! | `floor` | Two cameras show feet on one spot, or on two | [`Floor`] |
//! | `travel` | Somebody leaves here, and turns up there after a usual time | [`TravelTimes`] |
//! | `cameras` | These two cameras share many people, or few | Learned while linking |
//! | `looks` | The two look more alike than strangers do | Learned while linking |
//!
//! A cue of your own implements [`Cue`](reid_core::Cue), and passes the [suite](crate::suite).

mod floor;
mod looks;
mod motion;
mod near;
mod passages;
mod returns;
mod side_by_side;
mod tracker;
mod traffic;
mod travel;

pub use floor::{Floor, Overlap, SharedFloors};
pub(crate) use looks::{Company, Compared, Likeness, Looks, Profile, Rivals, Spread};
pub use motion::Motion;
pub(crate) use passages::passages;
pub(crate) use returns::Returns;
pub(crate) use side_by_side::NeverTogether;
pub use side_by_side::SideBySide;
pub use tracker::Tracker;
pub(crate) use traffic::{Tally, Traffic};
pub(crate) use travel::Timetable;
pub use travel::{Route, StatedRoute, TravelTimes};
