//! Writing a manifest again, with its people filled in.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use reid_core::{Error, Result};

use crate::columns::{self, Columns};
use crate::files::write_csv;
use crate::junk::is_junk;
use crate::manifest::{self, Purpose, filled};
use crate::table::{Header, read_table};

pub(crate) fn write(
    manifest: &Path,
    names: &Columns,
    people: &[impl Display],
    output: &Path,
) -> Result<()> {
    let labels = manifest::read(manifest, names, Purpose::Labels)?.labels;
    let kept = labels.iter().filter(|label| !is_junk(label.person())).count();
    if kept != people.len() {
        let problem = format!("there are {} people for {kept} rows", people.len());
        return Err(Error::input(problem).at(manifest.display()));
    }
    let way = way_between(output, manifest)?;
    let (header, mut rows) = read_table(manifest, &[], &columns::all(), names, |row| {
        let moved = |column| Some(way.join(filled(row, column)?.replace('\\', "/")));
        Ok((row.cells().map(str::to_owned).collect::<Vec<_>>(), ["path", "mask"].map(moved)))
    })?;
    let mut titles = titles(&header, names);
    let position =
        |name| header.cells.iter().position(|(_, column)| column.as_deref() == Some(name));
    let person = position("person").unwrap_or_else(|| {
        titles.push("person".to_owned());
        header.cells.len()
    });
    // Between commas, `1,234` would no longer be taken for a fraction.
    let time = position("time").filter(|&at| {
        header.delimiter == b';'
            && rows.iter().any(|(cells, _)| cells.get(at).is_some_and(|cell| cell.contains(',')))
    });
    let mut people = people.iter();
    for ((cells, paths), label) in rows.iter_mut().zip(&labels) {
        cells.resize(titles.len(), String::new());
        let paths =
            paths.each_ref().map(|path| path.as_ref().map(|path| path.display().to_string()));
        let changes = [position("path"), position("mask")].into_iter().zip(paths).chain([
            (time, label.time().map(|seconds| seconds.to_string())),
            (
                Some(person),
                (!is_junk(label.person()))
                    .then(|| people.next())
                    .flatten()
                    .map(ToString::to_string),
            ),
        ]);
        for (at, text) in changes.filter_map(|(at, text)| at.zip(text)) {
            cells[at] = text;
        }
    }
    write_csv(output, [titles].into_iter().chain(rows.into_iter().map(|(cells, _)| cells)))
}

/// The header under which the file reads the same with no settings.
fn titles(header: &Header, names: &Columns) -> Vec<String> {
    let would_be_taken = |cell: &str| {
        names.named().any(|column| !Columns::default().find(column, &[cell]).is_empty())
    };
    let titles = header.cells.iter().map(|(cell, column)| match column {
        Some(column) if column == "person" || names.given(column).is_some() => column.clone(),
        None if would_be_taken(cell) => format!("original {cell}"),
        _ => cell.clone(),
    });
    titles.collect()
}

/// The path from the folder of the file `from` to that of the file `to`.
fn way_between(from: &Path, to: &Path) -> Result<PathBuf> {
    let folder = |file: &Path| {
        file.with_file_name(".").canonicalize().map_err(|cause| Error::io(file, cause))
    };
    let (from, to) = (folder(from)?, folder(to)?);
    Ok(match from.iter().zip(&to).take_while(|(a, b)| a == b).count() {
        0 => to,
        shared => {
            from.iter().skip(shared).map(|_| "..".as_ref()).chain(to.iter().skip(shared)).collect()
        }
    })
}
