//! The CSV file that lists a site's recordings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use reid_core::{Context, Error, Label, Result, Time};

use super::file_names::file_names;
use super::formats::{Source, Statement};
use super::recording::Recording;
use super::stated::Stated;
use crate::columns::Columns;
use crate::labeling::check_spellings;
use crate::table::{Row, place, read_table};
use crate::time::{Times, read_starts};

/// A site's recordings, from a CSV file with a row for each.
///
/// | Column | Holds |
/// | --- | --- |
/// | `camera` | The camera's name |
/// | `tracks` | A tracker's output; empty or absent where a detector is to find the people |
/// | `frames` | A video, or a folder of images |
/// | `fps` | Frames a second; optional for a video |
/// | `start` | The [time](crate::parse_time) of frame 1; optional, on every row or on none |
/// | `stride` | One frame in how many the tracker saw, if it counted only those; optional |
/// | `width`, `height` | The size of the frames that the tracker saw; optional |
/// | `first_frame` | The tracker's number for the first frame; optional |
/// | `format` | `mot`, `aicity`, `kitti`, `ultralytics`, `deepstream`, or the columns' names; optional |
/// | `class` | The tracker's names or numbers for people; optional |
///
/// Paths are relative to the file. Videos need the programs `ffmpeg` and `ffprobe`.
///
/// ```no_run
/// for recording in reid_data::SiteFile::open("site.csv")?.recordings() {
///     for frame in recording.frames(&reid_core::Context::new())? {
///         let frame = frame?;
///         println!("{} people at {} s", frame.rows().len(), recording.time_of(frame.number()));
///     }
/// }
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SiteFile {
    path: Option<PathBuf>,
    recordings: Vec<Recording>,
    utc_offset: Option<i32>,
    warnings: Vec<String>,
}

impl SiteFile {
    /// Reads the file and the trackers' rows, and [aligns](Recording::align) those with their videos.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::list(path)?.aligned(&Context::new())
    }

    /// Like [`open`](Self::open), but it touches no video. The rows are as the trackers wrote them.
    pub fn list(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (mut lines, mut starts) = (Vec::new(), Vec::new());
        let optional = [&["tracks", "start"][..], &Stated::COLUMNS, &Statement::COLUMNS].concat();
        let (header, recordings) =
            read_table(path, &["camera", "frames"], &optional, &Columns::default(), |row| {
                lines.push(row.line());
                starts.push(row.get("start").map(str::to_owned));
                recording(row)
            })?;
        let place = |row: usize| place(path, lines[row]);
        let cameras: Vec<_> = recordings.iter().map(Recording::camera).collect();
        let labels: Vec<_> =
            cameras.iter().map(|&name| Label::unnamed().with_camera(name)).collect();
        check_spellings(&labels, &place)?;
        let starts = start_times(&starts, &cameras, header.delimiter == b';')
            .map_err(|(row, error)| error.at(place(row)))?;
        Ok(Self { path: Some(path.to_owned()), ..Self::new(recordings, starts) })
    }

    /// A site of videos that start together and have no tracks yet. Each is a camera, named after
    /// its file without the extension.
    pub fn from_videos(videos: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        Self::list_videos(videos)?.aligned(&Context::new())
    }

    /// Like [`from_videos`](Self::from_videos), but it touches no video.
    pub fn list_videos(videos: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let mut recordings: Vec<Recording> = Vec::new();
        for video in videos {
            let video = video.as_ref();
            video.metadata().map_err(|cause| Error::io(video, cause))?;
            let camera = video.file_stem().unwrap_or(video.as_os_str()).to_string_lossy();
            if let Some(other) = recordings.iter().find(|other| other.camera == camera) {
                return Err(Error::input(format!(
                    "{} and {} would both be the camera `{camera}`; rename one, or list them in a \
                     site file",
                    other.frames_path.display(),
                    video.display()
                )));
            }
            recordings.push(Recording::new(camera.into(), video.to_owned(), Stated::default()));
        }
        if recordings.is_empty() {
            return Err(Error::input("there are no videos"));
        }
        Ok(Self::new(recordings, None))
    }

    /// Aligns every recording. A video that cannot be read or is too short is found before any is decoded.
    pub fn aligned(mut self, cx: &Context) -> Result<Self> {
        self.recordings.iter_mut().try_for_each(Recording::open_video)?;
        for recording in &mut self.recordings {
            self.warnings.extend(recording.align_and_tell(cx)?);
        }
        Ok(self)
    }

    fn new(mut recordings: Vec<Recording>, starts: Option<Times>) -> Self {
        let mut warnings = Vec::new();
        if starts.is_none() && recordings.len() > 1 {
            warnings.push("there is no `start`, so all cameras are taken to start together".into());
        }
        let names = file_names(&Vec::from_iter(recordings.iter().map(Recording::camera)));
        for (at, (recording, file_name)) in recordings.iter_mut().zip(names).enumerate() {
            recording.start = starts.as_ref().map_or(Time::default(), |starts| starts.times[at]);
            recording.file_name = file_name;
            if let Some((file, doubt)) = recording.tracks_path().zip(recording.tracks.doubt()) {
                warnings.push(format!("{}: {doubt}", file.display()));
            }
        }
        let utc_offset = starts.and_then(|starts| starts.utc_offset);
        Self { path: None, recordings, utc_offset, warnings }
    }

    /// The recordings, in the order of their rows.
    pub fn recordings(&self) -> &[Recording] {
        &self.recordings
    }

    /// The same, to be given rows.
    pub fn recordings_mut(&mut self) -> &mut [Recording] {
        &mut self.recordings
    }

    /// The site file itself, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Every file and folder that the site is read from.
    pub fn files(&self) -> Vec<&Path> {
        let own =
            self.recordings.iter().flat_map(|own| [own.tracks_path(), Some(own.frames_path())]);
        own.chain([self.path()]).flatten().collect()
    }

    /// The seconds by which the zone of the first `start` is ahead of UTC. It is 0 for a date
    /// without a zone, and `None` if there is no date.
    pub fn utc_offset(&self) -> Option<i32> {
        self.utc_offset
    }

    /// What was assumed, and what is odd about the tracks.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

