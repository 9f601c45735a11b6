//! Reading within a limit, and writing all or nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use reid_core::{Error, Result};

use crate::limits;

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

/// Replaces the file at `path` with what `write` writes, or leaves it as it was. Models and reports
/// hold personal data, so on Unix only its owner may read the new file.
///
/// A link is followed. A device or a pipe, which cannot be replaced, is written to directly.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_file(path, true, write)
}

/// Writes a table as [`write_atomically`] does. Its first row is the header.
pub fn write_csv<const N: usize>(
    path: &Path,
    rows: impl IntoIterator<Item = [String; N]>,
) -> Result<()> {
    write_atomically(path, |file| {
        let mut table = csv::Writer::from_writer(file);
        rows.into_iter().try_for_each(|row| table.write_record(row))?;
        table.flush()
    })
}

/// Like [`write_atomically`], but with the permissions of the old file, or else of any new one.
pub(crate) fn write_plainly(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_file(path, false, write)
}

fn write_file(
    path: &Path,
    is_private: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let write_to = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    let written = match fs::metadata(path) {
        Ok(old) if !old.is_file() => File::create(path).and_then(|file| write_to(&file)),
        Ok(old) => fs::canonicalize(path).and_then(|target| {
            replace(&target, is_private, |file| {
                if !is_private {
                    file.set_permissions(old.permissions())?;
                }
                write_to(file)
            })
        }),
        Err(_) => replace(path, is_private, write_to),
    };
    written.map_err(|cause| Error::io(path, cause))
}

fn replace(
    path: &Path,
    is_private: bool,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    builder.prefix(".reid-");
    // The files that `tempfile` creates itself are readable by their owner alone.
    let temporary = match is_private {
        true => builder.tempfile_in(folder)?,
        false => builder.make_in(folder, |name| File::create_new(name))?,
    };
    write(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    Ok(())
}
