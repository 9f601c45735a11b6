//! Visitors, dwell, occupancy and flows of a result, a result's folder or a gallery.
//!
//! ```
//! use reid::counts::SiteLog;
//! use reid::{Linking, Pipeline, Preset, data::Site};
//!
//! let tracks = Site::new().with_people(30).with_frames(2).unlabeled()?;
//! let links = Linking::learning(Pipeline::preset(Preset::Fast)).link(&tracks)?;
//! let log = SiteLog::of_links(&links);
//! let counts = log.count(&log.counting().with_every(60.0))?;
//! assert_eq!(counts.visitor_count(), links.person_count());
//! # Ok::<(), reid::Error>(())
//! ```

#[cfg(feature = "images")]
mod boxes;
mod findings;
mod folder;
mod log;
mod zones;

pub use findings::Findings;
#[cfg(feature = "images")]
pub(crate) use folder::zones_in;
pub use folder::{FILES, ZONES, write_tables};
pub use log::SiteLog;
pub use reid_counts::*;
pub use zones::{read_zones, write_zones};
