//! A recording's boxes and crops in one file, so that its video is read only once.
//!
//! `docs/formats.md` specifies the format.

mod backdrop;
mod copying;
mod crops;
mod folder;
mod head;
mod rows;
mod storage;
mod writer;

use std::path::Path;
use std::sync::Arc;

use reid_core::{Error, Image, Result, Span, Time};

use super::row::TrackRow;
use super::track_file::TrackFile;
use crate::codec::decode_image;
use crate::files::write_atomically;
use crate::video::Video;
pub use crops::KeptCrop;
use head::{Head, Section};
use storage::Storage;
pub use writer::RecordingWriter;

/// What linking needs of a [`Recording`](crate::Recording), without its video: its rows with their
/// times, the clearest crops, and a picture of the scene.
///
/// It is cheap to open and to clone, since all of those stay on disk until they are asked for.
#[derive(Debug, Clone)]
pub struct KeptRecording {
    storage: Arc<Storage>,
    head: Head,
    file_name: String,
}

impl KeptRecording {
    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.head.camera
    }

    /// From the first frame to the end of the last, on the site's clock.
    pub fn span(&self) -> Span {
        Span::between(self.head.start, self.head.start.shifted(self.head.seconds))
    }

    /// As [`SiteFile::utc_offset`](crate::SiteFile::utc_offset).
    pub fn utc_offset(&self) -> Option<i32> {
        self.head.utc_offset
    }

    /// Where the video or the folder of images was when it was read.
    pub fn frames_path(&self) -> &Path {
        &self.head.frames_path
    }

    /// The frames in a second, if the site file stated them.
    pub fn stated_fps(&self) -> Option<f64> {
        self.head.stated_fps
    }

    /// Opens the video, turned and numbered as the rows are. Fails if it is no longer the same.
    pub fn video(&self) -> Result<Video> {
        let mut video =
            Video::open(self.frames_path(), self.stated_fps())?.with_turn(self.head.turn);
        let is_as_long = |video: &Video| (video.seconds() - self.head.seconds).abs() < 1e-3;
        if !is_as_long(&video) {
            video =
                video.numbered_for(self.rows()?.into_iter().map(|own| own.1.frame()).collect())?;
            let stride = (video.seconds() / self.head.seconds).round() as u64;
            video = video.seen_with_stride(stride);
        }
        if !is_as_long(&video) || video.size() != self.frame_size() {
            let problem = "the video has changed since it was tracked";
            return Err(Error::input(problem).at(self.frames_path().display()));
        }
        Ok(video)
    }

    /// The width and height of the frames, as they are shown.
    pub fn frame_size(&self) -> [usize; 2] {
        self.head.frame_size
    }

    /// As [`Recording::file_name`](crate::Recording::file_name), among those that it was opened with.
    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// The [fingerprint](crate::Recording::fingerprint) of what it was made from.
    pub fn fingerprint(&self) -> &str {
        &self.head.fingerprint
    }

    /// What was odd about the video or its tracks.
    pub fn warnings(&self) -> &[String] {
        &self.head.warnings
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.head.row_count
    }

    /// Reads the rows, in the video's frames and pixels, each with its time on the site's clock.
    pub fn rows(&self) -> Result<Vec<(Time, TrackRow)>> {
        let rows = rows::decode(&self.read(Section::Rows)?, self.row_count(), self.head.start);
        rows.ok_or_else(|| self.storage.damaged("its rows cannot be read"))
    }

    /// The scene without whatever had a box, in the shape of the frames but perhaps smaller. There is
    /// none if no frame was read.
    pub fn still(&self) -> Result<Option<Image>> {
        let jpeg = Some(self.read(Section::Still)?).filter(|jpeg| !jpeg.is_empty());
        jpeg.map(|jpeg| decode_image(&jpeg).map_err(|cause| self.storage.damaged(cause)))
            .transpose()
    }

    /// As [`Recording::write_rows`](crate::Recording::write_rows).
    pub fn write_rows(&self, path: impl AsRef<Path>, people: &[Option<usize>]) -> Result<()> {
        if people.len() != self.row_count() {
            let (people, rows) = (people.len(), self.row_count());
            return Err(Error::input(format!("there are {people} people for {rows} rows")));
        }
        let mut tracks = TrackFile::of(self.rows()?.into_iter().map(|own| own.1).collect());
        let text = self.read(Section::Text)?;
        if !text.is_empty() {
            let text = rows::decode_text(&text, self.row_count());
            tracks.text =
                Some(text.ok_or_else(|| self.storage.damaged("its text cannot be read"))?);
        }
        write_atomically(path.as_ref(), |file| tracks.write(file, people))
    }

    fn read(&self, section: Section) -> Result<Vec<u8>> {
        self.storage.read(self.head.range(section))
    }
}
