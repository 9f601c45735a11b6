//! Self-contained HTML reports and pictures of results.
//!
//! A [`Report`] is one page with its pictures inside it. It has no script and uses no network, so
//! it can be mailed or archived. Unless it is a [`ClientReport`] it shows people, so treat it like
//! the images it was made from.
//!
//! ```
//! use reid::report::{Report, cmc_svg};
//! use reid::{Comparison, Pipeline, Preset, data::Scene};
//!
//! let people = Scene::new().with_people(30).dataset()?;
//! let scores = Comparison::new(&people).with_trials(1).run(&[Pipeline::preset(Preset::Thesis)])?;
//! assert!(Report::of_evaluation(&scores, &people)?.html().contains("Worst queries"));
//! assert!(cmc_svg([("thesis", scores.first().cmc())])?.starts_with("<svg"));
//! # Ok::<(), reid::Error>(())
//! ```

mod client;
mod evaluation;
mod people;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;

use reid_core::{Labels, Result};
use reid_counts::TimeZone;
use reid_data::Dataset;
use reid_report::{SearchPage, render};

use crate::counts::SiteLog;
use crate::evaluation::Scoreboard;
use crate::link::Links;
pub use client::ClientReport;
pub use reid_report::{Strip, Tile, cmc_svg, duration};

/// One HTML page. Keys and labels in it are always text, whatever they hold.
#[derive(Clone, PartialEq, Eq)]
pub struct Report {
    html: String,
}

impl Report {
    /// The table, the CMC curves, and the first pipeline's best and worst queries.
    ///
    /// `dataset` is the one that was compared on.
    pub fn of_evaluation(scores: &Scoreboard, dataset: &Dataset) -> Result<Self> {
        let tile = |image| Tile::new(dataset.key(image)).with_crop(&dataset.image(image)?);
        Ok(Self { html: render(&evaluation::page(scores, dataset.labels(), &tile)?)? })
    }

    /// The same for a comparison on embeddings, with row numbers in place of pictures.
    pub fn of_embeddings(scores: &Scoreboard, labels: &Labels) -> Result<Self> {
        let tile = |row| Ok(Tile::new(format!("row {row}")));
        Ok(Self { html: render(&evaluation::page(scores, labels, &tile)?)? })
    }

    /// A query and its hits, under a `note` that says how they were found.
    pub fn of_search(strip: &Strip, note: &str) -> Result<Self> {
        Ok(Self { html: render(&SearchPage { strip, note })? })
    }

    /// The count, what was found out about the site, each person's journey, the least sure links and
    /// the near misses with their reasons, and the flows between cameras. Times are in the system's zone.
    pub fn of_links(links: &Links) -> Result<Self> {
        Self::of_links_in(links, None)
    }

    /// The same, with times in `time_zone` if there is one.
    pub fn of_links_in(links: &Links, time_zone: Option<TimeZone>) -> Result<Self> {
        let log = time_zone.into_iter().fold(SiteLog::of_links(links), SiteLog::with_time_zone);
        Ok(Self { html: render(&people::page(links, &log.count(&log.counting())?)?)? })
    }

    /// The page.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// Writes the page. A failure leaves an older file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        reid_data::write_atomically(path.as_ref(), |file| file.write_all(self.html.as_bytes()))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Report({} bytes)", self.html.len())
    }
}
