//! How a command fails, and the exit status that follows.

use std::io;
use std::process::ExitCode;

use reid::ErrorKind;

use crate::console::{Console, printable};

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

impl Failure {
    pub(crate) fn report(self, console: &Console) -> ExitCode {
        let (message, status) = match self {
            // Whoever closed the pipe has read all they want.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (format!("cannot print the results: {error}"), 1),
            Self::Work(message) => (message, 1),
            Self::Usage(message) => (message, 2),
        };
        console.note(format_args!("error: {}", printable(&message)));
        ExitCode::from(status)
    }
}

impl From<reid::Error> for Failure {
    fn from(error: reid::Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidParameter => Self::Usage(error.to_string()),
            _ => Self::Work(error.to_string()),
        }
    }
}
