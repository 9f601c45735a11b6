//! Reads and writes the tables of a result's folder.

mod lines;

use std::path::Path;

use reid_core::{Result, Span, Time};

use crate::columns::Columns;
use crate::files::write_csv;
use crate::table::{Row, read_rows};
use crate::time::parse_time;

pub use crate::files::write_csv_to;
pub use lines::{correction_from_line, correction_to_line};

const YES_OR_NO: [(&str, bool); 7] = [
    ("true", true),
    ("false", false),
    ("yes", true),
    ("no", false),
    ("1", true),
    ("0", false),
    ("x", true),
];

/// A row of `visits.csv`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct VisitRow<'a> {
    /// The person's name, or else their number.
    pub person: &'a str,
    /// The camera, which may be empty.
    pub camera: &'a str,
    /// The track, which may be empty.
    pub track: &'a str,
    /// From the first frame to the last, if there are times.
    pub span: Option<Span>,
}

/// Makes a value of each row of a `visits.csv`.
pub fn read_visits<T>(path: &Path, mut visit: impl FnMut(VisitRow<'_>) -> T) -> Result<Vec<T>> {
    read(path, &["person", "camera", "start", "end"], &["track"], |row| {
        let time = |column| {
            let parse =
                |text: &str| text.parse().map_or_else(|_| parse_time(text), Time::from_seconds);
            row.get(column).map(parse).transpose().map_err(|error| error.at(row.place()))
        };
        let span = match (time("start")?, time("end")?) {
            (Some(start), Some(end)) if end < start => {
                return Err(row.error("it ends before it starts"));
            }
            (start, end) => Span::of(start.into_iter().chain(end)),
        };
        let [camera, track] = ["camera", "track"].map(|own| row.get(own).unwrap_or_default());
        Ok(visit(VisitRow { person: row.require("person")?, camera, track, span }))
    })
}

/// Writes a `visits.csv`. Each row is a person, a camera and a track, and when if that is known.
pub fn write_visits(
    path: &Path,
    visits: impl IntoIterator<Item = ([String; 3], Option<Span>)>,
) -> Result<()> {
    let header = ["person", "camera", "track", "start", "end"].map(str::to_owned);
    let rows = visits.into_iter().map(|([person, camera, track], span)| {
        let times = span.map(|span| [span.start(), span.end()].map(|time| time.to_string()));
        let [start, end] = times.unwrap_or_default();
        [person, camera, track, start, end]
    });
    write_csv(path, [header].into_iter().chain(rows))
}

/// Makes a value of the person, their name, their group and whether they are returning, in each row
/// of a `visitors.csv`.
pub fn read_visitors<T>(
    path: &Path,
    visitor: impl Fn(&str, Option<&str>, Option<&str>, bool) -> T,
) -> Result<Vec<T>> {
    read(path, &["person"], &["name", "group", "returning"], |row| {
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
    read(path, &["zone", "camera", "polygon"], &["ignore", "ignored"], |row| {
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

fn read<T>(
    path: &Path,
    required: &[&str],
    optional: &[&str],
    parse: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    Ok(read_rows(path, required, optional, &Columns::default(), parse)?.1)
}
