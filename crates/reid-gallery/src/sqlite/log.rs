//! Tells whether the write-ahead log beside a file is that file's own.
//!
//! SQLite replays any log that has the right name, which corrupts a backup that was restored under
//! it. So each write puts a new random stamp, and the one before it, into the table `gallery`. The
//! file's own log then holds the stamp that the file has when it is read without its log. SQL shows
//! only the log's last state, so the earlier stamps are read from its frames.
//!
//! The log's format is section 4.1 of <https://sqlite.org/fileformat.html>. SQLite keeps no lock on
//! the log, so unlike the file it can be opened here.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use reid_core::Result;
use rusqlite::Connection;

use super::connection::{self, Access};
use super::rows::{OrFail, damaged, number};

/// `gallery` is the first table, and its one row never leaves its root page.
const STAMPED_PAGE: u32 = 2;
const STAMP_PREFIX: &str = "stamp:";
const STAMP_OF_VERSION_1: &str = "stamp:version 1";

pub(super) fn path_of(gallery: &Path) -> PathBuf {
    with_suffix(gallery, "-wal")
}

pub(super) fn index_of(gallery: &Path) -> PathBuf {
    with_suffix(gallery, "-shm")
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Every write transaction must call this, once.
pub(super) fn stamp(connection: &Connection) -> Result<()> {
    let sql = "UPDATE gallery SET previous_stamp = stamp, stamp = ?1 || hex(randomblob(8))";
    connection.prepare_cached(sql).or_fail()?.execute([STAMP_PREFIX]).or_fail().map(drop)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// The log is the file's own, or there is nothing in it to replay.
    Own,
    /// It has no stamps: release 0.1 or another program wrote it.
    Unknown,
}

/// Fails if the log belongs to another file.
pub(super) fn check(gallery: &Path) -> Result<Origin> {
    let path = path_of(gallery);
    let Ok(header) = header_of(&path) else { return Ok(Origin::Own) };
    // A checkpoint that was cut short can leave the file unreadable without its log.
    let Some(own) = stamp_without_log(gallery) else { return Ok(Origin::Own) };
    let (mut has_commit, mut has_stamps) = (false, false);
    for frame in Frames::open(&path, header).into_iter().flatten() {
        let holds = |text: &str| frame.page.windows(text.len()).any(|at| at == text.as_bytes());
        if holds(&own) {
            return Ok(Origin::Own);
        }
        has_commit |= frame.is_commit;
        has_stamps |= holds(STAMP_PREFIX);
    }
    let is_in_use =
        header_of(&path).ok() != Some(header) || stamp_without_log(gallery) != Some(own);
    match (has_commit && !is_in_use, has_stamps) {
        (false, _) => Ok(Origin::Own),
        (true, false) => Ok(Origin::Unknown),
        (true, true) => {
            Err(damaged(format!("it was replaced, but not its log: {}", advice(gallery))))
        }
    }
}

pub(super) fn advice(gallery: &Path) -> String {
    let (log, index) = (path_of(gallery), index_of(gallery));
    format!(
        "if this is a restored backup, stop all programs that use it and delete {} and {}",
        log.display(),
        index.display()
    )
}

fn stamp_without_log(gallery: &Path) -> Option<String> {
    let connection = connection::open(gallery, Access::FileAlone).ok()?;
    if number(&connection, "PRAGMA user_version").ok()? == 1 {
        return Some(STAMP_OF_VERSION_1.to_owned());
    }
    connection.query_one("SELECT stamp FROM gallery", [], |row| row.get(0)).ok()
}

type LogHeader = [[u8; 4]; 8];

fn header_of(log: &Path) -> io::Result<LogHeader> {
    let mut header = LogHeader::default();
    File::open(log)?.read_exact(header.as_flattened_mut())?;
    Ok(header)
}

struct Frame {
    is_commit: bool,
    /// Empty unless it is the stamped page.
    page: Vec<u8>,
}

/// The frames that were written since the log was last reset.
struct Frames {
    file: File,
    header: LogHeader,
}

impl Frames {
    fn open(log: &Path, header: LogHeader) -> io::Result<Self> {
        let mut file = File::open(log)?;
        file.seek_relative(size_of::<LogHeader>() as i64)?;
        Ok(Self { file, header })
    }
}

impl Iterator for Frames {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        let page_size = u32::from_be_bytes(self.header[2]);
        let mut words = [[0; 4]; 6];
        self.file.read_exact(words.as_flattened_mut()).ok()?;
        let has_current_salts = words[2..4] == self.header[4..6];
        if !has_current_salts || page_size > 1 << 16 {
            return None;
        }
        let mut page = Vec::new();
        if u32::from_be_bytes(words[0]) == STAMPED_PAGE {
            page.resize(page_size as usize, 0);
            self.file.read_exact(&mut page).ok()?;
        } else {
            self.file.seek_relative(page_size.into()).ok()?;
        }
        Some(Frame { is_commit: words[1] != [0; 4], page })
    }
}
