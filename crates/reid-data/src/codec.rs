//! Image files to pixels, and back.

use std::io::Cursor;
use std::path::Path;

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat,
    ImageReader, Limits, RgbImage, imageops, metadata::Orientation,
};
use reid_core::{Error, ErrorKind, Image, ImageView, Result};
use zune_jpeg::zune_core::{bytestream::ZCursor, options::DecoderOptions};

use crate::files::{read_limited, write_atomically};
use crate::limits;

/// The most that a decoder may allocate: the largest image, in 16-bit RGBA.
const DECODED_BYTES: u64 = 8 * limits::IMAGE_PIXELS;

/// Reads a JPEG, PNG, BMP, WebP, TIFF or PNM file as a viewer shows it.
///
/// The format is recognized by content, whatever the file is called. Gray, palette and 16-bit
/// files become 8-bit RGB, an EXIF rotation is applied, and transparent parts show white. TIFF files
/// with a palette, or in gray with transparency, are refused.
pub fn read_image(path: impl AsRef<Path>) -> Result<Image> {
    let path = path.as_ref();
    decode_image(&read_limited(path, limits::IMAGE_FILE_BYTES)?).map_err(|e| e.at(path.display()))
}

/// Decodes the bytes of an image file, like [`read_image`].
pub fn decode_image(bytes: &[u8]) -> Result<Image> {
    let decoded = decode(bytes)?;
    let (width, height) = (decoded.width() as usize, decoded.height() as usize);
    let rgb = if decoded.color().has_alpha() {
        let over_white = |level: u8, alpha: u8| {
            255 - ((u32::from(255 - level) * u32::from(alpha) + 127) / 255) as u8
        };
        let rgba = decoded.into_rgba8();
        rgba.pixels().flat_map(|p| [0, 1, 2].map(|channel| over_white(p[channel], p[3]))).collect()
    } else {
        decoded.into_rgb8().into_raw()
    };
    Image::new(rgb, width, height)
}

/// The width and height that an image file's header states, before any rotation. Nothing is decoded,
/// so a caller can set a lower limit than [`limits::IMAGE_PIXELS`].
pub fn image_size(bytes: &[u8]) -> Result<[usize; 2]> {
    let (width, height) = open(bytes)?.0.dimensions();
    Ok([width as usize, height as usize])
}

/// Encodes the pixels, without the mask, as a PNG file.
pub fn encode_png<'a>(image: impl Into<ImageView<'a>>) -> Result<Vec<u8>> {
    let image = image.into().to_image();
    let (width, height) = (image.width() as u64, image.height() as u64);
    check_size(width, height)?;
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes)
        .write_image(image.rgb(), width as u32, height as u32, ExtendedColorType::Rgb8)
        .map_err(|cause| {
            Error::input(format!("cannot encode the image: {cause}")).with_source(cause)
        })?;
    Ok(bytes)
}

/// Writes the pixels, without the mask, as a PNG file. A failure leaves an older file as it was.
pub fn write_png<'a>(path: impl AsRef<Path>, image: impl Into<ImageView<'a>>) -> Result<()> {
    let bytes = encode_png(image)?;
    write_atomically(path.as_ref(), |file| file.write_all(&bytes))
}

/// The image without its mask, scaled to the largest size that fits in `width` × `height`.
pub fn scale_to_fit(image: ImageView<'_>, width: u32, height: u32) -> Result<Image> {
    let image = image.to_image();
    check_size(image.width() as u64, image.height() as u64)?;
    let source =
        RgbImage::from_raw(image.width() as u32, image.height() as u32, image.rgb().into());
    let source = source.ok_or_else(|| Error::input("the image is too large to scale"))?;
    let scale = (width as f32 / source.width() as f32).min(height as f32 / source.height() as f32);
    let [width, height] =
        [source.width(), source.height()].map(|side| (side as f32 * scale).round().max(1.0) as u32);
    let scaled = imageops::resize(&source, width, height, imageops::FilterType::Triangle);
    Image::new(scaled.into_raw(), width as usize, height as usize)
}

/// A small, lossy copy for a page.
pub fn encode_jpeg(image: &Image) -> Result<Vec<u8>> {
    check_size(image.width() as u64, image.height() as u64)?;
    let (mut jpeg, [width, height]) = (Vec::new(), [image.width() as u32, image.height() as u32]);
    let written =
        JpegEncoder::new(&mut jpeg).encode(image.rgb(), width, height, ExtendedColorType::Rgb8);
    written.map_err(|cause| Error::input("cannot encode the image").with_source(cause))?;
    Ok(jpeg)
}

