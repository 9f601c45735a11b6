//! A crop at its working size, whatever its size and pixel format were.

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use reid_core::{Error, ErrorKind, ImageView, PixelFormat, Result};

use super::vector::sized;
use super::{Size, equalization_table, vectorized};

/// The longest side of an image that can be scaled.
const LONGEST_INPUT: usize = 1 << 16;

/// Planes of 8-bit red, green and blue, and a mask. The buffers are reused for each crop.
#[derive(Debug, Default)]
pub(crate) struct Canvas {
    size: Size,
    rgb: [Vec<u8>; 3],
    mask: Vec<u8>,
    has_mask: bool,
    /// The input as red, green, blue and mask bytes, so that one pass scales all four.
    packed: Vec<[u8; 4]>,
    scaled: Vec<[u8; 4]>,
    resizer: Resizer,
}

impl Canvas {
    /// Replaces the contents with `image`, scaled bilinearly to `size` unless it has that size.
    pub(crate) fn draw(&mut self, image: ImageView<'_>, size: Size) -> Result<()> {
        let given = Size::new(image.width(), image.height());
        if given.width.max(given.height) > LONGEST_INPUT {
            let message = format!("{image:?} has a side of more than {LONGEST_INPUT} pixels");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        pack(image, sized(&mut self.packed, given.area()));
        if given != size {
            self.scale(given, size)?;
        }
        self.size = size;
        let pixels = if given == size { &self.packed } else { &self.scaled };
        let [red, green, blue] = self.rgb.each_mut().map(|plane| sized(plane, size.area()));
        let foreground = unpack(pixels, [red, green, blue, sized(&mut self.mask, size.area())]);
        self.has_mask = 0 < foreground && foreground < size.area();
        if foreground == 0 {
            self.mask.fill(1);
        }
        Ok(())
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    /// The red, green and blue planes.
    #[inline(always)]
    pub(crate) fn rgb(&self) -> [&[u8]; 3] {
        [&self.rgb[0], &self.rgb[1], &self.rgb[2]]
    }

    /// 1 for the person and 0 for background. A mask that is all one or the other tells nothing,
    /// and counts as none.
    pub(crate) fn mask(&self) -> Option<&[u8]> {
        self.has_mask.then_some(&self.mask)
    }

    /// The [`mask`](Self::mask), or all ones without one.
    #[inline(always)]
    pub(crate) fn foreground(&self) -> &[u8] {
        &self.mask
    }

    /// Equalizes the histograms of red, green and blue separately, over the whole canvas.
    pub(crate) fn equalize(&mut self) {
        for plane in &mut self.rgb {
            let table = equalization_table(plane);
            plane.iter_mut().for_each(|level| *level = table[usize::from(*level)]);
        }
    }

    fn scale(&mut self, from: Size, to: Size) -> Result<()> {
        fn failed(cause: impl std::fmt::Display) -> Error {
            Error::input(format!("it cannot be scaled: {cause}"))
        }
        let source = self.packed.as_flattened();
        let source = ImageRef::new(from.width as u32, from.height as u32, source, PixelType::U8x4);
        let target = sized(&mut self.scaled, to.area()).as_flattened_mut();
        let target =
            Image::from_slice_u8(to.width as u32, to.height as u32, target, PixelType::U8x4);
        let bilinear = ResizeAlg::Convolution(FilterType::Bilinear);
        let options = ResizeOptions::new().resize_alg(bilinear).use_alpha(false);
        let (source, mut target) = (source.map_err(failed)?, target.map_err(failed)?);
        self.resizer.resize(&source, &mut target, &options).map_err(failed)
    }
}

fn pack(image: ImageView<'_>, packed: &mut [[u8; 4]]) {
    vectorized(
        #[inline(always)]
        || {
            for (y, out) in packed.chunks_exact_mut(image.width()).enumerate() {
                let row = image.row(y);
                match image.format() {
                    PixelFormat::Bgr => pack_row(row, out, |[b, g, r]| [r, g, b, 255]),
                    PixelFormat::Bgra => pack_row(row, out, |[b, g, r, _]| [r, g, b, 255]),
                    PixelFormat::Rgba => pack_row(row, out, |[r, g, b, _]| [r, g, b, 255]),
                    PixelFormat::Gray => pack_row(row, out, |[level]| [level, level, level, 255]),
                    _ => pack_row(row, out, |[r, g, b]| [r, g, b, 255]),
                }
                for (pixel, &mask) in out.iter_mut().zip(image.mask_row(y).unwrap_or_default()) {
                    pixel[3] = if mask == 0 { 0 } else { 255 };
                }
            }
        },
    );
}

#[inline(always)]
fn pack_row<const N: usize>(row: &[u8], out: &mut [[u8; 4]], reorder: impl Fn([u8; N]) -> [u8; 4]) {
    for (out, &pixel) in out.iter_mut().zip(row.as_chunks::<N>().0) {
        *out = reorder(pixel);
    }
}

/// Splits pixels into planes, and counts those that are mostly foreground.
fn unpack(pixels: &[[u8; 4]], [red, green, blue, mask]: [&mut [u8]; 4]) -> usize {
    vectorized(
        #[inline(always)]
        || {
            let planes = red.iter_mut().zip(green).zip(blue).zip(mask.iter_mut());
            for ((((red, green), blue), mask), &pixel) in planes.zip(pixels) {
                let word = u32::from_le_bytes(pixel);
                (*red, *green, *blue) = (word as u8, (word >> 8) as u8, (word >> 16) as u8);
                *mask = (word >> 31) as u8;
            }
            mask.iter().map(|&flag| u32::from(flag)).sum::<u32>() as usize
        },
    )
}
