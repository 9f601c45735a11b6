//! What a site file says about a recording, where its files cannot tell.

use reid_core::Result;

use crate::junk::without_zero_fraction;
use crate::table::Row;

/// The optional cells of one row of a site file.
#[derive(Debug, Clone, Default)]
pub(super) struct Stated {
    pub(super) fps: Option<f64>,
    /// The tracker saw one frame in so many, and counted only those.
    pub(super) stride: Option<u64>,
    /// The width and height of the frames that the tracker saw.
    pub(super) frame_size: Option<[f64; 2]>,
}

impl Stated {
    pub(super) const COLUMNS: [&str; 4] = ["fps", "stride", "width", "height"];

    pub(super) fn read(row: &Row<'_>) -> Result<Self> {
        let fps = row.get("fps").map(|text| {
            parse_rate(text)
                .ok_or_else(|| row.error(format_args!("`fps` is {text:?}, not a number above 0")))
        });
        let frame_size = match (whole(row, "width", 1)?, whole(row, "height", 1)?) {
            (Some(width), Some(height)) => Some([width as f64, height as f64]),
            (None, None) => None,
            _ => return Err(row.error("the tracker's frame size needs both `width` and `height`")),
        };
        Ok(Self { fps: fps.transpose()?, stride: whole(row, "stride", 1)?, frame_size })
    }
}

pub(super) fn whole(row: &Row<'_>, column: &str, least: u32) -> Result<Option<u64>> {
    let Some(text) = row.get(column) else { return Ok(None) };
    match without_zero_fraction(text).parse::<u32>() {
        Ok(number) if number >= least => Ok(Some(number.into())),
        _ => {
            Err(row.error(format_args!("`{column}` is {text:?}, not a whole number from {least}")))
        }
    }
}

/// Reads `25`, `29.97`, `29,97` or `30000/1001`.
pub(super) fn parse_rate(text: &str) -> Option<f64> {
    let number = |text: &str| text.trim().replace(',', ".").parse::<f64>().ok();
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    Some(number(frames)? / number(seconds)?).filter(|rate| rate.is_normal() && *rate > 0.0)
}
