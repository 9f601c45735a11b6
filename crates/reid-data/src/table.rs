//! CSV files as spreadsheets and people write them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use csv::{ReaderBuilder, StringRecord};
use reid_core::{Error, Result};

use crate::columns::Columns;
use crate::files::read_limited;
use crate::{formulas, limits};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// How far down the header may be, under titles and notes.
const HEADER_SEARCH_ROWS: usize = 100;

/// What the header of a table held.
pub(crate) struct Header {
    pub(crate) delimiter: u8,
    /// Each cell, with the column that it was taken for.
    pub(crate) cells: Vec<(String, Option<String>)>,
    /// The columns that were looked for in vain.
    missing: Vec<String>,
}

impl Header {
    pub(crate) fn lacks(&self, column: &str) -> bool {
        self.missing.iter().any(|name| name == column)
    }
}

/// One row under the header.
pub(crate) struct Row<'a> {
    file: &'a Path,
    line: u64,
    columns: &'a [(&'a str, usize)],
    cells: &'a StringRecord,
}

impl Row<'_> {
    /// The cell, unless it is empty or there is no such column.
    pub(crate) fn get(&self, column: &str) -> Option<&str> {
        let (_, position) = self.columns.iter().find(|(name, _)| *name == column)?;
        let cell = self.cells.get(*position).map(str::trim).filter(|cell| !cell.is_empty());
        cell.map(formulas::unescape)
    }

    /// The cell, which must not be empty.
    pub(crate) fn require(&self, column: &str) -> Result<&str> {
        self.get(column).ok_or_else(|| self.error(format_args!("`{column}` is empty")))
    }

    /// The value that `choices` gives for the cell's word, in any case.
    pub(crate) fn choose<T: Copy>(&self, column: &str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.require(column)?;
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        choice.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.error(format_args!("`{column}` is {word:?}; the choices are {}", names.join(", ")))
        })
    }

    /// The row, counted from 1 as an editor counts lines.
    pub(crate) fn line(&self) -> u64 {
        self.line
    }

    /// The cell as a path, which is relative to the table and may have backslashes.
    pub(crate) fn path(&self, column: &str) -> Result<PathBuf> {
        Ok(self.file.with_file_name(self.require(column)?.replace('\\', "/")))
    }

    /// Every cell, with its spaces.
    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(formulas::unescape)
    }

    pub(crate) fn place(&self) -> String {
        place(self.file, self.line)
    }

    pub(crate) fn error(&self, problem: impl Display) -> Error {
        Error::input(problem.to_string()).at(self.place())
    }
}

/// A row of a file, for a message.
pub(crate) fn place(file: &Path, line: u64) -> String {
    format!("{}, row {line}", file.display())
}

/// Turns each row of a table into a value. The header is the row that has all the `required`
/// columns and the most `optional` ones, in any case and order; other columns are ignored.
pub(crate) fn read_table<T>(
    file: &Path,
    required: &[&str],
    optional: &[&str],
    names: &Columns,
    parse: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<(Header, Vec<T>)> {
    let (header, values) = read_rows(file, required, optional, names, parse)?;
    if values.is_empty() {
        return Err(Error::input("there are no rows under the header").at(file.display()));
    }
    Ok((header, values))
}

/// The same for a table that may have no rows.
pub(crate) fn read_rows<T>(
    file: &Path,
    required: &[&str],
    optional: &[&str],
    names: &Columns,
    mut parse: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<(Header, Vec<T>)> {
    let in_file = |error: Error| error.at(file.display());
    let text = read_text(file)?;
    let wanted = [required, optional].concat();
    let (delimiter, title_rows, header) =
        find_header(&text, required, &wanted, names).map_err(in_file)?;
    let columns = find_columns(&header, &wanted, names).map_err(in_file)?;
    let body = records(&text, delimiter).nth(title_rows + 1).map(|first| text_from(&first, &text));
    check_row_count(body.unwrap_or_default()).map_err(in_file)?;

    let mut values = Vec::new();
    for cells in records(&text, delimiter).skip(title_rows + 1) {
        let row = Row { file, line: line_of(&cells, &text), columns: &columns, cells: &cells };
        // Files that were joined end to end repeat their header.
        let repeats_header = header.len() > 1 && cells == header;
        if repeats_header || cells.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        check_shape(&row, header.len(), &text, delimiter)?;
        values.push(parse(&row)?);
        limits::check(values.len() as u64, "rows", limits::IMAGES).map_err(in_file)?;
    }
    let column = |at| columns.iter().find(|(_, position)| *position == at);
    let is_found = |column: &str| columns.iter().any(|(name, _)| *name == column);
    let missing = wanted.iter().filter(|name| !is_found(name) && names.given(name).is_none());
    let cell = |at| (header[at].trim().to_owned(), column(at).map(|&(name, _)| name.to_owned()));
    let header = Header {
        delimiter,
        cells: (0..header.len()).map(cell).collect(),
        missing: missing.map(|&name| name.to_owned()).collect(),
    };
    Ok((header, values))
}

/// Those of the `wanted` columns that the table has. Fails if it has none.
pub(crate) fn has_columns<'a>(
    file: &Path,
    wanted: &[&'a str],
    names: &Columns,
) -> Result<Vec<&'a str>> {
    let header = find_header(&read_text(file)?, &[], wanted, names);
    let (.., header) = header.map_err(|error| error.at(file.display()))?;
    let cells: Vec<_> = header.iter().collect();
    Ok(wanted.iter().copied().filter(|name| !names.find(name, &cells).is_empty()).collect())
}

/// The file's text, with one kind of line end so that rows can be counted.
pub(crate) fn read_text(file: &Path) -> Result<String> {
    let text = String::from_utf8(read_limited(file, limits::TABLE_BYTES)?);
    let text = text.ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
        Error::input("this is not UTF-8 text; in a spreadsheet, save it as \"CSV UTF-8\"")
            .at(file.display())
    })?;
    Ok(match text.trim_start_matches('\u{feff}') {
        rest if rest.contains('\r') => rest.replace("\r\n", "\n").replace('\r', "\n"),
        rest if rest.len() < text.len() => rest.to_owned(),
        _ => text,
    })
}

