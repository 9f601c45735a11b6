//! The MOTChallenge format: `frame, track, left, top, width, height, confidence, …`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use reid_core::{BoundingBox, Error, Result};

use crate::limits;
use crate::table::{place, read_text};

const COLUMNS: [&str; 6] = ["frame", "track", "left", "top", "width", "height"];

/// Up to here an `f64` holds every whole number.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

/// One box of a tracker's output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackRow {
    frame: u64,
    track: Option<u64>,
    bounds: [f64; 4],
    confidence: Option<f64>,
}

impl TrackRow {
    /// The frame's number, counted from 1 even if the file counts from 0.
    pub fn frame(self) -> u64 {
        self.frame
    }

    /// The tracker's number for the person, unless that is -1.
    pub fn track(self) -> Option<u64> {
        self.track
    }

    /// The left, top, width and height in pixels. The box may reach outside the frame.
    pub fn bounds(self) -> [f64; 4] {
        self.bounds
    }

    /// The same box, for [`ImageView::crop`](reid_core::ImageView::crop).
    pub fn bounding_box(self) -> BoundingBox {
        let [left, top, width, height] = self.bounds.map(|pixels| pixels as f32);
        BoundingBox::new(left, top, width, height)
    }

    /// The seventh column, unless it is missing or -1.
    pub fn confidence(self) -> Option<f64> {
        self.confidence
    }
}

/// A tracker's output, with its text so that it can be written back unchanged.
#[derive(Clone)]
pub(super) struct MotFile {
    pub(super) rows: Vec<TrackRow>,
    text: String,
    /// Where in the text each row has its track.
    track_cells: Vec<Range<usize>>,
}

impl MotFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let (mut rows, mut track_cells) = (Vec::new(), Vec::new());
        for (line, number) in text.lines().zip(1..) {
            let cells = cells_of(line);
            let is_blank = cells.iter().all(|cell| cell.is_empty());
            if is_blank || line.trim_start().starts_with('#') || is_header(&cells) {
                continue;
            }
            rows.push(parse(&cells).map_err(|error| error.at(place(path, number)))?);
            let start = cells[1].as_ptr().addr() - text.as_ptr().addr();
            track_cells.push(start..start + cells[1].len());
            limits::check(rows.len() as u64, "rows", limits::IMAGES)
                .map_err(|error| error.at(path.display()))?;
        }
        if rows.iter().any(|row| row.frame == 0) {
            rows.iter_mut().for_each(|row| row.frame += 1);
        }
        Ok(Self { rows, text, track_cells })
    }

    /// What shows that the file is not one tracker's view of people, if anything.
    pub(super) fn doubt(&self) -> Option<String> {
        let mut seen = HashSet::new();
        let mut tracked = self.rows.iter().filter_map(|row| Some((row.frame, row.track?)));
        match tracked.find(|&cell| !seen.insert(cell)) {
            Some((frame, track)) => Some(format!("track {track} has two boxes in frame {frame}")),
            None => seen.is_empty().then(|| "there are no tracks".to_owned()),
        }
    }

    /// Writes the text with one of `people` in place of each row's track.
    pub(super) fn write(&self, file: &mut dyn Write, people: &[Option<usize>]) -> io::Result<()> {
        let mut written = 0;
        for ((row, cell), person) in self.rows.iter().zip(&self.track_cells).zip(people) {
            let before = &self.text[written..cell.start];
            match row.track.and(*person) {
                Some(person) => write!(file, "{before}{person}")?,
                None => write!(file, "{before}-1")?,
            }
            written = cell.end;
        }
        file.write_all(&self.text.as_bytes()[written..])
    }
}

/// The cells between semicolons, spaces or commas. With the first two, a comma is a decimal mark.
fn cells_of(line: &str) -> Vec<&str> {
    let words: Vec<_> = line.split_whitespace().collect();
    let cells = match line.contains(';') {
        true => line.split(';').collect(),
        false if words.len() >= COLUMNS.len() && !words.iter().any(|word| word.ends_with(',')) => {
            words
        }
        false => line.split(',').collect(),
    };
    cells.into_iter().map(|cell: &str| cell.trim().trim_matches('"')).collect()
}

/// A header with the columns in another order, or with corners, is left to fail as a row.
fn is_header(cells: &[&str]) -> bool {
    let names: Vec<_> = cells.iter().take(COLUMNS.len()).map(|cell| cell.to_lowercase()).collect();
    matches!(&names[..], [frame, _, _, _, width, _] if frame.contains("frame") && width.contains('w'))
}

fn parse(cells: &[&str]) -> Result<TrackRow> {
    let fault = |problem: String| {
        Error::input(format!("{problem}; a tracker's row starts with {}", COLUMNS.join(", ")))
    };
    if cells.len() < COLUMNS.len() {
        return Err(fault(format!("there are only {} columns", cells.len())));
    }
    let number =
        |at: usize| cells.get(at)?.replace(',', ".").parse::<f64>().ok().filter(|x| x.is_finite());
    let unfit = |at: usize, kind| {
        let cell: String = cells[at].chars().take(40).collect();
        fault(format!("the {} is {cell:?}, not {kind}", COLUMNS[at]))
    };
    let whole = |at| {
        let count = number(at).filter(|x| x.fract() == 0.0 && (0.0..LARGEST_WHOLE).contains(x));
        count.map(|count| count as u64).ok_or_else(|| unfit(at, "a whole number from 0"))
    };
    let pixels = |at| number(at).ok_or_else(|| unfit(at, "a number"));
    Ok(TrackRow {
        frame: whole(0)?,
        track: if number(1) == Some(-1.0) { None } else { Some(whole(1)?) },
        bounds: [pixels(2)?, pixels(3)?, pixels(4)?, pixels(5)?],
        confidence: number(6).filter(|&confidence| confidence != -1.0),
    })
}
