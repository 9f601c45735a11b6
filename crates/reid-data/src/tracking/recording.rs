//! One camera's tracks over one stretch of time.

use std::fmt;
use std::path::{Path, PathBuf};

use reid_core::{Error, Result, Time};

use super::row::TrackRow;
use super::stated::Stated;
use super::track_file::TrackFile;
use crate::files::write_atomically;
use crate::video::{Clock, Turn, Video};

/// One row of a [`SiteFile`](crate::SiteFile): a tracker's output and the frames that it saw.
///
/// Its track numbers are its own, even if the camera has other recordings.
#[derive(Clone)]
pub struct Recording {
    pub(super) camera: String,
    pub(super) tracks: TrackFile,
    pub(super) tracks_path: Option<PathBuf>,
    pub(super) frames_path: PathBuf,
    pub(super) stated: Stated,
    /// The video, once it is open. Its times and its turn are held apart, and serve without it.
    pub(super) video: Option<Video>,
    pub(super) clock: Clock,
    pub(super) turn: Turn,
    /// Whether the rows are in the video's frames and pixels.
    pub(super) is_aligned: bool,
    pub(super) start: Time,
    pub(super) file_name: String,
}

impl Recording {
    /// With no rows yet.
    pub(super) fn new(camera: String, frames_path: PathBuf, stated: Stated) -> Self {
        Self {
            camera,
            tracks: TrackFile::of(Vec::new()),
            tracks_path: None,
            frames_path,
            video: None,
            clock: Clock::steady(0, stated.fps.unwrap_or(f64::NAN)),
            turn: Turn::default(),
            is_aligned: false,
            stated,
            start: Time::default(),
            file_name: String::new(),
        }
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The tracker's rows, in the order of its file, and in the video's frames and pixels
    /// once they are [aligned](Self::align).
    pub fn rows(&self) -> &[TrackRow] {
        &self.tracks.rows
    }

    /// Replaces the rows with ones in the video's own frames and pixels, such as a detector's.
    pub fn set_rows(&mut self, rows: Vec<TrackRow>) {
        self.tracks = TrackFile::of(rows);
        self.stated = Stated { fps: self.stated.fps, ..Stated::default() };
        self.is_aligned = true;
    }

    /// Gives each row another track, or none. Fails unless there is one for each row.
    pub fn set_tracks(&mut self, tracks: &[Option<u64>]) -> Result<()> {
        self.check_one_each(tracks.len(), "tracks")?;
        let rows = self.tracks.rows.iter_mut().zip(tracks);
        rows.for_each(|(row, &track)| *row = row.with_track(track));
        Ok(())
    }

    /// The usual number of frames in a second, once the video is [open](Self::open_video).
    pub fn fps(&self) -> f64 {
        self.clock.fps
    }

    /// When a frame was taken, by the video's timestamps once it is open. Frames count from 1.
    pub fn time_of(&self, frame: u64) -> Time {
        self.start.shifted(self.clock.seconds_to(frame))
    }

    /// When the first frame was taken.
    pub fn start(&self) -> Time {
        self.start
    }

    /// The frames in a second, if the site file states them.
    pub fn stated_fps(&self) -> Option<f64> {
        self.stated.fps
    }

    /// The width and height of the frame that the boxes are measured in, if the site file or the
    /// format tells. It is 1 × 1 for boxes in fractions.
    pub(super) fn tracker_frame_size(&self) -> Option<[f64; 2]> {
        self.tracks.frame_size.or(self.stated.frame_size)
    }

    /// False if it needs a detector: it has no tracker's file, and was given no rows.
    pub fn has_tracks(&self) -> bool {
        self.tracks_path.is_some() || !self.rows().is_empty()
    }

    /// The tracker's file or folder.
    pub fn tracks_path(&self) -> Option<&Path> {
        self.tracks_path.as_deref()
    }

    /// The video, or the folder of images.
    pub fn frames_path(&self) -> &Path {
        &self.frames_path
    }

    /// `CAMERA.txt`, or `CAMERA-1.txt` and so on if the camera has several recordings. The name
    /// leads out of no folder, and differs from the site's others in more than case.
    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// Writes the rows in the MOTChallenge format, with one of `people` in the second column of
    /// each. `None` gives -1, and so does a row that had no track.
    ///
    /// A file that was in that format keeps the rest of its text. A failure leaves an older file as
    /// it was.
    pub fn write_rows(&self, path: impl AsRef<Path>, people: &[Option<usize>]) -> Result<()> {
        self.check_one_each(people.len(), "people")?;
        write_atomically(path.as_ref(), |file| self.tracks.write(file, people))
    }

    fn check_one_each(&self, count: usize, what: &str) -> Result<()> {
        match self.rows().len() {
            rows if rows == count => Ok(()),
            rows => Err(Error::input(format!("there are {count} {what} for {rows} rows"))),
        }
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recording({} rows of camera {:?})", self.rows().len(), self.camera)
    }
}
