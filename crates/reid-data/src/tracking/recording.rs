//! One camera's tracks over one stretch of time.

use std::fmt;
use std::path::{Path, PathBuf};

use reid_core::{Error, Result, Time};

use super::row::TrackRow;
use super::stated::Stated;
use super::track_file::TrackFile;
use crate::files::write_atomically;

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
    pub(super) fps: f64,
    pub(super) start: Time,
    pub(super) file_name: String,
}

impl Recording {
    /// With no rows yet.
    pub(super) fn new(camera: String, frames_path: PathBuf, stated: Stated) -> Result<Self> {
        let fps = stated.fps.map_or_else(|| super::video::frame_rate(&frames_path), Ok)?;
        Ok(Self {
            camera,
            tracks: TrackFile::of(Vec::new()),
            tracks_path: None,
            frames_path,
            stated,
            fps,
            start: Time::default(),
            file_name: String::new(),
        })
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The tracker's rows, in the order of its file, and in its own frames and units.
    pub fn rows(&self) -> &[TrackRow] {
        &self.tracks.rows
    }

    /// Replaces the rows with ones in the video's own frames and pixels, such as a detector's.
    pub fn set_rows(&mut self, rows: Vec<TrackRow>) {
        self.tracks = TrackFile::of(rows);
        self.stated = Stated { fps: self.stated.fps, stride: Some(1), ..Stated::default() };
    }

    /// Gives each row another track, or none. Fails unless there is one for each row.
    pub fn set_tracks(&mut self, tracks: &[Option<u64>]) -> Result<()> {
        self.check_one_each(tracks.len(), "tracks")?;
        let rows = self.tracks.rows.iter_mut().zip(tracks);
        rows.for_each(|(row, &track)| *row = row.with_track(track));
        Ok(())
    }

    /// The frames in a second.
    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// When a frame was taken, in seconds. Frames count from 1.
    pub fn time_of(&self, frame: u64) -> f64 {
        self.start.seconds() + (frame as f64 - 1.0) / self.fps
    }

    /// When the first frame was taken.
    pub fn start(&self) -> Time {
        self.start
    }

    /// The frames in a second, if the site file states them.
    pub fn stated_fps(&self) -> Option<f64> {
        self.stated.fps
    }

    /// One frame in how many the tracker saw, if the site file states it.
    pub fn stride(&self) -> Option<u64> {
        self.stated.stride
    }

    /// The video's number for the tracker's `frame`, had it seen one frame in `stride`.
    pub fn frame_in_video(&self, frame: u64, stride: u64) -> u64 {
        let skipped = if self.tracks.sees_last_of_stride { 0 } else { stride.saturating_sub(1) };
        frame.saturating_mul(stride).saturating_sub(skipped)
    }

    /// The width and height of the frame that the boxes are measured in, if the site file or the
    /// format tells. It is 1 × 1 for boxes in fractions.
    pub fn tracker_frame_size(&self) -> Option<[f64; 2]> {
        self.tracks.frame_size.or(self.stated.frame_size)
    }

    /// False if the tracker may have counted frames from 0, with no box in the first.
    pub fn knows_first_frame(&self) -> bool {
        self.tracks.knows_first_frame
    }

    /// The tracker's file or folder. A recording without one needs a detector.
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
        write_atomically(path.as_ref(), |file| self.tracks.write(file, people, [1.0; 2]))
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
