//! Runs the manual's Rust programs as doc tests.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/rust.md")]
struct Rust;

#[cfg(feature = "networks")]
#[doc = include_str!("../docs/video.md")]
struct Video;

/// That page's program needs videos and a detector, so it is only compiled there, and runs here. The
/// command's test `every_block_is_run` holds the two copies equal.
///
#[cfg_attr(all(unix, real_data, ffmpeg, feature = "networks"), doc = "```")]
#[cfg_attr(not(all(unix, real_data, ffmpeg, feature = "networks")), doc = "```ignore")]
/// let (data, folder) = (std::env::var("REID_DATA").unwrap(), tempfile::tempdir().unwrap());
/// std::env::set_current_dir(&folder).unwrap();
/// let (detector, video) = ("yolox_nano.onnx", "sites/stadtmitte/view.mp4");
/// for (name, file) in [(detector, detector), ("door.mp4", video), ("hall.mp4", video)] {
///     std::os::unix::fs::symlink(format!("{data}/{file}"), name).unwrap();
/// }
/// {
/// use reid::{Linking, OnnxDetector, link::Footage};
///
/// fn main() -> reid::Result<()> {
///     let detector = OnnxDetector::open("yolox_nano.onnx")?;
///     let footage = Footage::from_videos(["door.mp4", "hall.mp4"], detector)?;
///     println!("{} people", Linking::default().link_footage(&footage)?.person_count());
///     Ok(())
/// }
/// main().unwrap();
/// }
/// ```
struct VideoOnRealFiles;
