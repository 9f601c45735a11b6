//! One camera's tracks over one stretch of time.

use std::fmt;
use std::path::{Path, PathBuf};

use reid_core::{Error, Result};

use super::mot::{MotFile, TrackRow};
use crate::files::write_plainly;

/// One row of a [`SiteFile`](crate::SiteFile): a tracker's output and the frames that it saw.
///
/// Its track numbers are its own, even if the camera has other recordings.
#[derive(Clone)]
pub struct Recording {
    pub(super) camera: String,
    pub(super) tracks: MotFile,
    pub(super) tracks_path: PathBuf,
    pub(super) frames_path: PathBuf,
    pub(super) fps: f64,
    pub(super) start: f64,
    pub(super) file_name: String,
}

impl Recording {
    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The tracker's rows, in the order of its file.
    pub fn rows(&self) -> &[TrackRow] {
        &self.tracks.rows
    }

    /// The frames in a second.
    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// When a frame was taken, in seconds. Frames count from 1.
    pub fn time_of(&self, frame: u64) -> f64 {
        self.start + (frame as f64 - 1.0) / self.fps
    }

    /// The tracker's file.
    pub fn tracks_path(&self) -> &Path {
        &self.tracks_path
    }

    /// The video, or the folder of images.
    pub fn frames_path(&self) -> &Path {
        &self.frames_path
    }

    /// `CAMERA.txt`, or `CAMERA-1.txt` and so on if the camera has several recordings. The name
    /// leads out of no folder, and differs from the site's others in more than case.
    #[doc(hidden)]
    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// Writes the tracker's file again, with one of `people` in the second column of each row.
    /// `None` gives -1, and so does a row that had no track. A failure leaves an older file as it was.
    #[doc(hidden)]
    pub fn write_rows(&self, path: impl AsRef<Path>, people: &[Option<usize>]) -> Result<()> {
        if people.len() != self.rows().len() {
            let (people, rows) = (people.len(), self.rows().len());
            return Err(Error::input(format!("there are {people} people for {rows} rows")));
        }
        write_plainly(path.as_ref(), |file| self.tracks.write(file, people))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recording({} rows of camera {:?})", self.rows().len(), self.camera)
    }
}
