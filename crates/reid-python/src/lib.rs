//! `reid._native`: conversions between Python and `reid`, and nothing else.
//!
//! The package in `python/reid` gives it plain arguments, and dresses up its results.

mod arrays;
mod counts;
mod data;
mod error;
mod evaluation;
mod fork;
mod gallery;
mod linker;
mod links;
mod model;
mod recipe;
mod tracking;
mod work;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<counts::Counts>()?;
    module.add_class::<data::Data>()?;
    module.add_class::<gallery::Gallery>()?;
    module.add_class::<linker::Linker>()?;
    module.add_class::<links::Links>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<tracking::Detector>()?;
    module.add_function(wrap_pyfunction!(data::parse_time, module)?)?;
    module.add_function(wrap_pyfunction!(data::read_image, module)?)?;
    module.add_function(wrap_pyfunction!(data::write_site, module)?)?;
    module.add_function(wrap_pyfunction!(links::erase_person, module)?)?;
    module.add_function(wrap_pyfunction!(tracking::track, module)?)?;
    module.add_function(wrap_pyfunction!(evaluation::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(evaluation::score, module)?)
}
