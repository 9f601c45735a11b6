//! Codes, crops and durations as the databases hold them.

use std::io::Cursor;
use std::time::Duration;

use png::{BitDepth, ColorType, Compression};
use reid_core::{Error, ErrorKind, Image, Result};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1A\n";

/// No deflated stream grows by more than this.
const MAX_INFLATION: usize = 1032;

/// A database's value and PostgreSQL's message both end near 1 GB.
const MAX_CROP_BYTES: usize = 900_000_000;

/// Microseconds.
pub(crate) fn of_duration(duration: Duration) -> i64 {
    i64::try_from(duration.as_micros()).unwrap_or(i64::MAX)
}

pub(crate) fn to_duration(micros: i64) -> Duration {
    Duration::from_micros(micros.unsigned_abs())
}

/// Little-endian `f32`.
pub(crate) fn of_code(code: &[f32]) -> Vec<u8> {
    code.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub(crate) fn to_code(bytes: &[u8], dim: usize) -> Result<Vec<f32>> {
    let (numbers, rest) = bytes.as_chunks();
    let code: Vec<f32> = numbers.iter().map(|&number| f32::from_le_bytes(number)).collect();
    let is_finite = code.iter().fold(true, |finite, value| finite & value.is_finite());
    if code.len() != dim || !rest.is_empty() || !is_finite {
        return Err(damaged("code"));
    }
    Ok(code)
}

/// A PNG file, whose alpha channel is the mask if there is one.
pub(crate) fn of_crop(crop: &Image) -> Result<Vec<u8>> {
    let (width, height) = (crop.width(), crop.height());
    if 4 * width * height + height > MAX_CROP_BYTES {
        let message = format!("a crop of {width} × {height} pixels is too large to store");
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    let masked = crop.mask().map(|mask| {
        let pixels = crop.rgb().as_chunks().0.iter().zip(mask);
        Vec::from_iter(pixels.flat_map(|(&[red, green, blue], &mask)| [red, green, blue, mask]))
    });
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(if masked.is_some() { ColorType::Rgba } else { ColorType::Rgb });
    encoder.set_compression(Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(masked.as_deref().unwrap_or(crop.rgb()))?;
        writer.finish()
    });
    written.map_err(|cause| Error::input(format!("the crop cannot be compressed: {cause}")))?;
    Ok(bytes)
}

pub(crate) fn to_crop(bytes: &[u8]) -> Result<Image> {
    let crop = if bytes.starts_with(PNG_SIGNATURE) { from_png(bytes) } else { from_raw(bytes) };
    crop.ok_or_else(|| damaged("crop"))
}

fn from_png(bytes: &[u8]) -> Option<Image> {
    let limits = png::Limits { bytes: MAX_CROP_BYTES };
    let mut reader = png::Decoder::new_with_limits(Cursor::new(bytes), limits).read_info().ok()?;
    let size = reader.output_buffer_size().filter(|size| size / MAX_INFLATION <= bytes.len())?;
    let mut pixels = vec![0; size];
    let frame = reader.next_frame(&mut pixels).ok()?;
    // The last checksums follow the pixels.
    reader.finish().ok()?;
    let (width, height) = (frame.width as usize, frame.height as usize);
    match (frame.color_type, frame.bit_depth) {
        (ColorType::Rgb, BitDepth::Eight) => Image::new(pixels, width, height).ok(),
        (ColorType::Rgba, BitDepth::Eight) => {
            let pixels = pixels.as_chunks().0;
            let rgb = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
            let mask = pixels.iter().map(|pixel| pixel[3]).collect();
            Image::new(rgb, width, height).ok()?.with_mask(mask).ok()
        }
        _ => None,
    }
}

/// Schema version 1: the width and height as little-endian `u64`, the RGB rows, and any mask's.
fn from_raw(bytes: &[u8]) -> Option<Image> {
    let side = |bytes: &[u8; 8]| usize::try_from(u64::from_le_bytes(*bytes)).ok();
    let (width, bytes) = bytes.split_first_chunk()?;
    let (height, bytes) = bytes.split_first_chunk()?;
    let (width, height) = (side(width)?, side(height)?);
    let (rgb, mask) = bytes.split_at_checked(width.checked_mul(height)?.checked_mul(3)?)?;
    let crop = Image::new(rgb.to_vec(), width, height).ok()?;
    if mask.is_empty() { Some(crop) } else { crop.with_mask(mask.to_vec()).ok() }
}

fn damaged(what: &str) -> Error {
    Error::new(ErrorKind::Damaged, format!("a stored {what} is damaged"))
}
