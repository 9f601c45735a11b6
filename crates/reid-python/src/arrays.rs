//! NumPy's arrays, borrowed.

use numpy::{
    PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use reid::{Appearance, ImageView, Matrix, PixelFormat, Rows};

use crate::error::raised;

/// The bytes from a picture's first to its last, its width, height and stride, and its format.
#[derive(FromPyObject)]
pub(crate) struct Picture<'py>(PyReadonlyArray1<'py, u8>, usize, usize, usize, String);

impl Picture<'_> {
    pub(crate) fn view(&self) -> PyResult<ImageView<'_>> {
        let Self(bytes, width, height, stride, format) = self;
        let format = match format.as_str() {
            "gray" => PixelFormat::Gray,
            "bgr" => PixelFormat::Bgr,
            "bgra" => PixelFormat::Bgra,
            "rgba" => PixelFormat::Rgba,
            _ => PixelFormat::Rgb,
        };
        let view = ImageView::with_stride(bytes.as_slice()?, *width, *height, format, *stride);
        view.map_err(|error| raised(bytes.py(), &error))
    }
}

#[derive(FromPyObject)]
pub(crate) enum Looks<'py> {
    Embeddings(PyReadonlyArray2<'py, f32>),
    Crops(Vec<Picture<'py>>),
}

impl Looks<'_> {
    pub(crate) fn appearances(&self) -> PyResult<Vec<Appearance<'_>>> {
        match self {
            Self::Embeddings(array) => Ok(rows(array)?.iter().map(Into::into).collect()),
            Self::Crops(crops) => crops.iter().map(|crop| crop.view().map(Into::into)).collect(),
        }
    }
}

/// The array must be in C's order.
pub(crate) fn rows<'a>(array: &'a PyReadonlyArray2<'_, f32>) -> PyResult<Rows<'a>> {
    Rows::new(array.as_slice()?, array.shape()[1]).map_err(|error| raised(array.py(), &error))
}

pub(crate) fn to_array(py: Python<'_>, matrix: Matrix) -> PyResult<Bound<'_, PyArray2<f32>>> {
    let shape = [matrix.nrows(), matrix.ncols()];
    PyArray1::from_vec(py, matrix.into_vec()).reshape(shape)
}
