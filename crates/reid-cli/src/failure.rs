//! How a command fails.

use std::io;

use reid::ErrorKind;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// The command line is wrong.
    #[error("{0}")]
    Usage(String),
    /// The work failed.
    #[error("{0}")]
    Work(String),
    /// The results could not be printed.
    #[error("cannot print the results: {0}")]
    Output(#[source] io::Error),
}

impl From<reid::Error> for Failure {
    fn from(error: reid::Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidParameter => Self::Usage(error.to_string()),
            _ => Self::Work(error.to_string()),
        }
    }
}