/// Fails if there are too many rows, before any is parsed. Blank ones do not count.
pub(crate) fn check_row_count(rows: &str) -> Result<()> {
    let is_filled = |byte: u8| !byte.is_ascii_whitespace() && !DELIMITERS.contains(&byte);
    let count = rows.lines().filter(|line| line.bytes().any(is_filled)).count();
    limits::check(count as u64, "rows", limits::IMAGES)
}

pub(crate) fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    // With valid text in memory and rows of any length, the reader has no way to fail.
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok)
}

/// The delimiter, the number of rows above the header, and the header.
fn find_header(
    text: &str,
    required: &[&str],
    wanted: &[&str],
    names: &Columns,
) -> Result<(u8, usize, StringRecord)> {
    let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = records(text, delimiter).take(HEADER_SEARCH_ROWS).enumerate();
        rows.map(move |(above, cells)| (delimiter, above, cells))
    });
    let lacking = |columns: &[&str], cells: &StringRecord| -> Vec<String> {
        let cells: Vec<_> = cells.iter().collect();
        let lacking = columns.iter().filter(|name| names.find(name, &cells).is_empty());
        lacking.map(|&name| name.to_owned()).collect()
    };
    // A row of several cells comes before a lone one, which may be a title such as "Person".
    let best = candidates
        .min_by_key(|(_, above, cells)| {
            (lacking(required, cells).len(), lacking(wanted, cells).len(), cells.len() == 1, *above)
        })
        .ok_or_else(|| Error::input("the file is empty"))?;
    let absent = lacking(wanted, &best.2);
    let given = |name: &str| names.given(name).filter(|header| !header.is_empty());
    let is_needed = |name: &&String| {
        required.contains(&name.as_str())
            || given(name).is_some()
            || required.is_empty() && absent.len() == wanted.len()
    };
    let missing: Vec<_> =
        absent.iter().filter(is_needed).map(|name| given(name).unwrap_or(name)).collect();
    if missing.is_empty() {
        return Ok(best);
    }
    let found: String = best.2.iter().collect::<Vec<_>>().join(", ").chars().take(120).collect();
    let advice = match absent.iter().find(is_needed) {
        Some(name) if wanted.contains(&"person") && wanted != required => {
            format!("; name it with the column setting '{name}=HEADER'")
        }
        _ => String::new(),
    };
    Err(Error::input(format!(
        "no header has the column `{}`, and the closest row is {found:?}{advice}",
        missing.join("` or `"),
    )))
}

fn find_columns<'a>(
    header: &StringRecord,
    wanted: &[&'a str],
    names: &Columns,
) -> Result<Vec<(&'a str, usize)>> {
    let cells: Vec<_> = header.iter().map(str::trim).collect();
    let mut columns = Vec::new();
    for &name in wanted {
        match names.find(name, &cells)[..] {
            [] => {}
            [position] => columns.push((name, position)),
            [first, second, ..] if cells[first].eq_ignore_ascii_case(cells[second]) => {
                return Err(Error::input(format!("the header has the column `{name}` twice")));
            }
            [first, second, ..] => {
                let (first, second) = (cells[first], cells[second]);
                return Err(Error::input(format!(
                    "both `{first}` and `{second}` may be the column `{name}`; choose with \
                     the column setting '{name}={first}'"
                )));
            }
        }
    }
    Ok(columns)
}

/// The text from the start of a record on, with the empty lines that the reader skipped before it.
fn text_from<'a>(cells: &StringRecord, text: &'a str) -> &'a str {
    cells.position().and_then(|start| text.get(start.byte() as usize..)).unwrap_or_default()
}

pub(crate) fn line_of(cells: &StringRecord, text: &str) -> u64 {
    let skipped = text_from(cells, text).bytes().take_while(|&byte| byte == b'\n').count();
    cells.position().map_or(0, csv::Position::line) + skipped as u64
}

/// Refuses the two slips that would shift cells or swallow rows without a word.
fn check_shape(row: &Row<'_>, width: usize, text: &str, delimiter: u8) -> Result<()> {
    if row.cells.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
        return Err(row.error(format_args!(
            "there are {} cells under a header of {width}; put quotes around text that holds {:?}",
            row.cells.len(),
            char::from(delimiter)
        )));
    }
    // A note in a column of the user's own may span lines, if its quote closes.
    let spans_lines = |cell: &str| cell.contains('\n');
    let is_closed = |cell: &str| {
        text_from(row.cells, text).contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
    };
    if row.columns.iter().any(|(name, _)| row.get(name).is_some_and(spans_lines))
        || row.cells.iter().any(|cell| spans_lines(cell) && !is_closed(cell))
    {
        return Err(row.error("a quote opens here and does not close on this row"));
    }
    Ok(())
}
