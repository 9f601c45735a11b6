//! A borrowed picture in any common pixel format.

use std::fmt;

use super::{BoundingBox, Image};
use crate::{Error, Result};

/// The order of a pixel's bytes. Alpha is ignored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Red, green, blue.
    Rgb,
    /// Blue, green, red, as in OpenCV.
    Bgr,
    /// Red, green, blue, alpha.
    Rgba,
    /// Blue, green, red, alpha.
    Bgra,
    /// One gray level.
    Gray,
}

impl PixelFormat {
    /// The bytes in one pixel.
    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Gray => 1,
            Self::Rgb | Self::Bgr => 3,
            Self::Rgba | Self::Bgra => 4,
        }
    }
}

/// A borrowed frame or crop, with an optional foreground mask. Nothing is copied.
///
/// ```
/// use reid_core::{BoundingBox, ImageView, PixelFormat};
///
/// let bytes = vec![0; 640 * 480 * 3];
/// let frame = ImageView::new(&bytes, 640, 480, PixelFormat::Bgr)?;
/// let crop = frame.crop(BoundingBox::new(600.0, 100.0, 60.0, 160.0))?;
/// assert_eq!((crop.width(), crop.height()), (40, 160));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ImageView<'a> {
    pixels: Plane<'a>,
    mask: Option<Plane<'a>>,
    width: usize,
    height: usize,
    format: PixelFormat,
}

#[derive(Clone, Copy)]
struct Plane<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Plane<'a> {
    fn starting_at(self, row: usize, byte: usize) -> Self {
        Self { bytes: &self.bytes[row * self.stride + byte..], ..self }
    }
}

impl<'a> ImageView<'a> {
    /// Views rows that follow each other without padding. Fails unless the size fits exactly.
    pub fn new(bytes: &'a [u8], width: usize, height: usize, format: PixelFormat) -> Result<Self> {
        let stride = width.saturating_mul(format.bytes_per_pixel());
        let view = Self::with_stride(bytes, width, height, format, stride)?;
        if bytes.len() != stride * height {
            return Err(Error::input(format!(
                "{} bytes are too many for {width} × {height} {format:?} pixels; check the format, \
                 or use `with_stride` for padded rows",
                bytes.len()
            )));
        }
        Ok(view)
    }

    /// Views rows that start `stride` bytes apart. The last row needs no padding.
    pub fn with_stride(
        bytes: &'a [u8],
        width: usize,
        height: usize,
        format: PixelFormat,
        stride: usize,
    ) -> Result<Self> {
        if width == 0 || height == 0 {
            return Err(Error::input(format!("an image of {width} × {height} pixels is empty")));
        }
        let row_bytes = width.saturating_mul(format.bytes_per_pixel());
        if stride < row_bytes {
            return Err(Error::input(format!(
                "a stride of {stride} bytes is shorter than a row of {width} {format:?} pixels"
            )));
        }
        let needed = stride.saturating_mul(height - 1).saturating_add(row_bytes);
        if bytes.len() < needed {
            return Err(Error::input(format!(
                "{width} × {height} {format:?} pixels need {needed} bytes, and there are {}",
                bytes.len()
            )));
        }
        Ok(Self { pixels: Plane { bytes, stride }, mask: None, width, height, format })
    }

    /// Views buffers whose sizes [`Image`] has already checked.
    pub(super) fn of_rgb(rgb: &'a [u8], mask: Option<&'a [u8]>, width: usize) -> Self {
        let pixels = Plane { bytes: rgb, stride: 3 * width };
        let mask = mask.map(|bytes| Plane { bytes, stride: width });
        Self { pixels, mask, width, height: rgb.len() / pixels.stride, format: PixelFormat::Rgb }
    }

    /// Adds a mask of one byte a pixel, without padding: 0 is background, all else is the person.
    pub fn with_mask(mut self, mask: &'a [u8]) -> Result<Self> {
        let (width, height) = (self.width, self.height);
        if mask.len() != width * height {
            let count = mask.len();
            return Err(Error::input(format!(
                "the mask has {count} pixels, and the image is {width} × {height}"
            )));
        }
        self.mask = Some(Plane { bytes: mask, stride: width });
        Ok(self)
    }

    /// The part inside `region`, clipped to the frame.
    ///
    /// Fails if the box is inverted or not finite, or if under 2 × 2 pixels are left.
    pub fn crop(self, region: BoundingBox) -> Result<Self> {
        let (columns, rows) = region.clip(self.width, self.height)?;
        let first_byte = columns.start * self.format.bytes_per_pixel();
        Ok(Self {
            pixels: self.pixels.starting_at(rows.start, first_byte),
            mask: self.mask.map(|mask| mask.starting_at(rows.start, columns.start)),
            width: columns.len(),
            height: rows.len(),
            format: self.format,
        })
    }

    /// The width in pixels.
    pub fn width(self) -> usize {
        self.width
    }

    /// The height in pixels.
    pub fn height(self) -> usize {
        self.height
    }

    /// The order of a pixel's bytes.
    pub fn format(self) -> PixelFormat {
        self.format
    }

    /// The bytes of row `y`. Like slice indexing, it panics if there is no such row.
    #[inline]
    pub fn row(self, y: usize) -> &'a [u8] {
        assert!(y < self.height, "row {y} is outside the image");
        &self.pixels.bytes[y * self.pixels.stride..][..self.width * self.format.bytes_per_pixel()]
    }

    /// The mask's row `y`, if there is a mask. It panics if the mask has no such row.
    #[inline]
    pub fn mask_row(self, y: usize) -> Option<&'a [u8]> {
        self.mask.map(|mask| &mask.bytes[y * mask.stride..][..self.width])
    }

    /// Whether there is a mask.
    pub fn has_mask(self) -> bool {
        self.mask.is_some()
    }

    /// Copies the pixels as RGB, and the mask with them.
    pub fn to_image(self) -> Image {
        let mut rgb = Vec::with_capacity(3 * self.width * self.height);
        for row in (0..self.height).map(|y| self.row(y)) {
            let pixels = row.chunks_exact(self.format.bytes_per_pixel());
            match self.format {
                PixelFormat::Rgb => rgb.extend_from_slice(row),
                PixelFormat::Rgba => rgb.extend(pixels.flat_map(|p| [p[0], p[1], p[2]])),
                PixelFormat::Bgr | PixelFormat::Bgra => {
                    rgb.extend(pixels.flat_map(|p| [p[2], p[1], p[0]]));
                }
                PixelFormat::Gray => rgb.extend(row.iter().flat_map(|&level| [level; 3])),
            }
        }
        let mask_rows: Option<Vec<_>> = (0..self.height).map(|y| self.mask_row(y)).collect();
        Image { rgb, mask: mask_rows.map(|rows| rows.concat()), width: self.width }
    }
}

impl fmt::Debug for ImageView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ImageView({} × {} {:?})", self.width, self.height, self.format)
    }
}
