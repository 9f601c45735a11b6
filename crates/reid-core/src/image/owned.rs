//! An owned RGB picture.

use std::fmt;

use super::{ImageView, PixelFormat};
use crate::Result;

/// An owned 8-bit RGB picture, with an optional foreground mask.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub(super) rgb: Vec<u8>,
    pub(super) mask: Option<Vec<u8>>,
    pub(super) width: usize,
}

impl Image {
    /// Takes RGB rows without padding. Fails unless the size fits exactly.
    pub fn new(rgb: Vec<u8>, width: usize, height: usize) -> Result<Self> {
        ImageView::new(&rgb, width, height, PixelFormat::Rgb)?;
        Ok(Self { rgb, mask: None, width })
    }

    /// A picture whose pixels are `color(x, y)`. Fails if it would be empty.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut color: impl FnMut(usize, usize) -> [u8; 3],
    ) -> Result<Self> {
        let mut rgb = Vec::with_capacity(3 * width * height);
        for y in 0..height {
            rgb.extend((0..width).flat_map(|x| color(x, y)));
        }
        Self::new(rgb, width, height)
    }

    /// Adds a mask of one byte a pixel: 0 is background, all else is the person.
    pub fn with_mask(mut self, mask: Vec<u8>) -> Result<Self> {
        self.view().with_mask(&mask)?;
        self.mask = Some(mask);
        Ok(self)
    }

    /// Borrows the picture.
    pub fn view(&self) -> ImageView<'_> {
        ImageView::of_rgb(&self.rgb, self.mask.as_deref(), self.width)
    }

    /// The width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> usize {
        self.rgb.len() / (3 * self.width)
    }

    /// The RGB bytes, row after row.
    pub fn rgb(&self) -> &[u8] {
        &self.rgb
    }

    /// The mask's bytes, row after row.
    pub fn mask(&self) -> Option<&[u8]> {
        self.mask.as_deref()
    }

    /// The picture with left and right exchanged.
    #[must_use]
    pub fn mirrored(mut self) -> Self {
        let (pixels, _) = self.rgb.as_chunks_mut::<3>();
        pixels.chunks_exact_mut(self.width).for_each(<[_]>::reverse);
        if let Some(mask) = &mut self.mask {
            mask.chunks_exact_mut(self.width).for_each(<[_]>::reverse);
        }
        self
    }
}

impl<'a> From<&'a Image> for ImageView<'a> {
    fn from(image: &'a Image) -> Self {
        image.view()
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} × {})", self.width, self.height())
    }
}
