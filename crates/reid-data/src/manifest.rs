//! CSV manifests: one row an image.

use std::path::Path;

use reid_core::{Error, Label, Result};

use crate::columns::{self, Columns};
use crate::image_file::ImageFile;
use crate::junk::is_junk;
use crate::labeling::{ROLE_CHOICES, check_spellings, role_named, settle_roles};
use crate::reading::Reading;
use crate::table::{Header, Row, place, read_table};
use crate::time::read_times;

/// How pandas, R, Python, spreadsheets and databases write an empty cell.
const BLANKS: [&str; 11] =
    ["NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "NaT", "None", "null", "NULL"];

/// Parts of a header that hint at a column which was not found.
const HINTS: [(&str, &[&str]); 4] = [
    ("person", &["person", "label", "ident", "name", "class", "id"]),
    ("camera", &["cam", "view", "sensor", "channel", "source"]),
    ("track", &["track"]),
    ("time", &["time", "date"]),
];

/// What the rows are read for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Training and evaluation on images.
    Dataset,
    /// The same on embeddings, which needs no paths.
    Labels,
    /// Indexing, which needs no split and no complete labels.
    Files,
}

pub(crate) struct Manifest {
    /// Empty for [`Purpose::Labels`].
    pub(crate) files: Vec<ImageFile>,
    pub(crate) labels: Vec<Label>,
    /// The line of each row.
    pub(crate) lines: Vec<u64>,
    pub(crate) reading: Reading,
}

pub(crate) fn read(path: &Path, names: &Columns, purpose: Purpose) -> Result<Manifest> {
    let required: &[&str] = if purpose == Purpose::Labels { &[] } else { &["path"] };
    let is_unused = |column: &str| match purpose {
        Purpose::Dataset => column == "path",
        Purpose::Labels => ["path", "mask"].contains(&column),
        Purpose::Files => ["path", "split"].contains(&column),
    };
    let optional: Vec<_> = columns::all().into_iter().filter(|name| !is_unused(name)).collect();
    let (mut files, mut lines, mut times) = (Vec::new(), Vec::new(), Vec::new());
    let (header, mut labels) = read_table(path, required, &optional, names, |row| {
        if purpose != Purpose::Labels {
            files.push(file(row)?);
        }
        times.extend(filled(row, "time").map(|text| (lines.len(), text.to_owned())));
        lines.push(row.line());
        label(row)
    })?;

    let place = |row: usize| place(path, lines[row]);
    let texts: Vec<_> = times.iter().map(|(_, text)| text.as_str()).collect();
    let column = read_times(&texts, header.delimiter == b';').map_err(|(at, error)| {
        Error::input(format!("{error}. To do without times, add the column setting 'time='"))
            .at(place(times[at].0))
    })?;
    for (&(row, _), time) in times.iter().zip(column.times) {
        labels[row] = labels[row].clone().with_time(time.seconds());
    }
    let mut reading = describe(&header);
    reading.utc_offset = column.utc_offset;
    match check_spellings(&labels, &place) {
        Err(error) if purpose == Purpose::Files => reading.warnings.push(error.to_string()),
        checked => checked?,
    }
    if purpose != Purpose::Files {
        check_complete("split", &labels, |label| label.role().is_some(), &place)?;
        check_complete("camera", &labels, |label| label.camera().is_some(), &place)?;
        settle_roles(&mut labels, &mut reading);
    }
    Ok(Manifest { files, labels, lines, reading })
}

/// The cell, unless it is empty or stands for an empty one.
pub(crate) fn filled<'a>(row: &'a Row<'_>, column: &str) -> Option<&'a str> {
    let is_name = |cell: &str| cell == "None" && ["person", "camera"].contains(&column);
    row.get(column).filter(|cell| !BLANKS.contains(cell) || is_name(cell))
}

fn label(row: &Row<'_>) -> Result<Label> {
    let mut label = filled(row, "person").map_or_else(Label::unnamed, Label::new);
    if let Some(camera) = filled(row, "camera") {
        label = label.with_camera(camera);
    }
    if let Some(track) = filled(row, "track").filter(|track| !is_junk(track)) {
        label = label.with_track(track);
    }
    let Some(word) = row.get("split") else { return Ok(label) };
    let unknown = || row.error(format_args!("`split` is {word:?}; the choices are {ROLE_CHOICES}"));
    Ok(label.with_role(role_named(word).ok_or_else(unknown)?))
}

fn file(row: &Row<'_>) -> Result<ImageFile> {
    let mut file = ImageFile::new(row.path("path")?);
    file.mask = filled(row, "mask").map(|_| row.path("mask")).transpose()?;
    file.listed_at = Some(row.place());
    Ok(file)
}

/// Fails if only some rows have `column`. Junk needs nothing.
fn check_complete(
    column: &str,
    labels: &[Label],
    has: impl Fn(&Label) -> bool,
    place: &dyn Fn(usize) -> String,
) -> Result<()> {
    match labels.iter().position(|label| !has(label) && !is_junk(label.person())) {
        Some(row) if labels.iter().any(has) => Err(Error::input(format!(
            "`{column}` is empty, and must be filled in on every row or on none; to do without \
             it, add the column setting '{column}='"
        ))
        .at(place(row))),
        _ => Ok(()),
    }
}

fn describe(header: &Header) -> Reading {
    let used = header.cells.iter().filter_map(|(cell, column)| Some((cell, column.as_ref()?)));
    let used = used.map(|(cell, column)| match cell.eq_ignore_ascii_case(column) {
        true => column.clone(),
        false => format!("{column} (from {cell})"),
    });
    let mut reading = Reading::of(format!("a manifest of {}", used.collect::<Vec<_>>().join(", ")));
    let others = header.cells.iter().filter(|(_, column)| column.is_none());
    let mut others: Vec<_> = others.map(|(cell, _)| cell).collect();
    // From the last, so that `view_id` is taken for a camera before `id` suggests a person.
    for (column, hints) in HINTS.iter().rev().filter(|(column, _)| header.lacks(column)) {
        let is_hinted = |cell: &&String| {
            let cell = cell.to_lowercase();
            !cell.contains("file") && hints.iter().any(|hint| has_word_from(&cell, hint))
        };
        if let Some(at) = others.iter().position(is_hinted) {
            let cell = others.remove(at);
            reading.warnings.push(format!(
                "the column `{cell}` is not used; if it is the {column}, add the column setting '{column}={cell}'"
            ));
        }
    }
    reading
}

fn has_word_from(text: &str, start: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word.starts_with(start))
}
