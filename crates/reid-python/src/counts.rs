//! Visitors, dwell, occupancy and flows.

use std::path::PathBuf;

use pyo3::prelude::*;
use reid::counts::{Counting, SiteLog, Zone, read_zones, write_tables};
use reid::data::{FileKind, check_output};
use reid::report::ClientReport;
use reid::{Result, Time};

use crate::gallery::Gallery;
use crate::links::Links;
use crate::work::run;

/// A zone's name, its camera, its corners, and whether it is ignored.
type Polygon = (String, String, Vec<[f32; 2]>, bool);

#[derive(Debug, FromPyObject)]
pub(crate) enum Source {
    Links(Py<Links>),
    Gallery(Py<Gallery>),
    Folder(PathBuf),
}

#[derive(Debug, FromPyObject)]
enum Moment {
    Seconds(f64),
    Text(String),
}

#[derive(Debug, FromPyObject)]
enum Zones {
    File(PathBuf),
    Drawn(Vec<Polygon>),
}

#[derive(Debug, FromPyObject)]
pub(crate) struct Settings {
    since: Option<Moment>,
    before: Option<Moment>,
    every: Option<f64>,
    absence: Option<f64>,
    zones: Option<Zones>,
    time_zone: Option<String>,
}

impl Settings {
    fn counting(self, log: &SiteLog) -> Result<Counting> {
        let time = |moment| match moment {
            Moment::Seconds(seconds) => Time::from_seconds(seconds),
            Moment::Text(text) => log.parse_time(&text),
        };
        let zone = |(name, camera, corners, is_ignored): Polygon| {
            Zone::new(name, camera, corners).map(|own| if is_ignored { own.ignored() } else { own })
        };
        let zones = self.zones.map(|zones| match zones {
            Zones::File(path) => read_zones(path),
            Zones::Drawn(polygons) => polygons.into_iter().map(zone).collect(),
        });
        let (since, before) =
            (self.since.map(time).transpose()?, self.before.map(time).transpose()?);
        let counting = zones.transpose()?.into_iter().fold(log.counting(), Counting::with_zones);
        let counting = since.into_iter().fold(counting, Counting::with_since);
        let counting = before.into_iter().fold(counting, Counting::with_before);
        let counting = self.every.into_iter().fold(counting, Counting::with_every);
        Ok(self.absence.into_iter().fold(counting, Counting::with_absence))
    }
}

#[derive(Debug)]
#[pyclass(frozen, module = "reid._native")]
pub(crate) struct Counts {
    log: SiteLog,
    counting: Counting,
    counts: reid::counts::Counts,
}

#[pymethods]
impl Counts {
    #[new]
    fn new(py: Python<'_>, source: Source, settings: Settings) -> PyResult<Self> {
        run(py, None, |_| {
            let log = match &source {
                Source::Links(links) => links.get().log()?,
                Source::Gallery(gallery) => SiteLog::of_gallery(&gallery.get().0)?,
                Source::Folder(path) => SiteLog::open(path)?,
            };
            let time_zone = settings.time_zone.as_deref().map(str::parse).transpose()?;
            let log = time_zone.into_iter().fold(log, SiteLog::with_time_zone);
            let counting = settings.counting(&log)?;
            Ok(Self { counts: log.count(&counting)?, log, counting })
        })
    }

    fn json(&self) -> String {
        self.counts.to_json()
    }

    fn save(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        run(py, None, |_| write_tables(folder, &self.counts))
    }

    fn report(
        &self,
        py: Python<'_>,
        path: PathBuf,
        title: Option<String>,
        pictures: bool,
    ) -> PyResult<()> {
        run(py, None, |_| {
            check_output(&path, FileKind::Report, None::<&str>)?;
            let report = title.into_iter().fold(ClientReport::new(), ClientReport::with_title);
            let report = if pictures { report } else { report.without_pictures() };
            report.of(&self.log, &self.counting)?.save(&path)
        })
    }
}
