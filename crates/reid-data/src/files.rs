//! Reading within a limit, and writing all or nothing, for the owner alone.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use reid_core::{Error, Result};

use crate::{formulas, limits};

/// Reads a file, or a pipe, of at most `limit` bytes.
pub(crate) fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let io_error = |cause| Error::io(path, cause);
    let check = |size| limits::check(size, "bytes", limit).map_err(|e| e.at(path.display()));
    let file = File::open(path).map_err(io_error)?;
    let size = file.metadata().map_err(io_error)?.len();
    check(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(io_error)?;
    check(bytes.len() as u64)?;
    Ok(bytes)
}

/// Replaces the file at `path` with what `write` writes, or leaves it as it was. Files about people
/// are personal data, so on Unix only its owner may read the new one.
///
/// A link is followed. A device or a pipe, which cannot be replaced, is written to directly.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let write_to = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    let written = match fs::metadata(path) {
        Ok(old) if !old.is_file() => File::create(path).and_then(|file| write_to(&file)),
        Ok(_) => fs::canonicalize(path).and_then(|target| replace(&target, write_to)),
        Err(_) => replace(path, write_to),
    };
    written.map_err(|cause| Error::io(path, cause))
}

/// Writes a table as [`write_atomically`] does. Its first row is the header.
///
/// Text that a spreadsheet would run as a formula, such as `=1+1`, gets a `'` in front. This crate's
/// readers take it off again.
pub fn write_csv(
    path: &Path,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> Result<()> {
    write_atomically(path, |file| write_csv_to(file, rows))
}

/// Writes a table as [`write_csv`] does, to any writer.
pub fn write_csv_to(
    writer: impl Write,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(writer);
    for row in rows {
        table.write_record(row.into_iter().map(formulas::escape))?;
    }
    table.flush()
}

/// Creates a folder and those above it. On Unix only their owner may enter the new ones.
pub fn create_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|cause| Error::io(path, cause))
}

fn replace(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // The files that `tempfile` creates are readable by their owner alone.
    let temporary = tempfile::Builder::new().prefix(".reid-").tempfile_in(folder)?;
    write(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    Ok(())
}
