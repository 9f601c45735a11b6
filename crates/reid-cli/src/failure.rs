//! How a command fails.

use std::io;

use reid::ErrorKind;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The command line is wrong.
    Usage(String),
    /// The work failed.
    Work(String),
    /// The results could not be printed.
    Output(io::Error),
}

impl From<reid::Error> for Failure {
    fn from(error: reid::Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidParameter => Self::Usage(error.to_string()),
            _ => Self::Work(error.to_string()),
        }
    }
}
