//! Running the programs `ffmpeg` and `ffprobe` on a video.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use reid_core::{Error, ErrorKind, Result};

use super::stated::parse_rate;

/// `program` with `video` as its input, and only errors on stderr.
pub(super) fn command(program: &str, video: &Path) -> Command {
    // The prefix keeps a name such as `-x.mp4` or `door:1.mp4` from being an option or a protocol.
    let mut input = OsString::from("file:");
    input.push(video);
    let mut command = Command::new(program);
    command.args(["-v", "error", "-i"]).arg(input).stdin(Stdio::null());
    command
}

pub(super) fn cannot_run(program: &str, video: &Path, cause: io::Error) -> Error {
    let problem = format!(
        "cannot run `{program}` ({cause}); install ffmpeg, or give `frames` a folder of images"
    );
    Error::io(video, problem).with_source(cause)
}

/// The error for a program that failed and printed `complaints`.
pub(super) fn unreadable(video: &Path, complaints: &str) -> Error {
    let cause = complaints.lines().next_back().unwrap_or("it holds no pictures");
    Error::new(ErrorKind::Damaged, format!("the video cannot be read: {cause}")).at(video.display())
}

/// The mean number of frames a second, or else the nominal one.
pub(super) fn frame_rate(video: &Path) -> Result<f64> {
    let output = command("ffprobe", video)
        .args(["-select_streams", "v:0", "-of", "default=noprint_wrappers=1"])
        .args(["-show_entries", "stream=avg_frame_rate,r_frame_rate"])
        .output()
        .map_err(|cause| cannot_run("ffprobe", video, cause))?;
    if !output.status.success() || output.stdout.is_empty() {
        return Err(unreadable(video, &String::from_utf8_lossy(&output.stderr)));
    }
    let printed = String::from_utf8_lossy(&output.stdout);
    let rate = |key| printed.lines().find_map(|line| parse_rate(line.strip_prefix(key)?));
    rate("avg_frame_rate=").or_else(|| rate("r_frame_rate=")).ok_or_else(|| {
        Error::input("the video has no frame rate; give its row an `fps`").at(video.display())
    })
}