/// Reads the mask of `image`: black or transparent is background, and all else is the person.
pub(crate) fn read_mask(path: &Path, image: &Image) -> Result<Vec<u8>> {
    let bytes = read_limited(path, limits::IMAGE_FILE_BYTES)?;
    let mask = decode(&bytes).map_err(|e| e.at(path.display()))?;
    let (width, height) = (mask.width() as usize, mask.height() as usize);
    if (width, height) != (image.width(), image.height()) {
        return Err(Error::input(format!(
            "{}: the mask is {width} × {height} pixels, and its image is {} × {}",
            path.display(),
            image.width(),
            image.height()
        )));
    }
    // JPEG leaves faint ripples in the black around a shape; other formats may mark it with a 1.
    let lossy = image::guess_format(&bytes).is_ok_and(|format| format == ImageFormat::Jpeg);
    let black = if lossy { u16::MAX / 8 } else { 0 };
    let is_person =
        |[red, green, blue, alpha]: [u16; 4]| alpha > 0 && red.max(green).max(blue) > black;
    Ok(mask.into_rgba16().pixels().map(|pixel| 255 * u8::from(is_person(pixel.0))).collect())
}

/// Whether the file starts with the header of an image that can be decoded.
pub(crate) fn has_image_header(path: &Path) -> bool {
    let is_small = path.metadata().is_ok_and(|file| file.len() <= limits::IMAGE_FILE_BYTES);
    let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
    is_small && reader.is_ok_and(|reader| reader.into_dimensions().is_ok())
}

fn open(bytes: &[u8]) -> Result<(impl ImageDecoder, ImageFormat)> {
    if bytes.is_empty() {
        return Err(Error::new(ErrorKind::Damaged, "the file is empty"));
    }
    let format = format_of(bytes).ok_or_else(|| {
        Error::new(ErrorKind::Damaged, "this is not a JPEG, PNG, BMP, WebP, TIFF or PNM image")
    })?;
    let mut budget = Limits::default();
    budget.max_alloc = Some(2 * DECODED_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(budget);
    Ok((reader.into_decoder().map_err(|cause| explain(cause, format))?, format))
}

fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    // `ImageReader::decode` would ignore the rotation, and this route checks no size.
    let (mut decoder, format) = open(bytes)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;
    limits::check(decoder.total_bytes(), "decoded bytes", DECODED_BYTES)?;
    if format == ImageFormat::Jpeg && is_cut_short(bytes) {
        return Err(cut_short());
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(|cause| explain(cause, format))?;
    if format == ImageFormat::Jpeg && ends_in_gray(&image) {
        decode_strictly(bytes).map_err(|cause| cut_short().with_source(cause))?;
    }
    image.apply_orientation(orientation);
    Ok(image)
}

fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    // `image` decodes BigTIFF, but does not know its signature.
    if bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+") {
        return Some(ImageFormat::Tiff);
    }
    image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled)
}

pub(crate) fn check_size(width: u64, height: u64) -> Result<()> {
    limits::check(width.max(height), "pixels on a side", limits::IMAGE_SIDE)
        .and_then(|()| limits::check(width * height, "pixels", limits::IMAGE_PIXELS))
        .map_err(|error| error.at(format_args!("the image is {width} × {height}")))
}

/// Whether a JPEG file lacks its end marker. The decoder would paint the missing part gray, and
/// the person would lose their trousers without a word.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    // The segments before the scan are stepped over, as a thumbnail has an end marker of its own.
    let mut rest = &jpeg[2..];
    while let [0xFF, marker @ 0xC0..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

/// Whether the last pixel is the gray with which the decoder fills what a file lacks.
fn ends_in_gray(image: &DynamicImage) -> bool {
    let last_pixel = image.as_bytes().rchunks(image.color().bytes_per_pixel().into()).next();
    last_pixel.is_some_and(|pixel| pixel.iter().all(|level| level.abs_diff(128) <= 2))
}

/// Fails on a scan that ends early. `image` has no strict mode, and that mode also refuses harmless
/// quirks, so it is only for files under suspicion.
fn decode_strictly(jpeg: &[u8]) -> Result<Vec<u8>, zune_jpeg::errors::DecodeErrors> {
    let side = limits::IMAGE_SIDE as usize;
    let options =
        DecoderOptions::default().set_strict_mode(true).set_max_width(side).set_max_height(side);
    zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(jpeg), options).decode()
}

fn cut_short() -> Error {
    Error::new(ErrorKind::Damaged, "the image is damaged: the file is cut short")
}

fn explain(cause: ImageError, format: ImageFormat) -> Error {
    let (kind, problem) = match cause {
        ImageError::Limits(_) => (ErrorKind::LimitExceeded, "is too large"),
        ImageError::Unsupported(_) if format == ImageFormat::Tiff => (
            ErrorKind::Unsupported,
            "is a kind of TIFF that is not read, such as one with a palette or gray with alpha; \
             save it as PNG",
        ),
        ImageError::Unsupported(_) => (ErrorKind::Unsupported, "cannot be read"),
        _ => (ErrorKind::Damaged, "is damaged"),
    };
    Error::new(kind, format!("the image {problem}: {}", cause.to_string().trim()))
        .with_source(cause)
}
