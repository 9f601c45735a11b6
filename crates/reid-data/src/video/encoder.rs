//! Writing H.264 in an mp4 file, as browsers play it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use reid_core::{Error, Image, Result};
use tempfile::TempPath;

use super::ffmpeg::{self, Ffmpeg};
use super::planes;

/// The fastest preset, with two cheap tools that save a third of the bytes.
const H264: &str = "-c:v libx264 -preset ultrafast -x264-params cabac=1:deblock=0,0 -crf 23";

/// Frames go to ffmpeg in the IVF format, which is little more than a timestamp before each.
#[derive(Debug)]
pub(crate) struct Encoder {
    path: PathBuf,
    ffmpeg: Ffmpeg,
    /// Only its owner may read it.
    temporary: TempPath,
    written: u64,
}

impl Encoder {
    /// The width and height are even.
    pub(crate) fn start(path: &Path, size: [usize; 2], fps: f64) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let temporary = tempfile::Builder::new().prefix(".reid-").tempfile_in(folder);
        let temporary = temporary.map_err(|cause| Error::io(path, cause))?.into_temp_path();
        let rate = [(fps * 1001.0).round().max(1.0) as u32, 1001];
        let mut command = ffmpeg::command("ffmpeg");
        command.stdin(Stdio::piped()).args(["-f", "ivf", "-i", "pipe:0", "-threads", "1"]);
        command.args(H264.split(' ')).args(["-colorspace", "smpte170m"]);
        command.args(["-r", &format!("{}/{}", rate[0], rate[1])]);
        command.args(["-movflags", "+faststart", "-f", "mp4", "-y"]);
        let ffmpeg = Ffmpeg::start(command.arg(ffmpeg::file_argument(&temporary)), path)?;
        let mut encoder = Self { path: path.to_owned(), ffmpeg, temporary, written: 0 };
        let mut header = b"DKIF\0\0\x20\0I420".to_vec();
        header.extend(size.iter().flat_map(|&side| (side as u16).to_le_bytes()));
        header.extend([rate[0], rate[1], 0, 0].iter().flat_map(|number| number.to_le_bytes()));
        encoder.send(&header)?;
        Ok(encoder)
    }

    pub(crate) fn write_image(&mut self, image: &Image) -> Result<()> {
        let planes = planes::from_rgb(image.rgb(), image.width());
        self.send(
            &[&(planes.len() as u32).to_le_bytes()[..], &self.written.to_le_bytes()].concat(),
        )?;
        self.written += 1;
        self.send(&planes)
    }

    /// Only now does the file get its name.
    pub(crate) fn finish(mut self) -> Result<()> {
        if !self.ffmpeg.wait() {
            return Err(self.failure());
        }
        self.temporary.persist(&self.path).map_err(|it| Error::io(&self.path, io::Error::from(it)))
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.ffmpeg.input().write_all(bytes).map_err(|cause| self.failure().with_source(cause))
    }

    fn failure(&mut self) -> Error {
        self.ffmpeg.wait();
        let complaints = self.ffmpeg.stop();
        let cause = complaints.lines().next().unwrap_or("ffmpeg stopped");
        Error::io(&self.path, format!("the video cannot be written: {cause}"))
    }
}
