//! Cutting a person's visits out of the videos that they were linked from.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use reid_core::{Context, Error, ErrorKind, Event, Result, Span, Time};
use reid_data::{Video, create_folder};
use reid_gallery::{VideoFile, Visit};

use super::Gallery;

/// Shown before and after each visit. Visits that then touch make one clip.
const MARGIN_SECONDS: f64 = 1.0;

/// The bytes that are hashed at the start, the middle and the end of a video.
const SAMPLE_BYTES: u64 = 1 << 18;

impl Gallery {
    /// Opens one of a gallery's [videos](Self::videos). One that is gone or has changed is
    /// [`ErrorKind::NotFound`].
    pub fn open_video(stored: &VideoFile) -> Result<Video> {
        let path = Path::new(stored.path());
        if !path.exists() || digest_of(path).as_deref() != stored.digest() {
            let message = format!("{} is gone, or is another video now", stored.path());
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        Video::open(path, stored.fps())
    }

    /// Writes a clip of each of `visits` into `folder`, as `PERSON-N-CAMERA.mp4`, and returns the
    /// files. It needs ffmpeg.
    ///
    /// A video that is gone or has changed gets a warning. It fails if that leaves no clip.
    pub fn write_clips(
        &self,
        visits: &[Visit],
        folder: impl AsRef<Path>,
        cx: &Context,
    ) -> Result<Vec<PathBuf>> {
        let (folder, videos, mut clips) = (folder.as_ref(), self.videos()?, Vec::new());
        let shows = |video: &VideoFile, visit: &Visit| {
            video.camera() == visit.camera() && video.span().overlaps(visit.span().middle().into())
        };
        for stored in &videos {
            let mut own = Vec::from_iter(visits.iter().filter(|visit| shows(stored, visit)));
            own.sort_by_key(|visit| (visit.person(), visit.start()));
            if own.is_empty() {
                continue;
            }
            let video = match Self::open_video(stored) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    cx.emit(&Event::Warning(&error.to_string()));
                    continue;
                }
                video => video?,
            };
            create_folder(folder)?;
            for (person, span) in stretches(&own) {
                let name = format!(
                    "{}-{:02}-{}.mp4",
                    plain(person),
                    clips.len() + 1,
                    plain(stored.camera())
                );
                let in_video = |time: Time| Time::default().shifted(time - stored.span().start());
                let (path, span) = (
                    folder.join(name),
                    Span::between(in_video(span.start()), in_video(span.end())),
                );
                video.write_clip(&path, span, &[], cx)?;
                clips.push(path);
            }
        }
        if clips.is_empty() {
            let message = "there is no clip to cut: the gallery knows no video of these visits";
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        let missing =
            visits.iter().filter(|visit| !videos.iter().any(|video| shows(video, visit))).count();
        if missing > 0 {
            cx.emit(&Event::Warning(&format!(
                "the gallery knows no video of {missing} of the visits"
            )));
        }
        Ok(clips)
    }
}

/// `visits` are in order of person and time.
fn stretches<'a>(visits: &[&'a Visit]) -> Vec<(&'a str, Span)> {
    let mut stretches = Vec::<(_, Span)>::new();
    for visit in visits {
        let span = Span::between(
            visit.start().shifted(-MARGIN_SECONDS),
            visit.end().shifted(MARGIN_SECONDS),
        );
        match stretches.last_mut() {
            Some(last) if last.0 == visit.person() && last.1.overlaps(span) => {
                last.1 = last.1.with(span)
            }
            _ => stretches.push((visit.person(), span)),
        }
    }
    stretches
}

/// A name as part of a file's name.
fn plain(name: &str) -> String {
    name.chars().take(24).map(|own| if own.is_alphanumeric() { own } else { '_' }).collect()
}

/// How a gallery remembers the video at `path`.
pub(crate) fn video_file(camera: &str, span: Span, path: &Path, fps: Option<f64>) -> VideoFile {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    VideoFile::new(camera, span, absolute.to_string_lossy())
        .with_fps(fps)
        .with_digest(digest_of(path))
}

/// A hash of the length and three samples. A folder of frames has none.
fn digest_of(path: &Path) -> Option<String> {
    let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let (mut file, mut hasher) = (File::open(path).ok()?, blake3::Hasher::new());
    hasher.update(&length.to_le_bytes());
    for start in [0, length / 2, length.saturating_sub(SAMPLE_BYTES)] {
        file.seek(SeekFrom::Start(start)).ok()?;
        io::copy(&mut file.by_ref().take(SAMPLE_BYTES), &mut hasher).ok()?;
    }
    Some(hasher.finalize().to_string())
}
