//! Where the bytes of a kept recording lie.

use std::fmt::Display;
use std::fs::File;
use std::ops::Range;
use std::path::PathBuf;

use reid_core::{Error, ErrorKind, Result};

use crate::spool::{Spool, read_range};

#[derive(Debug)]
pub(super) enum Storage {
    /// It is opened for each read, since a site may have more recordings than a program may open.
    File(PathBuf),
    /// From this offset on.
    Spool(Spool, u64),
}

impl Storage {
    pub(super) fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => File::open(path)
                .and_then(|mut file| read_range(&mut file, range))
                .map_err(|cause| Error::io(path, cause)),
            Self::Spool(spool, offset) => spool.read(offset + range.start..offset + range.end),
        }
    }

    pub(super) fn damaged(&self, problem: impl Display) -> Error {
        let message =
            format!("the kept recording is damaged ({problem}); delete it, and track it again");
        match (self, Error::new(ErrorKind::Damaged, message)) {
            (Self::File(path), error) => error.at(path.display()),
            (Self::Spool(..), error) => error,
        }
    }
}
