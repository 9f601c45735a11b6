//! Makes a kept recording while its video is read.

use std::path::{self, Path};
use std::sync::Arc;

use reid_core::{BoundingBox, Error, Image, ImageView, Result, Time};
use walkdir::WalkDir;

use super::backdrop::Backdrop;
use super::head::{Head, SIGNATURE};
use super::storage::Storage;
use super::{KeptRecording, crops, rows};
use crate::spool::Spool;
use crate::tracking::recording::Recording;
use crate::tracking::site_file::SiteFile;

/// Gathers the pixels of a [`KeptRecording`] in a [`Spool`].
#[derive(Debug)]
pub struct RecordingWriter<'a> {
    spool: &'a mut Spool,
    offset: u64,
    crop_bytes: u64,
    index: Vec<u8>,
    tables: Vec<u8>,
    backdrop: Backdrop,
}

impl<'a> RecordingWriter<'a> {
    /// Starts at the end of `spool`.
    pub fn new(spool: &'a mut Spool) -> Result<Self> {
        let (offset, backdrop) = (spool.append(SIGNATURE)?, Backdrop::default());
        Ok(Self { spool, offset, crop_bytes: 0, index: Vec::new(), tables: Vec::new(), backdrop })
    }

    /// Shows it a frame, for the picture of the scene. Whatever lies in `boxes` is left out of that.
    pub fn add_frame(&mut self, frame: ImageView<'_>, boxes: &[BoundingBox]) {
        self.backdrop.add(frame, boxes);
    }

    /// Keeps the crop of the row at this place.
    pub fn add_crop(&mut self, row: usize, crop: &Image) -> Result<()> {
        let row =
            u32::try_from(row).map_err(|_| Error::input("the recording has too many rows"))?;
        let [tables, own] = crops::abbreviated(&crops::encode(crop)?);
        self.spool.append(&own)?;
        self.index.extend([row, own.len() as u32].into_iter().flat_map(u32::to_le_bytes));
        (self.tables, self.crop_bytes) = (tables, self.crop_bytes + own.len() as u64);
        Ok(())
    }

    /// Adds the rows of `recording`. `fingerprint` is [the one](Recording::fingerprint) that it had
    /// before it was aligned or tracked.
    pub fn finish(
        self,
        recording: &Recording,
        fingerprint: String,
        warnings: Vec<String>,
    ) -> Result<KeptRecording> {
        let (video, path) = (recording.video()?, recording.frames_path());
        let rows = rows::encode(recording.rows(), |frame| video.time_of(frame));
        let text = recording.tracks.text.as_ref().map(rows::encode_text).unwrap_or_default();
        let still = self.backdrop.picture().as_ref().map(crops::encode).transpose()?;
        let sections = [self.index, self.tables, rows, text, still.unwrap_or_default()];
        let mut lengths = [self.crop_bytes; 6];
        for (length, section) in lengths[1..].iter_mut().zip(sections) {
            self.spool.append(&section)?;
            *length = section.len() as u64;
        }
        let head = Head {
            fingerprint,
            camera: recording.camera().to_owned(),
            start: recording.start(),
            seconds: video.seconds(),
            frames_path: path::absolute(path).map_err(|cause| Error::io(path, cause))?,
            stated_fps: recording.stated_fps(),
            frame_size: video.size(),
            turn: video.turn(),
            row_count: recording.rows().len(),
            has_crops: true,
            warnings,
            lengths,
            ..Head::default()
        };
        let storage = Arc::new(Storage::Spool(self.spool.clone(), self.offset));
        Ok(KeptRecording { storage, head, file_name: recording.file_name().to_owned() })
    }
}

impl KeptRecording {
    /// The same boxes and crops as the recording in this `row` of `site`, with its camera and its
    /// start. Like slice indexing, it panics if there is no such row.
    #[must_use]
    pub fn placed(&self, site: &SiteFile, row: usize) -> Self {
        let recording = &site.recordings()[row];
        let head = Head {
            camera: recording.camera().to_owned(),
            start: recording.start(),
            utc_offset: site.utc_offset(),
            site_start: site
                .recordings()
                .iter()
                .map(Recording::start)
                .min()
                .unwrap_or(Time::default()),
            site_row: row,
            ..self.head.clone()
        };
        Self { storage: self.storage.clone(), head, file_name: recording.file_name().to_owned() }
    }
}

impl Recording {
    /// A hash that changes with the tracks, with what the site file states about them, with the video
    /// and with the text `more`. The video is not read: its path, size and date stand for it.
    pub fn fingerprint(&self, more: &str) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        hash_listing(&mut hasher, self.frames_path())?;
        let tracks = &self.tracks;
        let settings = (&self.stated, tracks.frame_size, tracks.sees_last_of_stride, more);
        hasher.update(format!("{settings:?}").as_bytes());
        for row in self.rows() {
            let [left, top, width, height] = row.bounds().map(f64::to_bits);
            let (track, confidence) = (row.track(), row.confidence().unwrap_or(-1.0).to_bits());
            let numbers =
                [row.frame(), track.unwrap_or(u64::MAX), left, top, width, height, confidence];
            hasher.update(numbers.map(u64::to_le_bytes).as_flattened());
        }
        hasher.update(tracks.text.as_ref().map_or(&[][..], |text| text.whole.as_bytes()));
        Ok(hasher.finalize().to_string())
    }
}

fn hash_listing(hasher: &mut blake3::Hasher, path: &Path) -> Result<()> {
    let real = path.canonicalize().map_err(|cause| Error::io(path, cause))?;
    for entry in WalkDir::new(real).sort_by_file_name() {
        let entry = entry.map_err(|cause| Error::io(path, cause))?;
        if let Some(file) = entry.path().metadata().ok().filter(|own| own.is_file()) {
            hasher.update(
                format!("{:?}", (entry.path(), file.len(), file.modified().ok())).as_bytes(),
            );
        }
    }
    Ok(())
}
