//! Where a gallery is kept.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reid_core::{Error, ErrorKind, Result};
use reid_gallery::{CodeSpace, Store};

/// The path of a SQLite file, a `postgres://` URL, or libpq's `host=... dbname=...`. Any path or
/// string converts into one.
///
/// Printing it never shows a URL's user or password.
#[derive(Clone, PartialEq, Eq)]
pub struct Location(PathBuf);

impl Location {
    /// The path, unless this is a URL.
    pub fn path(&self) -> Option<&Path> {
        self.url().is_none().then_some(&self.0)
    }

    /// A mistyped scheme counts too: taken for a path, its password would show in messages.
    fn url(&self) -> Option<&str> {
        self.0.to_str().filter(|text| {
            text.contains("://") || text.starts_with("postgres:") || has_settings(text)
        })
    }

    #[cfg_attr(not(any(feature = "sqlite", feature = "postgres")), expect(unused_variables))]
    pub(super) fn create(&self, space: CodeSpace<'_>, model: &[u8]) -> Result<Arc<dyn Store>> {
        match self.url() {
            #[cfg(feature = "postgres")]
            Some(url) => Ok(Arc::new(reid_gallery::PostgresStore::create(url, space, model)?)),
            #[cfg(feature = "sqlite")]
            None => Ok(Arc::new(reid_gallery::SqliteStore::create(&self.0, space, model)?)),
            #[allow(unreachable_patterns)]
            _ => Err(self.not_compiled()),
        }
    }

    pub(super) fn open(&self) -> Result<Arc<dyn Store>> {
        match self.url() {
            #[cfg(feature = "postgres")]
            Some(url) => Ok(Arc::new(reid_gallery::PostgresStore::open(url)?)),
            #[cfg(feature = "sqlite")]
            None => Ok(Arc::new(reid_gallery::SqliteStore::open(&self.0)?)),
            #[allow(unreachable_patterns)]
            _ => Err(self.not_compiled()),
        }
    }

    fn not_compiled(&self) -> Error {
        let feature = if self.url().is_some() { "postgres" } else { "sqlite" };
        let message = format!("this gallery needs a build of reid with the `{feature}` feature");
        Error::new(ErrorKind::Unsupported, message).at(self)
    }
}

/// Whether a word of `text` is one of the settings that no file's name is likely to start with.
fn has_settings(text: &str) -> bool {
    let mut names = text.rsplit('=').skip(1).filter_map(|before| before.split_whitespace().last());
    names.any(|name| {
        ["host", "hostaddr", "dbname", "password", "service", "sslmode"].contains(&name)
    })
}

impl<T: AsRef<Path>> From<T> for Location {
    fn from(location: T) -> Self {
        Self(location.as_ref().to_owned())
    }
}

impl From<&Location> for Location {
    fn from(location: &Location) -> Self {
        location.clone()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.url() {
            #[cfg(feature = "postgres")]
            Some(url) => f.write_str(&reid_gallery::PostgresStore::redact(url)),
            #[cfg(not(feature = "postgres"))]
            Some(_) => f.write_str("postgres://"),
            None => self.0.display().fmt(f),
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Location({self})")
    }
}
