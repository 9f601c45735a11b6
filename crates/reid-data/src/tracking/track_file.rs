//! A tracker's output, whatever its format.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::Range;

use super::row::TrackRow;

/// What every format is read into.
#[derive(Clone, Default)]
pub(super) struct TrackFile {
    pub(super) rows: Vec<TrackRow>,
    /// The text of a MOTChallenge file, which is written back unchanged but for its tracks.
    pub(super) text: Option<Text>,
    /// The frame that the boxes are measured in, if known: 1 × 1 for fractions.
    pub(super) frame_size: Option<[f64; 2]>,
    /// Whether a tracker that skips frames sees the last of each stride, and not the first.
    pub(super) sees_last_of_stride: bool,
}

#[derive(Clone)]
pub(super) struct Text {
    pub(super) whole: String,
    /// Where each row has its track.
    pub(super) track_cells: Vec<Range<usize>>,
}

impl TrackFile {
    /// Rows whose frames count from 1.
    pub(super) fn of(rows: Vec<TrackRow>) -> Self {
        Self { rows, ..Self::default() }
    }

    /// What shows that the file is not one tracker's view of people, if anything.
    pub(super) fn doubt(&self) -> Option<String> {
        let mut seen = HashSet::new();
        let mut tracked = self.rows.iter().filter_map(|row| Some((row.frame(), row.track()?)));
        match tracked.find(|&cell| !seen.insert(cell)) {
            Some((frame, track)) => Some(format!("track {track} has two boxes in frame {frame}")),
            None => seen.is_empty().then(|| "there are no tracks".to_owned()),
        }
    }

    /// Writes MOTChallenge rows with one of `people` in place of each track.
    pub(super) fn write(&self, file: &mut dyn Write, people: &[Option<usize>]) -> io::Result<()> {
        let people = self.rows.iter().zip(people);
        let people =
            people.map(|(row, person)| row.track().and(*person).map_or(-1, |own| own as i128));
        if let Some(Text { whole, track_cells }) = &self.text {
            let mut written = 0;
            for (cell, person) in track_cells.iter().zip(people) {
                write!(file, "{}{person}", &whole[written..cell.start])?;
                written = cell.end;
            }
            return file.write_all(&whole.as_bytes()[written..]);
        }
        let rounded = |value: f64, parts: f64| (value * parts).round() / parts;
        for (row, person) in self.rows.iter().zip(people) {
            let [left, top, width, height] = row.bounds().map(|pixels| rounded(pixels, 100.0));
            let (frame, confidence) = (row.frame(), rounded(row.confidence().unwrap_or(1.0), 1e4));
            writeln!(file, "{frame},{person},{left},{top},{width},{height},{confidence},-1,-1,-1")?;
        }
        Ok(())
    }
}
