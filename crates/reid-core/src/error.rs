//! The one error type of the workspace.

use std::error::Error as StdError;
use std::fmt::Display;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

/// A result whose error is reid's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for callers that react to some failures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data cannot be used: a wrong shape, a NaN, a bad box, missing labels.
    InvalidInput,
    /// A setting is out of range, or a name is unknown.
    InvalidParameter,
    /// The component does not offer this operation.
    Unsupported,
    /// A stated limit on size was passed.
    LimitExceeded,
    /// A file could not be read or written.
    Io,
    /// A file is truncated, altered or of another kind.
    Damaged,
    /// A file was written by a later release.
    NewerVersion,
    /// Codes come from a different model.
    ModelMismatch,
    /// No item has that key or name.
    NotFound,
    /// A database failed or could not be reached.
    Storage,
    /// A factorization failed.
    Numerical,
    /// The work was stopped through its [`CancelToken`](crate::CancelToken).
    Cancelled,
}

/// A failure, with a message that names its cause.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Cause>,
}

/// Only ever read, so a panic cannot leave it half changed.
type Cause = Arc<AssertUnwindSafe<Box<dyn StdError + Send + Sync>>>;

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), source: None }
    }

    /// An [`ErrorKind::InvalidInput`] error.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    /// An [`ErrorKind::InvalidParameter`] error that reads "parameter `name` `problem`".
    pub fn parameter(name: &str, problem: impl Display) -> Self {
        Self::new(ErrorKind::InvalidParameter, format!("parameter `{name}` {problem}"))
    }

    /// An [`ErrorKind::InvalidParameter`] error for a name that is none of `known`, with a
    /// suggestion if one of them is close.
    pub fn unknown_name<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let similarity = |candidate: &str| strsim::jaro_winkler(&name.to_lowercase(), candidate);
        let closest = known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
        let choices = known.join(", ");
        let advice = match closest {
            None => "there are none to choose from".to_owned(),
            Some(closest) if similarity(closest) > 0.8 => {
                format!("did you mean `{closest}`? The choices are {choices}")
            }
            Some(_) => format!("the choices are {choices}"),
        };
        Self::new(ErrorKind::InvalidParameter, format!("unknown {what} `{name}`; {advice}"))
    }

    /// An [`ErrorKind::Io`] error that names the file, with `cause` as its [source](StdError::source).
    pub fn io(path: &Path, cause: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        let cause = cause.into();
        Self::new(ErrorKind::Io, format!("{}: {cause}", path.display())).with_source(cause)
    }

    /// The same error, with the one that caused it as its [source](StdError::source).
    #[must_use]
    pub fn with_source(self, source: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self { source: Some(Arc::new(AssertUnwindSafe(source.into()))), ..self }
    }

    /// The same error, with `place` (a file, a row, a step) in front of its message.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
