//! The MOTChallenge format: `frame, track, left, top, width, height, confidence, …`.

use std::path::Path;

use reid_core::{Error, Result};

use super::row::TrackRow;
use super::track_file::{Text, TrackFile};
use crate::limits;
use crate::table::{place, read_text};

const COLUMNS: [&str; 6] = ["frame", "track", "left", "top", "width", "height"];

/// Up to here an `f64` holds every whole number.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

pub(super) fn read(path: &Path, first_frame: Option<u64>) -> Result<TrackFile> {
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
    let first = first_frame.or(rows.iter().any(|row| row.frame() == 0).then_some(0));
    if let Some(first) = first {
        for row in &mut rows {
            *row = row.placed((row.frame() + 1).saturating_sub(first).max(1), row.bounds());
        }
    }
    let text = Some(Text { whole: text, track_cells });
    Ok(TrackFile { text, knows_first_frame: first.is_some(), ..TrackFile::of(rows) })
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
    let frame = whole(0)?;
    let track = if number(1) == Some(-1.0) { None } else { Some(whole(1)?) };
    let row = TrackRow::new(frame, track, [pixels(2)?, pixels(3)?, pixels(4)?, pixels(5)?]);
    Ok(number(6).filter(|&own| own != -1.0).map_or(row, |own| row.with_confidence(own)))
}
