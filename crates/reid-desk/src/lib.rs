//! What an operator sees and changes of a site, which is a result's folder or a gallery.
//!
//! ```no_run
//! use reid_desk::{Change, Desk, PeopleFilter};
//!
//! let desk = Desk::open("people")?;
//! let first = desk.people(&PeopleFilter::default())?.people.remove(0);
//! desk.change(&Change::Name { person: first.key, name: "Anna".into() })?;
//! if let Some(question) = desk.review(&[])?.question {
//!     let answer = Change::Same { visits: question.sides.map(|side| side.visit.id) };
//!     println!("{} people now", desk.change(&answer)?.person_count);
//!     desk.undo(None)?;
//! }
//! # Ok::<(), reid::Error>(())
//! ```
//!
//! Any number of threads and programs may work on one site. Each call first notices what the others
//! have done, and changes name people by a [`VisitId`], which no other change makes somebody else's.
//!
//! Results and inputs are plain data with `serde`'s traits. A time is its seconds, and a span has a
//! `start` and an `end`.

mod cameras;
mod change;
mod desk;
mod folder;
mod gallery;
mod overview;
mod people;
mod planning;
mod review;
mod search;
mod site;
mod source;
mod times;
mod videos;
mod visit_id;

pub use cameras::{Camera, Cameras, Floor, Route, Zone};
pub use change::{Change, Changed};
pub use desk::Desk;
pub use overview::{Period, Summary, Table};
pub use people::{Order, Page, PeopleFilter};
pub use review::{Question, Review, Share, Side};
pub use search::{Hit, Mark, SearchOptions, Sought};
pub use site::{Journey, Person, Visit};
pub use source::{Kind, Recording, TimedBox};
pub use videos::Playback;
pub use visit_id::VisitId;
