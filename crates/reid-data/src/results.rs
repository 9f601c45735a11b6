//! Reads the tables of a result's folder.

use std::path::Path;

use reid_core::{Result, Span, Time};

use crate::columns::Columns;
use crate::table::{Row, has_columns, read_table, read_text};
use crate::time::parse_time;

const YES_OR_NO: [(&str, bool); 7] = [
    ("true", true),
    ("false", false),
    ("yes", true),
    ("no", false),
    ("1", true),
    ("0", false),
    ("x", true),
];

/// Makes a value of the person, the camera and the times in each row of a `visits.csv`.
pub fn read_visits<T>(
    path: &Path,
    mut visit: impl FnMut(&str, &str, Option<Span>) -> T,
) -> Result<Vec<T>> {
    read_rows(path, &["person", "camera", "start", "end"], &[], |row| {
        let time = |column| {
            let read =
                |text: &str| text.parse().map_or_else(|_| parse_time(text), Time::from_seconds);
            row.get(column).map(read).transpose().map_err(|error| error.at(row.place()))
        };
        let span = match (time("start")?, time("end")?) {
            (Some(start), Some(end)) if end < start => {
                return Err(row.error("it ends before it starts"));
            }
            (start, end) => Span::of(start.into_iter().chain(end)),
        };
        Ok(visit(row.require("person")?, row.get("camera").unwrap_or_default(), span))
    })
}

/// Makes a value of the person, their name, their group and whether they are returning, in each row
/// of a `visitors.csv`.
pub fn read_visitors<T>(
    path: &Path,
    visitor: impl Fn(&str, Option<&str>, Option<&str>, bool) -> T,
) -> Result<Vec<T>> {
    read_rows(path, &["person"], &["name", "group", "returning"], |row| {
        let is_returning = is_set(row, "returning")?;
        Ok(visitor(row.require("person")?, row.get("name"), row.get("group"), is_returning))
    })
}

/// Makes a value of the name, the camera, the corners and whether it is ignored, in each row of a
/// table of zones. An error is given the row's place.
pub fn read_zones<T>(
    path: &Path,
    zone: impl Fn(&str, &str, Vec<[f32; 2]>, bool) -> Result<T>,
) -> Result<Vec<T>> {
    read_rows(path, &["zone", "camera", "polygon"], &["ignore", "ignored"], |row| {
        let is_separator = |c: char| c.is_whitespace() || ",;()[]".contains(c);
        let words = row.require("polygon")?.split(is_separator).filter(|word| !word.is_empty());
        let number = |word: &str| {
            word.parse()
                .map_err(|_| row.error(format_args!("the polygon has {word:?} for a number")))
        };
        let numbers = words.map(number).collect::<Result<Vec<f32>>>()?;
        let (corners, []) = numbers.as_chunks() else {
            return Err(
                row.error("the polygon has an odd count of numbers; give x and y of each corner")
            );
        };
        let is_ignored = is_set(row, "ignore")? || is_set(row, "ignored")?;
        zone(row.require("zone")?, row.require("camera")?, corners.to_vec(), is_ignored)
            .map_err(|error| error.at(row.place()))
    })
}

fn is_set(row: &Row<'_>, column: &str) -> Result<bool> {
    row.get(column).map_or(Ok(false), |_| row.choose(column, &YES_OR_NO))
}

/// Unlike an input, such a table may have nothing under its header.
fn read_rows<T>(
    path: &Path,
    required: &[&str],
    optional: &[&str],
    parse: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let names = Columns::default();
    let is_one_line = read_text(path)?.trim().lines().nth(1).is_none();
    if is_one_line && has_columns(path, required, &names)? == required {
        return Ok(Vec::new());
    }
    Ok(read_table(path, required, optional, &names, parse)?.1)
}
