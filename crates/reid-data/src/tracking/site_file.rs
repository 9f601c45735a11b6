//! The CSV file that lists a site's recordings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use reid_core::{Error, Label, Result};

use super::file_names::file_names;
use super::mot::{MotFile, TrackRow};
use super::recording::Recording;
use super::video;
use crate::columns::Columns;
use crate::labeling::check_spellings;
use crate::table::{Row, place, read_table};
use crate::time::read_times;

/// A site's recordings, from a CSV file with a row for each.
///
/// | Column | Holds |
/// | --- | --- |
/// | `camera` | The camera's name |
/// | `tracks` | A tracker's output in the MOTChallenge format |
/// | `frames` | A video, or a folder of images |
/// | `fps` | Frames a second; optional for a video |
/// | `start` | The [time](crate::parse_time) of frame 1; optional, on every row or on none |
///
/// Paths are relative to the file. Videos need the programs `ffmpeg` and `ffprobe`.
///
/// ```no_run
/// # #[cfg(feature = "images")]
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
    recordings: Vec<Recording>,
    warnings: Vec<String>,
}

impl SiteFile {
    /// Reads the file and the trackers' rows. No frame is read yet.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (mut lines, mut starts) = (Vec::new(), Vec::new());
        let (required, optional) = (["camera", "tracks", "frames"], ["fps", "start"]);
        let (header, mut recordings) =
            read_table(path, &required, &optional, &Columns::default(), |row| {
                lines.push(row.line());
                starts.push(row.get("start").map(str::to_owned));
                recording(row)
            })?;
        let place = |row: usize| place(path, lines[row]);
        let cameras: Vec<_> = recordings.iter().map(Recording::camera).collect();
        let labels: Vec<_> =
            cameras.iter().map(|&name| Label::unnamed().with_camera(name)).collect();
        check_spellings(&labels, &place)?;
        let times = start_times(&starts, &cameras, header.delimiter == b';')
            .map_err(|(row, error)| error.at(place(row)))?;

        let mut warnings = Vec::new();
        if starts[0].is_none() && cameras.len() > 1 {
            warnings.push("there is no `start`, so all cameras are taken to start together".into());
        }
        let names = file_names(&cameras);
        for ((recording, start), file_name) in recordings.iter_mut().zip(times).zip(names) {
            (recording.start, recording.file_name) = (start, file_name);
            let file = recording.tracks_path.display();
            warnings.extend(recording.tracks.doubt().map(|doubt| format!("{file}: {doubt}")));
        }
        Ok(Self { recordings, warnings })
    }

    /// Reads a site file of true tracks, which needs only `camera` and `tracks`: each recording's
    /// camera and rows. Rows with no track or a confidence of 0, the mark for "ignore", are left out.
    pub fn read_truth(path: impl AsRef<Path>) -> Result<Vec<(String, Vec<TrackRow>)>> {
        let truth =
            read_table(path.as_ref(), &["camera", "tracks"], &[], &Columns::default(), |row| {
                let mut rows = MotFile::read(&row.path("tracks")?)?.rows;
                rows.retain(|row| row.track().is_some() && row.confidence() != Some(0.0));
                Ok((row.require("camera")?.to_owned(), rows))
            });
        Ok(truth?.1)
    }

    /// The recordings, in the order of their rows.
    pub fn recordings(&self) -> &[Recording] {
        &self.recordings
    }

    /// What was assumed, and what is odd about the tracks.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

fn recording(row: &Row<'_>) -> Result<Recording> {
    let existing = |column| -> Result<PathBuf> {
        let path = row.path(column)?;
        path.metadata().map_err(|cause| Error::io(&path, cause).at(row.place()))?;
        Ok(path)
    };
    let (tracks_path, frames_path) = (existing("tracks")?, existing("frames")?);
    let fps = match row.get("fps") {
        Some(text) => video::parse_rate(text)
            .ok_or_else(|| row.error(format_args!("`fps` is {text:?}, not a number above 0")))?,
        None if frames_path.is_dir() => {
            return Err(row.error("a folder of frames needs `fps`, its frames a second"));
        }
        None => video::frame_rate(&frames_path)?,
    };
    Ok(Recording {
        camera: row.require("camera")?.to_owned(),
        tracks: MotFile::read(&tracks_path)?,
        tracks_path,
        frames_path,
        fps,
        start: 0.0,
        file_name: String::new(),
    })
}

/// An error comes with its row.
fn start_times(
    starts: &[Option<String>],
    cameras: &[&str],
    favors_comma: bool,
) -> Result<Vec<f64>, (usize, Error)> {
    let texts: Vec<_> = starts.iter().flatten().map(String::as_str).collect();
    let Some(empty) = starts.iter().position(Option::is_none) else {
        return read_times(&texts, favors_comma);
    };
    if !texts.is_empty() {
        let problem = "`start` is empty, and must be filled in on every row or on none";
        return Err((empty, Error::input(problem)));
    }
    let mut seen = HashSet::new();
    let Some(second) = cameras.iter().position(|camera| !seen.insert(camera)) else {
        return Ok(vec![0.0; starts.len()]);
    };
    let problem = format!(
        "the camera `{}` has a second recording, so each row needs `start`, the time of its first frame",
        cameras[second]
    );
    Err((second, Error::input(problem)))
}
