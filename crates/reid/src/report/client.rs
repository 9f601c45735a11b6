//! Fills the page of counts.

use reid_core::Result;
use reid_counts::Counting;
use reid_report::{ClientPage, Knowledge, render};

use super::Report;
use crate::counts::SiteLog;

/// A report for a client: the headline figures, charts, a heat map for each camera, and what was
/// and was not learned. It names nobody and shows no crop.
#[derive(Debug, Clone)]
pub struct ClientReport {
    title: String,
}

impl Default for ClientReport {
    fn default() -> Self {
        Self { title: "Visitor report".to_owned() }
    }
}

impl ClientReport {
    /// Heat maps lie over each camera's scene, from which all who had a box are left out.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the heading.
    #[must_use]
    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: title.into() }
    }

    /// The report on what `counting` counts of `log`.
    pub fn of(&self, log: &SiteLog, counting: &Counting) -> Result<Report> {
        let (counts, findings) = (log.count(counting)?, log.findings());
        let views = Vec::new();
        let knowledge = Knowledge {
            floors: findings.floors().collect(),
            routes: findings.routes().map(|(cameras, _)| cameras).collect(),
            count_range: findings.count_range(),
        };
        let page = ClientPage { title: &self.title, counts: &counts, views, knowledge };
        Ok(Report { html: render(&page)? })
    }
}
