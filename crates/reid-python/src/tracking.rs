//! The work that needs pixels.

use std::path::PathBuf;

use pyo3::prelude::*;
use reid::Error;

use crate::data::{Content, Data, tracking};
use crate::work::{Progress, run};

#[pyfunction]
pub(crate) fn track(
    py: Python<'_>,
    data: &Data,
    folder: PathBuf,
    detector: Option<PathBuf>,
    progress: Progress<'_>,
) -> PyResult<()> {
    run(py, progress, |cx| {
        let Content::Site(site) = &data.content else {
            return Err(Error::input("only videos and site files can be tracked"));
        };
        tracking(detector.as_deref(), Some(&folder), &cx)?.run(site).map(drop)
    })
}
