//! Codes and crops as the databases hold them.

use reid_core::{Error, ErrorKind, Image, Result};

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

/// The width and height as little-endian `u64`, the RGB rows, and the mask's rows if there is one.
pub(crate) fn of_crop(crop: &Image) -> Vec<u8> {
    let [width, height] = [crop.width(), crop.height()].map(|side| (side as u64).to_le_bytes());
    [&width, &height, crop.rgb(), crop.mask().unwrap_or_default()].concat()
}

pub(crate) fn to_crop(bytes: &[u8]) -> Result<Image> {
    let read = || {
        let side = |bytes: &[u8; 8]| usize::try_from(u64::from_le_bytes(*bytes)).ok();
        let (width, bytes) = bytes.split_first_chunk()?;
        let (height, bytes) = bytes.split_first_chunk()?;
        let (width, height) = (side(width)?, side(height)?);
        let (rgb, mask) = bytes.split_at_checked(width.checked_mul(height)?.checked_mul(3)?)?;
        let crop = Image::new(rgb.to_vec(), width, height).ok()?;
        if mask.is_empty() { Some(crop) } else { crop.with_mask(mask.to_vec()).ok() }
    };
    read().ok_or_else(|| damaged("crop"))
}

fn damaged(what: &str) -> Error {
    Error::new(ErrorKind::Damaged, format!("a stored {what} is damaged"))
}
