//! What a kept recording says about itself.

use std::ops::Range;
use std::path::{Path, PathBuf};

use reid_core::{Error, ErrorKind, Result, Time};
use serde_json::{Value, json};

use super::storage::Storage;
use crate::video::Turn;

/// A file starts with this.
pub(super) const SIGNATURE: &[u8; 16] = b"reid recording\r\n";

const VERSION: u64 = 1;

/// The parts between the signature and the head, in their order.
#[derive(Debug, Clone, Copy)]
pub(super) enum Section {
    Crops,
    CropIndex,
    JpegTables,
    Rows,
    Text,
    Still,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Head {
    pub(super) fingerprint: String,
    pub(super) camera: String,
    pub(super) start: Time,
    pub(super) seconds: f64,
    pub(super) utc_offset: Option<i32>,
    /// The earliest start of its site file, and its row there, which put a folder's files in order.
    pub(super) site_start: Time,
    pub(super) site_row: usize,
    pub(super) frames_path: PathBuf,
    pub(super) stated_fps: Option<f64>,
    pub(super) frame_size: [usize; 2],
    pub(super) turn: Turn,
    pub(super) row_count: usize,
    pub(super) has_crops: bool,
    pub(super) warnings: Vec<String>,
    /// The bytes of each section.
    pub(super) lengths: [u64; 6],
}

impl Head {
    pub(super) fn range(&self, section: Section) -> Range<u64> {
        let start = SIGNATURE.len() as u64 + self.lengths[..section as usize].iter().sum::<u64>();
        start..start + self.lengths[section as usize]
    }

    /// The end of a file: JSON, and then its length.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let head = json!({
            "version": VERSION,
            "fingerprint": self.fingerprint,
            "camera": self.camera,
            "start": self.start.micros(),
            "seconds": self.seconds,
            "utc_offset": self.utc_offset,
            "site_start": self.site_start.micros(),
            "site_row": self.site_row,
            "frames": self.frames_path.to_string_lossy(),
            "fps": self.stated_fps,
            "size": self.frame_size,
            "turn": [self.turn.swaps_axes, self.turn.flips[0], self.turn.flips[1]],
            "rows": self.row_count,
            "has_crops": self.has_crops,
            "warnings": self.warnings,
            "lengths": self.lengths,
        });
        let head = head.to_string().into_bytes();
        [&head[..], &(head.len() as u64).to_le_bytes()].concat()
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let (file, signature) = (Storage::File(path.to_owned()), 0..SIGNATURE.len() as u64);
        let size = path.metadata().map_err(|cause| Error::io(path, cause))?.len();
        if size < signature.end + 8 || file.read(signature.clone())? != SIGNATURE {
            return Err(file.damaged("it does not start like one"));
        }
        let length = file.read(size - 8..size)?.try_into().map_or(u64::MAX, u64::from_le_bytes);
        let start = (size - 8).checked_sub(length).filter(|&start| start >= signature.end);
        let start = start.ok_or_else(|| file.damaged("it is cut short"))?;
        let json: Value = serde_json::from_slice(&file.read(start..size - 8)?)
            .map_err(|cause| file.damaged(cause))?;
        if let Some(version) = json["version"].as_u64().filter(|&own| own > VERSION) {
            let problem = format!(
                "the kept recording has version {version}, from a newer release; this one reads up \
                 to version {VERSION}, so upgrade it"
            );
            return Err(Error::new(ErrorKind::NewerVersion, problem).at(path.display()));
        }
        let end = |head: &Self| head.lengths.into_iter().try_fold(signature.end, u64::checked_add);
        let head = Self::of_json(&json).filter(|head| end(head) == Some(start));
        head.ok_or_else(|| file.damaged("its parts do not add up"))
    }

    fn of_json(json: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let time = |key: &str| json[key].as_i64().map(Time::from_micros);
        let count = |key: &str| usize::try_from(json[key].as_u64()?).ok();
        let [swaps_axes, flips @ ..]: [bool; 3] =
            serde_json::from_value(json["turn"].clone()).ok()?;
        Some(Self {
            fingerprint: text(&json["fingerprint"])?,
            camera: text(&json["camera"])?,
            start: time("start")?,
            seconds: json["seconds"].as_f64()?,
            utc_offset: serde_json::from_value(json["utc_offset"].clone()).ok()?,
            site_start: time("site_start")?,
            site_row: count("site_row")?,
            frames_path: text(&json["frames"])?.into(),
            stated_fps: json["fps"].as_f64(),
            frame_size: serde_json::from_value(json["size"].clone()).ok()?,
            turn: Turn { swaps_axes, flips },
            row_count: count("rows")?,
            has_crops: json["has_crops"].as_bool()?,
            warnings: json["warnings"].as_array()?.iter().map(text).collect::<Option<_>>()?,
            lengths: serde_json::from_value(json["lengths"].clone()).ok()?,
        })
    }
}
