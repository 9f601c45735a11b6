//! Small videos whose pictures tell which frame they are.

use std::path::PathBuf;
use std::process::Command;

use reid::Time;
use reid::data::{VideoFrame, VideoFrames};
use tempfile::TempDir;

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `count.mp4`: 100 frames of 64 × 48 at 10 a second. Each is grey, at twice its number,
    /// but for a white square at the top left, and its last digit times 25 at the top right.
    pub(crate) fn counting() -> Self {
        let folder = Self::new();
        let pixel = |frame: usize, at: usize| match (at % 64, at / 64) {
            (..16, ..16) => 255,
            (48.., ..16) => 25 * (frame % 10) as u8,
            _ => 2 * frame as u8,
        };
        let frames = (1..=100).flat_map(|frame| (0..64 * 48).map(move |at| pixel(frame, at)));
        std::fs::write(folder.path("count.raw"), Vec::from_iter(frames)).unwrap();
        folder.ffmpeg(&format!(
            "-f rawvideo -pix_fmt gray -s 64x48 -r 10 -i count.raw {H264} count.mp4"
        ));
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs ffmpeg here, and gives the path of its last argument.
    pub(crate) fn ffmpeg(&self, arguments: &str) -> PathBuf {
        let mut command = Command::new("ffmpeg");
        command.args(["-v", "error", "-nostdin", "-y"]).args(arguments.split(' '));
        assert!(command.current_dir(&self.0).status().unwrap().success(), "{arguments}");
        self.path(arguments.rsplit(' ').next().unwrap())
    }

    /// Copies an mp4 file with another display matrix, which lies 44 bytes into its track header.
    pub(crate) fn turn(&self, from: &str, [a, b, c, d]: [i32; 4], name: &str) -> PathBuf {
        let mut bytes = std::fs::read(self.path(from)).unwrap();
        let matrix = bytes.windows(4).rposition(|word| word == b"tkhd").unwrap() + 44;
        let numbers = [a, b, 0, c, d].map(|number| (number << 16).to_be_bytes());
        bytes[matrix..][..20].copy_from_slice(numbers.as_flattened());
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// Writes the bytes of some files one after another.
    pub(crate) fn join(&self, parts: &[&str], name: &str) -> PathBuf {
        let bytes = parts.iter().flat_map(|part| std::fs::read(self.path(part)).unwrap());
        std::fs::write(self.path(name), Vec::from_iter(bytes)).unwrap();
        self.path(name)
    }
}

/// Nearly lossless, with reordered frames and a key frame in every 12.
pub(crate) const H264: &str =
    "-c:v libx264 -qp 1 -g 12 -bf 2 -b_strategy 0 -sc_threshold 0 -pix_fmt yuv420p";

/// The frames' numbers, once it is sure that each shows its own.
pub(crate) fn numbers(frames: VideoFrames) -> Vec<u64> {
    let number = |frame: VideoFrame| {
        let (image, number) = (frame.image(), frame.number());
        let level = |row: usize| u64::from(image.row(row)[3 * (image.width() - 2)]);
        let (grey, digit) = (level(image.height() - 1), (level(0) + 12) / 25);
        assert!(
            grey.abs_diff(2 * number) < 5 && digit == number % 10,
            "{grey}, {digit} in {number}"
        );
        number
    };
    frames.map(Result::unwrap).map(number).collect()
}

pub(crate) const FAST: &str = "-c:v libx264 -preset ultrafast -threads 1";

pub(crate) fn at(seconds: f64) -> Time {
    Time::from_seconds(seconds).unwrap()
}
