//! A table with a row for each box. Its header names the columns, or else its rows show that it is
//! MOTChallenge's, the AI City Challenge's or KITTI's.

use std::collections::{HashMap, HashSet};

use reid_core::{Error, Result};

use super::boxes::Boxes;
use super::cameras::Cameras;
use super::cells::{self, number, whole};
use super::fields::Fields;
use super::{AI_CITY, KITTI, MOT, Source};
use crate::table::{check_row_count, line_of, place, records};
use crate::tracking::track_file::Text;

/// So many rows show the order of the columns.
const SAMPLE_ROWS: usize = 1000;

/// No detector has more classes.
const MOST_CLASSES: u64 = 2000;

/// A track's class changes on fewer of its boxes than this.
const MOST_CHANGES: f64 = 0.2;

pub(super) fn read(source: &Source<'_>, text: String, stated: Option<&Fields>) -> Result<Boxes> {
    let in_file = |error: Error| error.at(source.path.display());
    let (head, body) = text.split_at(start_of_rows(&text));
    check_row_count(body).map_err(in_file)?;
    let header = header_in(head);
    let fields = match (stated, header) {
        (Some(fields), _) => Ok(fields.clone()),
        (None, Some(line)) => Fields::named(cells::split(line)).map_err(advise),
        (None, None)
            if body.is_empty() && head.lines().any(|line| !is_blank(&cells::split(line))) =>
        {
            Err(Error::input("no row has a frame, a track and a box"))
        }
        (None, None) => guess_fields(body),
    };
    let fields = fields.map_err(in_file)?;

    let (mut boxes, mut cameras) = (Boxes::default(), Cameras::new(source.camera));
    let (header_cells, lines_above) = (header.map(cells::split), head.lines().count());
    let mut read_row = |cells: &[&str], line: usize| {
        // Files that were joined end to end repeat their header.
        let is_row = !is_blank(cells) && header_cells.as_deref() != Some(cells);
        if is_row {
            let line = (lines_above + line) as u64;
            fields.read(cells, &mut boxes).map_err(|error| error.at(place(source.path, line)))?;
            cameras.push(fields.camera(cells));
        }
        Ok::<_, Error>(is_row)
    };
    let (mut track_cells, delimiter) = (Vec::new(), header.map_or(' ', cells::delimiter_of));
    if delimiter != ' ' && !fields.are_mot() {
        for record in records(body, delimiter as u8) {
            read_row(
                &Vec::from_iter(record.iter().map(str::trim)),
                line_of(&record, body) as usize,
            )?;
        }
    } else {
        for (line, number) in body.lines().zip(1..) {
            let cells = cells::split(line);
            if read_row(&cells, number)? && fields.are_mot() {
                let start = cells[1].as_ptr().addr() - text.as_ptr().addr();
                track_cells.push(start..start + cells[1].len());
            }
        }
    }
    let is_guessed = stated.is_none() && header.is_none();
    if is_guessed
        && fields.are_mot()
        && source.statement.class.is_none()
        && !has_classes(&boxes, body)
    {
        boxes.classes.clear();
    }
    // Without names, fractions may as well be centers.
    boxes.are_fractions = !is_guessed && boxes.seem_fractions();
    let is_mot = fields.are_mot() && !boxes.are_fractions;
    boxes.text = is_mot.then_some(Text { whole: text, track_cells });
    cameras.choose(boxes).map_err(in_file)
}

pub(super) fn without_frames() -> Error {
    Error::input(
        "these labels have no frame numbers; in `tracks`, name the folder in which the tracker \
         wrote a file for each frame",
    )
}

fn advise(error: Error) -> Error {
    Error::input(format!("{error}. The site file's `format` can name the columns too"))
}

fn is_blank(cells: &[&str]) -> bool {
    cells.iter().all(|cell| cell.is_empty()) || cells[0].starts_with('#')
}

/// The length of the titles, notes and header above the first row, which has a box's four numbers.
fn start_of_rows(text: &str) -> usize {
    let is_row = |line: &str| {
        let cells = cells::split(line);
        let numbers = cells.iter().filter(|cell| number(cell).is_some()).count();
        !is_blank(&cells) && (numbers >= 4 || numbers == cells.len())
    };
    text.split_inclusive('\n').take_while(|line| !is_row(line)).map(str::len).sum()
}

/// The line that names the columns, or else the one that seems meant to. NumPy puts a `#` before it.
fn header_in(head: &str) -> Option<&str> {
    let lines = || head.lines().rev().map(str::trim_start);
    let mut uncommented = lines().map(|line| line.trim_start_matches(['#', ' ']));
    uncommented.find(|line| Fields::named(cells::split(line)).is_ok()).or_else(|| {
        let is_header = |line: &&str| {
            let names = cells::split(line).iter().filter(|cell| !cell.is_empty()).count();
            let is_sentence =
                cells::delimiter_of(line) == ' ' && !line.to_lowercase().contains("frame");
            !line.starts_with('#') && names > 4 && !is_sentence
        };
        lines().find(is_header)
    })
}

fn guess_fields(body: &str) -> Result<Fields> {
    let rows = body.lines().map(cells::split).filter(|cells| !is_blank(cells));
    let rows = Vec::from_iter(rows.take(SAMPLE_ROWS));
    let all = |is: &dyn Fn(&[&str]) -> bool| !rows.is_empty() && rows.iter().all(|cells| is(cells));
    let is_fraction = |cell: &&str| number(cell).is_some_and(|own| (0.0..=1.0).contains(&own));
    let has_no_track = |cells: &Vec<&str>| cells.get(1).is_some_and(|cell| whole(cell).is_none());
    if all(&|cells| cells.get(1..5).is_some_and(|own| own.iter().all(is_fraction)))
        && rows.iter().any(has_no_track)
    {
        return Err(without_frames());
    }
    if all(&|cells| cells.len() >= 17 && number(cells[2]).is_none()) {
        return Fields::listed(KITTI);
    }
    // A frame and a track come once. A camera and a track come again, with each frame.
    let distinct =
        |columns: usize| HashSet::<_>::from_iter(rows.iter().map(|cells| &cells[..columns])).len();
    let is_camera_first =
        all(&|cells| cells.len() >= 7 && cells[..3].iter().all(|cell| whole(cell).is_some()))
            && 3 * distinct(2) <= distinct(3)
            && 10 * distinct(3) > 9 * rows.len();
    Fields::listed(if is_camera_first { AI_CITY } else { MOT })
}

/// MOTChallenge's eighth column is a class, or in its 2015 edition a position on the ground.
fn has_classes(boxes: &Boxes, body: &str) -> bool {
    let rows = body.lines().map(cells::split).filter(|cells| !is_blank(cells));
    let eighth = rows.filter_map(|cells| number(cells.get(7)?));
    let is_class = |own: f64| own.fract() == 0.0 && (-1.0..MOST_CLASSES as f64).contains(&own);
    let (mut last, mut changes) = (HashMap::new(), 0);
    for (row, class) in boxes.rows.iter().zip(boxes.classes.numbers()) {
        let before = row.track().and_then(|track| last.insert(track, class));
        changes += usize::from(before.is_some_and(|before| before != class));
    }
    changes as f64 <= MOST_CHANGES * boxes.rows.len() as f64
        && eighth.take(SAMPLE_ROWS).all(is_class)
}
