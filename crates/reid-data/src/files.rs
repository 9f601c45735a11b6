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

/// Replaces the file at `path` with what `write` writes, or leaves it as it was.
///
/// A link is followed, and an existing file keeps its permissions. A device or a pipe, which
/// cannot be replaced, is written to directly.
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
        Ok(old) => fs::canonicalize(path).and_then(|target| {
            replace(&target, |file| {
                file.set_permissions(old.permissions())?;
                write_to(file)
            })
        }),
        Err(_) => replace(path, write_to),
    };
    written.map_err(|cause| Error::io(path, cause))
}

fn replace(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // Created as any other file is: the default of `tempfile` is readable by its owner alone.
    let create = |name: &Path| File::create_new(name);
    let temporary = tempfile::Builder::new().prefix(".reid-").make_in(folder, create)?;
    write(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    Ok(())
}
