//! A folder with a text file for each frame, whose name ends in the frame's number.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use reid_core::{Error, Result};

use super::Source;
use crate::folder::has_extension;
use crate::reading::a_few;
use crate::table::{place, read_text};

/// One video's files.
pub(super) struct FrameFiles {
    /// What their names have before the number.
    pub(super) prefix: String,
    /// In the order of their frames.
    files: Vec<(u64, PathBuf)>,
}

impl FrameFiles {
    pub(super) fn list(source: &Source<'_>) -> Result<Self> {
        let (folder, start) = pattern_in(source.path).unwrap_or((source.path, ""));
        // Ultralytics puts them into this folder of a run's.
        let labels = folder.join("labels");
        let folder = if labels.is_dir() { &labels } else { folder };
        let (mut videos, mut is_empty) = (BTreeMap::<_, Vec<_>>::new(), true);
        for entry in fs::read_dir(folder).map_err(|cause| Error::io(folder, cause))? {
            let path = entry.map_err(|cause| Error::io(folder, cause))?.path();
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            is_empty &= stem.starts_with('.');
            let is_wanted = stem.starts_with(start) && !stem.starts_with('.');
            if let Some((prefix, frame)) = numbered(&stem)
                && is_wanted
                && has_extension(&path, &["txt"])
            {
                videos.entry(prefix.to_owned()).or_default().push((frame, path.clone()));
            }
        }
        let video = source.frames.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
        let named = [start.to_owned(), format!("{video}_")];
        let named =
            named.into_iter().find(|prefix| !prefix.is_empty() && videos.contains_key(prefix));
        let prefixes = Vec::from_iter(videos.keys().cloned());
        let prefix = match (named, &prefixes[..]) {
            (Some(prefix), _) => prefix,
            (None, [only]) => only.clone(),
            (None, []) if is_empty => String::new(),
            (None, []) => {
                let problem = "no file is named after its frame, as video_12.txt is";
                return Err(Error::input(problem).at(source.path.display()));
            }
            (None, [first, ..]) => {
                let problem = format!(
                    "the files are of several videos, and start with {}; in `tracks`, choose as in {}",
                    a_few(&prefixes),
                    folder.join(format!("{first}*.txt")).display()
                );
                return Err(Error::input(problem).at(source.path.display()));
            }
        };
        let mut files = videos.remove(&prefix).unwrap_or_default();
        files.sort_unstable();
        Ok(Self { prefix, files })
    }

    /// Calls `visit` with the frame and the words of each line that has any.
    pub(super) fn each_line(
        &self,
        mut visit: impl FnMut(u64, &[&str]) -> Result<()>,
    ) -> Result<()> {
        for (frame, path) in &self.files {
            for (line, number) in read_text(path)?.lines().zip(1..) {
                let words = Vec::from_iter(line.split_whitespace());
                if !words.is_empty() {
                    visit(*frame, &words).map_err(|error| error.at(place(path, number)))?;
                }
            }
        }
        Ok(())
    }

    /// The first word in any of the files.
    pub(super) fn first_word(&self) -> Result<Option<String>> {
        let word = |text: String| text.split_whitespace().next().map(str::to_owned);
        self.files.iter().find_map(|(_, path)| read_text(path).map(word).transpose()).transpose()
    }

    /// Whether there is a file for frame 0, be it empty.
    pub(super) fn has_frame_zero(&self) -> bool {
        self.files.first().is_some_and(|(frame, _)| *frame == 0)
    }
}

/// The folder, and how the names start, of a path such as `labels/door_*.txt`.
pub(super) fn pattern_in(path: &Path) -> Option<(&Path, &str)> {
    let (start, _) = path.file_name()?.to_str()?.split_once('*').filter(|_| !path.exists())?;
    Some((path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")), start))
}

/// What comes before the number at the end of a name, and that number.
pub(super) fn numbered(stem: &str) -> Option<(&str, u64)> {
    let prefix = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((prefix, stem[prefix.len()..].parse().ok().filter(|&frame| frame < u64::MAX)?))
}
