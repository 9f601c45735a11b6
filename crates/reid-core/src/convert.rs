//! Conversions from other crates' types. Each sits behind a feature that names the version, so that
//! the next release of that crate adds a feature instead of breaking one.

#[cfg(feature = "image-0-25")]
impl<'a> TryFrom<&'a image::RgbImage> for crate::ImageView<'a> {
    type Error = crate::Error;

    fn try_from(image: &'a image::RgbImage) -> crate::Result<Self> {
        let (width, height) = (image.width() as usize, image.height() as usize);
        // An `ImageBuffer` may be longer than its pixels, which `new` would refuse.
        Self::with_stride(image.as_raw(), width, height, crate::PixelFormat::Rgb, 3 * width)
    }
}

#[cfg(feature = "nalgebra-0-35")]
impl From<&nalgebra::DMatrix<f32>> for crate::Matrix {
    fn from(matrix: &nalgebra::DMatrix<f32>) -> Self {
        Self::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)])
    }
}

#[cfg(feature = "nalgebra-0-35")]
impl From<&crate::Matrix> for nalgebra::DMatrix<f32> {
    fn from(matrix: &crate::Matrix) -> Self {
        Self::from_row_slice(matrix.nrows(), matrix.ncols(), matrix.as_slice())
    }
}