fn recording(row: &Row<'_>) -> Result<Recording> {
    let existing = |path: PathBuf| -> Result<PathBuf> {
        path.metadata().map_err(|cause| Error::io(&path, cause).at(row.place()))?;
        Ok(path)
    };
    let (stated, frames_path) = (Stated::read(row)?, existing(row.path("frames")?)?);
    if stated.fps.is_none() && frames_path.is_dir() {
        return Err(row.error("a folder of frames needs `fps`, its frames a second"));
    }
    let mut recording = Recording::new(row.require("camera")?.to_owned(), frames_path, stated);
    if row.get("tracks").is_some() {
        let (path, statement) = (row.path("tracks")?, Statement::read(row)?);
        let (camera, frames) = (&*recording.camera, Some(&*recording.frames_path));
        let source = Source { path: &path, camera, frames, statement: &statement };
        recording.tracks_path = Some(existing(source.location().to_owned())?);
        let tracks = source.read()?.settle(&statement);
        recording.tracks = tracks.map_err(|error| error.at(path.display()))?;
    }
    Ok(recording)
}

/// An error comes with its row.
fn start_times(
    starts: &[Option<String>],
    cameras: &[&str],
    favors_comma: bool,
) -> Result<Option<Times>, (usize, Error)> {
    let texts: Vec<_> = starts.iter().flatten().map(String::as_str).collect();
    let Some(empty) = starts.iter().position(Option::is_none) else {
        return read_starts(&texts, favors_comma).map(Some);
    };
    if !texts.is_empty() {
        let problem = "`start` is empty, and must be filled in on every row or on none";
        return Err((empty, Error::input(problem)));
    }
    let mut seen = HashSet::new();
    let Some(second) = cameras.iter().position(|camera| !seen.insert(camera)) else {
        return Ok(None);
    };
    let problem = format!(
        "the camera `{}` has a second recording, so each row needs `start`, the time of its first frame",
        cameras[second]
    );
    Err((second, Error::input(problem)))
}
