//! Writing H.264 in an mp4 file, as browsers play it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use reid_core::{Error, Result};
use tempfile::TempPath;

use super::ffmpeg::{self, Ffmpeg};
use super::planes::Matrix;

/// The fastest preset, with two cheap tools that save a third of the bytes.
const H264: &str = "-c:v libx264 -preset ultrafast -x264-params cabac=1:deblock=0,0 -crf 23";

/// The ticks in a second of a video whose rate is not steady.
const FINE_TICKS: u32 = 90_000;

#[derive(Debug, Clone, Copy)]
pub(super) struct Pace {
    pub(super) fps: f64,
    pub(super) is_steady: bool,
}

/// Frames go to ffmpeg in the IVF format, which is little more than a timestamp before each.
#[derive(Debug)]
pub(crate) struct Encoder {
    path: PathBuf,
    ffmpeg: Ffmpeg,
    /// Only its owner may read it.
    temporary: TempPath,
    ticks_per_second: f64,
    next_tick: u64,
}

impl Encoder {
    /// The width and height are even.
    pub(super) fn start(path: &Path, size: [usize; 2], matrix: Matrix, pace: Pace) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let temporary = tempfile::Builder::new().prefix(".reid-").tempfile_in(folder);
        let temporary = temporary.map_err(|cause| Error::io(path, cause))?.into_temp_path();
        let rate = if pace.is_steady { fraction(pace.fps) } else { [FINE_TICKS, 1] };
        let mut command = ffmpeg::command("ffmpeg");
        command.stdin(Stdio::piped()).args(["-f", "ivf", "-i", "pipe:0", "-threads", "1"]);
        // The frames themselves are tagged, since newer releases convert them to an encoder's tags.
        let tags = format!("setparams=colorspace={}:range=tv", matrix.name());
        command.args(H264.split(' ')).args(["-vf", &tags]);
        match pace.is_steady {
            true => command.args(["-r", &format!("{}/{}", rate[0], rate[1])]),
            false => command.args([
                ffmpeg::sync_option(),
                "passthrough",
                "-enc_time_base",
                &format!("1/{FINE_TICKS}"),
            ]),
        };
        command.args(["-movflags", "+faststart", "-f", "mp4", "-y"]);
        let ffmpeg = Ffmpeg::start(command.arg(ffmpeg::file_argument(&temporary)), path)?;
        let (path, ticks_per_second) = (path.to_owned(), f64::from(rate[0]) / f64::from(rate[1]));
        let mut encoder = Self { path, ffmpeg, temporary, ticks_per_second, next_tick: 0 };
        let mut header = b"DKIF\0\0\x20\0I420".to_vec();
        header.extend(size.iter().flat_map(|&side| (side as u16).to_le_bytes()));
        header.extend([rate[0], rate[1], 0, 0].iter().flat_map(|number| number.to_le_bytes()));
        encoder.send(&header)?;
        Ok(encoder)
    }

    /// Adds a frame's I420 planes, at some seconds after the first frame.
    pub(super) fn write(&mut self, planes: &[u8], seconds: f64) -> Result<()> {
        let tick = ((seconds * self.ticks_per_second).round() as u64).max(self.next_tick);
        self.next_tick = tick + 1;
        self.send(&[&(planes.len() as u32).to_le_bytes()[..], &tick.to_le_bytes()].concat())?;
        self.send(planes)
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

#[cfg(feature = "images")]
impl Encoder {
    /// For images that follow each other at a steady rate.
    pub(crate) fn for_images(path: &Path, size: [usize; 2], fps: f64) -> Result<Self> {
        Self::start(path, size, Matrix::BT601, Pace { fps, is_steady: true })
    }

    pub(crate) fn write_image(&mut self, image: &reid_core::Image) -> Result<()> {
        let seconds = self.next_tick as f64 / self.ticks_per_second;
        self.write(&super::planes::from_rgb(image.rgb(), image.width()), seconds)
    }
}

/// A rate as a fraction, which is exact for television's rates and for short decimals.
fn fraction(fps: f64) -> [u32; 2] {
    let is_exact = |below: &f64| (fps * below - (fps * below).round()).abs() < 1e-3;
    let below = [1.0, 1001.0, 1000.0].into_iter().find(is_exact).unwrap_or(1e6);
    [(fps * below).round().max(1.0) as u32, below as u32]
}
