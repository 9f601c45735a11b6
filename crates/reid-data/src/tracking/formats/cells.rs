//! The cells of a tracker's row.

use reid_core::{Error, Result};

/// Up to here an `f64` holds every whole number.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

/// The cells between semicolons, tabs, bars, spaces or commas. With all but the last, a comma is a
/// decimal mark.
pub(super) fn split(line: &str) -> Vec<&str> {
    let cells = match delimiter_of(line) {
        ' ' => Vec::from_iter(line.split_whitespace()),
        delimiter => Vec::from_iter(line.split(delimiter)),
    };
    cells.into_iter().map(|cell| cell.trim().trim_matches('"')).collect()
}

pub(super) fn delimiter_of(line: &str) -> char {
    let is_whole_cell =
        |word: &str| !word.contains(',') || !word.ends_with(',') && number(word).is_some();
    let is_spaced =
        || line.split_whitespace().nth(2).is_some() && line.split_whitespace().all(is_whole_cell);
    let separates = |&mark: &char| line.matches(mark).nth(2).is_some() && !line.contains(",\t");
    [';', '\t', '|']
        .into_iter()
        .find(separates)
        .unwrap_or_else(|| if is_spaced() { ' ' } else { ',' })
}

/// A name in lower case, without punctuation.
pub(super) fn bare(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

pub(super) fn number(cell: &str) -> Option<f64> {
    let number = cell.parse().or_else(|_| cell.replace(',', ".").parse::<f64>());
    number.ok().filter(|number| number.is_finite())
}

/// A whole number from 0, which may be written as `7.0` or `7e0`.
pub(super) fn whole(cell: &str) -> Option<u64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..LARGEST_WHOLE).contains(number);
    number(cell).filter(is_whole).map(|number| number as u64)
}

/// A track's number of up to 64 bits. All ones, signed or not, is no track, and so is an empty cell.
pub(super) fn track(cell: &str) -> Result<Option<u64>> {
    let all_ones = [-1.0, f64::from(u32::MAX), u64::MAX as f64];
    // A program with signed numbers writes those that use the top bit as very negative ones.
    let signed =
        cell.parse().ok().filter(|&own: &i64| own < i64::from(i32::MIN)).map(i64::cast_unsigned);
    match cell.parse().ok().or(signed).or_else(|| whole(cell)) {
        Some(track) => Ok(Some(track).filter(|&own| own != u64::MAX && own != u64::from(u32::MAX))),
        None if ["", "nan", "none", "null", "na"].contains(&bare(cell).as_str()) => Ok(None),
        None => match number(cell) {
            Some(number) if all_ones.contains(&number) => Ok(None),
            Some(LARGEST_WHOLE..) => Err(unfit("track", cell, "a number with all its digits")),
            _ => Err(unfit("track", cell, "a whole number from 0")),
        },
    }
}

/// Trackers write -1 or -0.1 where they have none.
pub(super) fn confidence(cell: &str) -> Option<f64> {
    number(cell).filter(|&confidence| confidence != -1.0 && confidence != -0.1)
}

pub(super) fn unfit(name: &str, cell: &str, kind: &str) -> Error {
    let cell: String = cell.chars().take(40).collect();
    Error::input(format!("the {name} is {cell:?}, not {kind}"))
}
