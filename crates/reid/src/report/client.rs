//! Fills the page of counts.

use reid_core::Result;
use reid_counts::Counting;
use reid_report::{CameraView, ClientPage, Knowledge, render};

use super::Report;
use crate::counts::SiteLog;

/// A report for a client: the headline figures, charts, a heat map for each camera, and what was
/// and was not learned. It names nobody and shows no crop.
#[derive(Debug, Clone)]
pub struct ClientReport {
    title: String,
    has_pictures: bool,
}

impl Default for ClientReport {
    fn default() -> Self {
        Self { title: "Visitor report".to_owned(), has_pictures: true }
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
        Self { title: title.into(), ..self }
    }

    /// Heat maps lie over a plain ground, so that nothing a camera saw is in the page.
    #[must_use]
    pub fn without_pictures(self) -> Self {
        Self { has_pictures: false, ..self }
    }

    /// The report on what `counting` counts of `log`.
    pub fn of(&self, log: &SiteLog, counting: &Counting) -> Result<Report> {
        let (counts, findings) = (log.count(counting)?, log.findings());
        let maps = log.heat_maps(counting)?;
        let views = maps.iter().map(|&(scene, ref map)| {
            let still = if self.has_pictures { scene.still()? } else { None };
            CameraView::new(
                scene.camera(),
                scene.frame_size(),
                map,
                still.as_ref(),
                counting.zones(),
            )
        });
        let views = views.collect::<Result<_>>()?;
        let knowledge = Knowledge {
            floors: findings.floors().collect(),
            routes: findings.routes().map(|(cameras, _)| cameras).collect(),
            count_range: findings.count_range(),
        };
        let page = ClientPage { title: &self.title, counts: &counts, views, knowledge };
        Ok(Report { html: render(&page)? })
    }
}
