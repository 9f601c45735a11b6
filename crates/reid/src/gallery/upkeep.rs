//! Checking, copying and scrubbing a gallery.

use std::path::Path;

use reid_core::{Context, Error, ErrorKind, Result};

use super::Gallery;
use crate::Model;

impl Gallery {
    /// Reads the whole gallery, and returns the damage that it finds: in the model, in an item or
    /// its crop, or in a SQLite file's own structure. Others can search and write meanwhile.
    pub fn check(&self, cx: &Context) -> Result<Vec<Error>> {
        let mut faults = self.store.check(cx)?;
        faults.extend(self.check_fingerprint(self.model.fingerprint()).err());
        let stored = self.store.model().and_then(|bytes| match bytes.is_empty() {
            // A gallery in memory keeps no copy.
            true => Ok(()),
            false => Model::from_bytes(&bytes, &crate::registry()).map(drop),
        });
        // Components from elsewhere fail to load here, but only after the checksum has passed.
        let damage = stored.err().filter(|error| error.kind() == ErrorKind::Damaged);
        faults.extend(damage.map(|error| error.at("the stored model")));
        Ok(faults)
    }

    /// Copies a SQLite gallery, as of one moment, to a new file that only its owner can read.
    /// Others can search and write meanwhile. The copy is a gallery, and has no trace of removed
    /// items.
    pub fn backup(&self, path: impl AsRef<Path>, cx: &Context) -> Result<()> {
        self.store.backup(path.as_ref(), cx)
    }

    /// Rewrites a SQLite file and empties its log, or rewrites the tables in PostgreSQL, so that they
    /// hold no trace of removed items. The time it takes grows with the gallery. PostgreSQL's own log
    /// is beyond the reach of a client.
    pub fn scrub(&self) -> Result<()> {
        self.store.scrub(&self.cx)
    }

    /// Whether an erasure in a SQLite file was interrupted before its [scrub](Self::scrub) had ended. A scrub or
    /// any erasure finishes it.
    pub fn needs_scrub(&self) -> Result<bool> {
        self.store.needs_scrub()
    }

    /// What an administrator should know about how the store is set up.
    pub fn warnings(&self) -> &[String] {
        self.store.warnings()
    }

    /// Builds PostgreSQL's index for [`Search::with_hnsw`](crate::Search::with_hnsw), unless
    /// it exists. Writes wait meanwhile.
    pub fn build_hnsw(&self) -> Result<()> {
        self.store.build_hnsw(&self.cx)
    }
}
