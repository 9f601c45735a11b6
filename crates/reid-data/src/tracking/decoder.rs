//! A video's frames, streamed from `ffmpeg` through a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use reid_core::{Error, Image, Result};

use super::video;
use crate::codec::check_size;

/// `passthrough` keeps ffmpeg from repeating or dropping frames to even out their rate. Each PPM
/// picture states its size, which a rotation in the video's metadata may have turned.
const OUTPUT: &str = "-map 0:v:0 -fps_mode passthrough -f image2pipe -c:v ppm -pix_fmt rgb24 -";

const MOST_COMPLAINT_BYTES: u64 = 4096;

#[derive(Debug)]
pub(super) struct Decoder {
    path: PathBuf,
    ffmpeg: Child,
    pictures: BufReader<ChildStdout>,
    /// A file, since a pipe that nobody reads would fill up and stall ffmpeg.
    complaints: File,
    frames_read: u64,
}

impl Decoder {
    pub(super) fn start(path: &Path) -> Result<Self> {
        let io_error = |cause| Error::io(&std::env::temp_dir(), cause);
        let complaints = tempfile::tempfile().map_err(io_error)?;
        let mut ffmpeg = video::command("ffmpeg", path)
            .args(OUTPUT.split(' '))
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone().map_err(io_error)?)
            .spawn()
            .map_err(|cause| video::cannot_run("ffmpeg", path, cause))?;
        let pictures = BufReader::new(ffmpeg.stdout.take().expect("stdout is piped"));
        Ok(Self { path: path.to_owned(), ffmpeg, pictures, complaints, frames_read: 0 })
    }

    /// The frame `number`, which lies after those read so far. The tracks go up to `last`.
    pub(super) fn frame(&mut self, number: u64, last: u64) -> Result<Image> {
        let mut rgb = Vec::new();
        loop {
            let Some([width, height]) = self.next_size() else { return Err(self.ended(last)) };
            check_size(width as u64, height as u64).map_err(|e| e.at(self.path.display()))?;
            rgb.resize(3 * width * height, 0);
            self.pictures
                .read_exact(&mut rgb)
                .map_err(|cause| self.ended(last).with_source(cause))?;
            self.frames_read += 1;
            if self.frames_read == number {
                return Image::new(rgb, width, height);
            }
        }
    }

    /// Ends ffmpeg, and gives the first errors that it printed.
    pub(super) fn stop(&mut self) -> String {
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
        let mut bytes = Vec::new();
        let _ = self.complaints.rewind().and_then(|()| {
            io::copy(&mut (&self.complaints).take(MOST_COMPLAINT_BYTES), &mut bytes)
        });
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }

    /// Reads the three lines of a header: `P6`, the width and height, and `255`.
    fn next_size(&mut self) -> Option<[usize; 2]> {
        let lines = self.pictures.by_ref().take(64).lines().take(3);
        let lines: Vec<_> = lines.collect::<io::Result<_>>().ok()?;
        let (width, height) = lines.get(1)?.split_once(' ')?;
        Some([width.parse().ok()?, height.parse().ok()?])
    }

    fn ended(&mut self, last: u64) -> Error {
        let complaints = self.stop();
        if self.frames_read == 0 {
            return video::unreadable(&self.path, &complaints);
        }
        let (frames, cause) = (self.frames_read, complaints.lines().next());
        let cause = cause.map(|line| format!(" (ffmpeg says: {line})")).unwrap_or_default();
        Error::input(format!(
            "the video is shorter than its tracks: it has {frames} frames, and they go on to frame \
             {last}{cause}"
        ))
        .at(self.path.display())
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.stop();
    }
}
