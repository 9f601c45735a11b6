//! Video files, through the programs `ffmpeg` and `ffprobe`, and folders of frames.

mod clock;
mod decoder;
mod encoder;
mod ffmpeg;
mod frames;
mod image_folder;
mod marks;
mod overlay;
mod planes;
mod probe;
mod selection;
mod stamps;
#[cfg(feature = "images")]
mod stream;
#[cfg(feature = "images")]
mod streams;
mod tracked;
mod turn;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reid_core::{Context, Error, Result, Time};

use crate::folder::has_extension;
use crate::limits;
pub(crate) use clock::Clock;
use decoder::VideoFile;
#[cfg(feature = "images")]
pub(crate) use encoder::Encoder;
pub use frames::{VideoFrame, VideoFrames};
use image_folder::ImageFolder;
pub use marks::Mark;
use stamps::Stamps;
#[cfg(feature = "images")]
pub use stream::Stream;
#[cfg(feature = "images")]
pub use streams::{StreamEvent, Streams};
pub(crate) use turn::Turn;

const EXTENSIONS: [&str; 27] = [
    "mp4", "m4v", "mov", "mkv", "webm", "avi", "ts", "mts", "m2ts", "mpg", "mpeg", "flv", "wmv",
    "asf", "3gp", "ogv", "mxf", "dav", "ivf", "y4m", "h264", "264", "h265", "265", "hevc", "mjpeg",
    "mjpg",
];

/// A video file, or a folder of images. Files need the programs `ffmpeg` and `ffprobe`.
///
/// Frames count from 1. Their times come from the file's timestamps, and count from the first
/// frame. They come as a player shows them, upright and with square pixels, and all in one size.
///
/// ```no_run
/// use reid_core::Context;
/// use reid_data::Video;
///
/// for frame in Video::open("door.mp4", None)?.sample(5.0, &Context::new()) {
///     let frame = frame?;
///     println!("frame {} at {} s", frame.number(), frame.time());
/// }
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Video {
    path: PathBuf,
    source: Arc<Source>,
    clock: Arc<Clock>,
    /// The rate of the file's own timestamps.
    own_fps: Option<f64>,
    turn: Turn,
}

enum Source {
    File(VideoFile),
    Folder(ImageFolder),
}

impl Video {
    /// Reads the size and the timestamps, without decoding the pictures.
    ///
    /// `fps` gives the frames in a second where the video does not: a folder, or a bare stream such
    /// as MJPEG. Elsewhere it corrects the video's rate, and keeps its pauses.
    pub fn open(path: impl AsRef<Path>, fps: Option<f64>) -> Result<Self> {
        let path = path.as_ref();
        if let Some(fps) = fps.filter(|fps| !(fps.is_normal() && *fps > 0.0)) {
            return Err(Error::parameter("fps", format!("must be above 0, not {fps}")));
        }
        let (source, count, own) = match path.metadata().map_err(|cause| Error::io(path, cause))? {
            found if found.is_dir() => {
                let folder = ImageFolder::open(path)?;
                let count = folder.files.len();
                (Source::Folder(folder), count, None)
            }
            _ => {
                let (stream, entries) = probe::probe(path)?;
                let [width, height] = stream.square_size();
                limits::check(width.saturating_mul(height) as u64, "pixels", limits::IMAGE_PIXELS)
                    .map_err(|it| it.at(path.display()))?;
                let stamps = Stamps::of(&stream, &entries);
                let own = stamps.as_ref().and_then(|stamps| Clock::of_stamps(&stamps.seconds));
                let stamps = stamps.filter(|_| own.is_some()).unwrap_or_default();
                (Source::File(VideoFile { stream, stamps }), entries.len(), own)
            }
        };
        let own_fps = own.as_ref().map(|own| own.fps);
        let clock = match (own, fps) {
            (Some(own), None) => own,
            (Some(own), Some(fps)) => own.at_rate(fps),
            (None, Some(fps)) => Clock::steady(count as u64, fps),
            (None, None) => {
                let problem = "nothing tells the frame rate; give `fps`, the frames in a second, in \
                               a site file";
                return Err(Error::input(problem).at(path.display()));
            }
        };
        let turn = match &source {
            Source::File(file) => file.stream.turn,
            Source::Folder(_) => Turn::default(),
        };
        let (source, clock) = (Arc::new(source), Arc::new(clock));
        Ok(Self { path: path.to_owned(), source, clock, own_fps, turn })
    }

    /// Whether a file is named like a video.
    pub fn is_video(path: &Path) -> bool {
        has_extension(path, &EXTENSIONS)
    }

    /// The file or the folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The width and height of the frames.
    pub fn size(&self) -> [usize; 2] {
        match &*self.source {
            Source::File(VideoFile { stream, .. }) => self.turn.size(stream.square_size()),
            Source::Folder(folder) => folder.size,
        }
    }

    /// The number of the last frame.
    pub fn frame_count(&self) -> u64 {
        self.clock.count
    }

    /// The usual number of frames in a second.
    pub fn fps(&self) -> f64 {
        self.clock.fps
    }

    /// The length, with any pauses.
    pub fn seconds(&self) -> f64 {
        self.clock.seconds_to(self.frame_count() + 1)
    }

    /// When a frame was taken.
    pub fn time_of(&self, frame: u64) -> Time {
        Time::default().shifted(self.clock.seconds_to(frame))
    }

    /// The number of the frame that is nearest to a time.
    pub fn number_at(&self, time: Time) -> u64 {
        self.clock.nearest(time)
    }

    /// All frames.
    pub fn frames(&self, cx: &Context) -> VideoFrames {
        self.select(1..=self.frame_count(), cx)
    }

    /// About `per_second` frames in each second. The others are decoded, but cost nothing more.
    pub fn sample(&self, per_second: f64, cx: &Context) -> VideoFrames {
        self.select(self.clock.spaced(per_second.recip()), cx)
    }

    /// Those of the frames `numbers` that there are, in rising order. It seeks to the first.
    pub fn select(&self, numbers: impl IntoIterator<Item = u64>, cx: &Context) -> VideoFrames {
        let mut wanted = Vec::from_iter(numbers.into_iter().filter(|&number| self.has(number)));
        wanted.sort_unstable();
        wanted.dedup();
        VideoFrames::new(self, wanted, cx)
    }

    /// The frame that is nearest to a time.
    pub fn frame_at(&self, time: Time) -> Result<VideoFrame> {
        let missing =
            || Error::input(format!("there is no frame at {time} s")).at(self.path.display());
        self.select([self.number_at(time)], &Context::new()).next().ok_or_else(missing)?
    }

    pub(crate) fn has(&self, frame: u64) -> bool {
        match &*self.source {
            Source::File(_) => (1..=self.frame_count()).contains(&frame),
            Source::Folder(folder) => folder.files.contains_key(&frame),
        }
    }
}

impl fmt::Debug for Video {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Video({} frames in {})", self.frame_count(), self.path.display())
    }
}
