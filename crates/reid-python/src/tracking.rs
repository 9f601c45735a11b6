//! The work that needs pixels.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use reid::link::Tracking;
use reid::{Context, Error, OnnxDetector};

use crate::data::{Content, Data};
use crate::work::{Progress, run};

#[derive(Debug)]
#[pyclass(frozen, module = "reid._native")]
pub(crate) struct Detector(OnnxDetector);

#[pymethods]
impl Detector {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, None, |_| OnnxDetector::open(path)).map(Self)
    }

    fn engine(&self) -> String {
        self.0.engine().to_string()
    }
}

pub(crate) fn tracking(
    detector: Option<&Detector>,
    folder: Option<&Path>,
    cx: &Context,
) -> Tracking {
    let tracking = folder.into_iter().fold(Tracking::new(), Tracking::with_folder);
    let detector = detector.map(|own| own.0.clone());
    detector.into_iter().fold(tracking, Tracking::with_detector).with_context(cx.clone())
}

#[pyfunction]
pub(crate) fn track(
    py: Python<'_>,
    data: &Data,
    folder: PathBuf,
    detector: Option<&Detector>,
    progress: Progress<'_>,
) -> PyResult<()> {
    run(py, progress, |cx| {
        let Content::Site(site) = &data.content else {
            return Err(Error::input("only videos and site files can be tracked"));
        };
        tracking(detector, Some(&folder), &cx).run(site).map(drop)
    })
}
