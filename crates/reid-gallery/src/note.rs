//! Text that a gallery keeps for the programs that use it.

use reid_core::{Error, ErrorKind, Result, Time};

const MAX_TEXT_BYTES: usize = 64 << 20;

/// A text under a number, such as an operator's correction. The store does not interpret it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub(crate) id: i64,
    pub(crate) time: Option<Time>,
    pub(crate) text: String,
}

impl Note {
    /// With a `time`, it [expires](crate::Edit::Expire) as a sighting of that time does.
    pub fn new(id: i64, time: Option<Time>, text: impl Into<String>) -> Self {
        Self { id, time, text: text.into() }
    }

    /// What tells it from other notes.
    pub fn id(&self) -> i64 {
        self.id
    }

    /// The time with which it expires.
    pub fn time(&self) -> Option<Time> {
        self.time
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.text.len() > MAX_TEXT_BYTES {
            let message = format!("a note is over the limit of {MAX_TEXT_BYTES} bytes");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        match self.text.contains('\0') {
            true => Err(Error::input("a note holds a NUL character")),
            false => Ok(()),
        }
    }
}
