//! Errors and warnings, as Python raises them.

use pyo3::prelude::*;
use reid::Error;

/// The exception that `reid.errors` has for the error's kind.
pub(crate) fn raised(py: Python<'_>, error: &Error) -> PyErr {
    let system =
        std::error::Error::source(error).and_then(|own| own.downcast_ref::<std::io::Error>());
    let kind = match system.map(std::io::Error::kind) {
        Some(std::io::ErrorKind::NotFound) => "NotFound".to_owned(),
        _ => format!("{:?}", error.kind()),
    };
    exception(py, &kind, &error.to_string())
}

pub(crate) fn exception(py: Python<'_>, kind: &str, message: &str) -> PyErr {
    let made = py.import("reid.errors").and_then(|own| own.call_method1("_of", (kind, message)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

pub(crate) fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    py.import("reid.errors")?.call_method1("_warn", (message,)).map(drop)
}
