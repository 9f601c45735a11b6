//! The trait of all stores.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use reid_core::{Context, Error, ErrorKind, Geometry, Metric, Result, Samples};

use crate::{Changes, Edit, Filter, Hit, Item, Note, Recoding, Record, Search, VideoFile, Visit};

/// Squared distances between codes with larger numbers could overflow `f32`.
const MAX_MAGNITUDE: f32 = 1e15;

/// The most that pgvector's `hnsw.ef_search` takes.
const MAX_HNSW_BREADTH: usize = 1000;

/// Keeps the codes of one model and searches them. Threads can share a store.
///
/// Every store gives the same answers. The trait is sealed, so that it can grow.
pub trait Store: Debug + Send + Sync + sealed::Sealed {
    /// The fingerprint of the model whose codes it holds.
    fn fingerprint(&self) -> &str;

    /// The bytes of that model, which the store does not interpret.
    fn model(&self) -> Result<Vec<u8>>;

    /// How often the model was [replaced](Self::replace_model) by one that changes some camera's
    /// codes. The store takes codes and queries only from a [`CodeSpace`] of this revision, so read
    /// it before the model.
    fn revision(&self) -> Result<i64>;

    /// Replaces the `old` bytes of the model and the codes of some cameras' items, all at once. If
    /// `recoding` names a camera, the [revision](Self::revision) rises by one.
    ///
    /// Returns the keys of those cameras' items that `recoding` has no code for, or whose code
    /// has changed since. If there are any, nothing was changed. Nor was it after `None`, which
    /// means that the stored model is no longer `old`.
    fn replace_model(
        &self,
        space: CodeSpace<'_>,
        old: &[u8],
        model: &[u8],
        recoding: &Recoding,
    ) -> Result<Option<Vec<String>>>;

    /// Makes all of `edits` in order, or none of them. No search sees a part of them.
    fn write(&self, space: CodeSpace<'_>, edits: &[Edit], cx: &Context) -> Result<Changes>;

    /// The hits of each query. A query is the codes of one or more frames of a person, and its
    /// distance to an item is the mean over those frames.
    fn search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
        cx: &Context,
    ) -> Result<Vec<Vec<Hit>>>;

    /// The number of items that `filter` admits.
    fn count(&self, filter: &Filter) -> Result<usize>;

    /// The items that `filter` admits, in the order of their keys.
    fn items(&self, filter: &Filter) -> Result<Vec<Item>>;

    /// The [items](Self::items) with their codes, but without their crops.
    fn records(&self, filter: &Filter) -> Result<Vec<Record>>;

    /// The visits that `filter` admits, by start, camera and track. A span of time admits those
    /// that overlap it.
    fn visits(&self, filter: &Filter) -> Result<Vec<Visit>>;

    /// Every counter that was [raised](Edit::RaiseCounter).
    fn counters(&self) -> Result<BTreeMap<String, i64>>;

    /// The group of each person who is in one.
    fn groups(&self) -> Result<BTreeMap<String, String>>;

    /// The videos that visits come from, by start and camera.
    fn videos(&self) -> Result<Vec<VideoFile>>;

    /// The notes, by id.
    fn notes(&self) -> Result<Vec<Note>>;

    /// How long sightings are to be kept. The store only remembers it: writers [expire](Edit::Expire).
    fn retention(&self) -> Result<Option<Duration>>;

    /// All that is kept under `key`.
    fn get(&self, key: &str) -> Result<Option<Record>>;

    /// Each name that a merge has retired, with its person's name now, in order. They are kept for
    /// as long as that person has items or visits.
    fn former_names(&self) -> Result<Vec<(String, String)>>;

    /// Rewrites a SQLite file and empties its log, or rewrites PostgreSQL's tables, so that they hold
    /// no trace of removed rows.
    fn scrub(&self, _cx: &Context) -> Result<()> {
        Ok(())
    }

    /// Whether a person was removed from a SQLite file, and the scrub that follows has not ended.
    fn needs_scrub(&self) -> Result<bool> {
        Ok(false)
    }

    /// Reads everything, and returns the damage that it finds.
    fn check(&self, _cx: &Context) -> Result<Vec<Error>> {
        Ok(Vec::new())
    }

    /// Copies a SQLite gallery, as of one moment, to a new file.
    fn backup(&self, _path: &Path, _cx: &Context) -> Result<()> {
        let message = "only a gallery in a file can be copied so; for PostgreSQL, use \
                       `pg_dump --schema`";
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// What the store's administrator should know about how it is set up.
    fn warnings(&self) -> &[String] {
        &[]
    }

    /// Builds the index that [`Search::with_hnsw`] uses, unless it exists. Only PostgreSQL has one.
    fn build_hnsw(&self, _cx: &Context) -> Result<()> {
        Err(Error::new(ErrorKind::Unsupported, "only a PostgreSQL gallery has an HNSW index"))
    }
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// The model that codes come from, as far as a store needs to know it.
#[derive(Debug, Clone, Copy)]
pub struct CodeSpace<'a> {
    pub(crate) fingerprint: &'a str,
    pub(crate) metric: &'a dyn Metric,
    pub(crate) revision: i64,
}

impl<'a> CodeSpace<'a> {
    /// The codes that `metric` compares. A store refuses a `fingerprint` other than its own.
    pub fn new(fingerprint: &'a str, metric: &'a dyn Metric) -> Self {
        Self { fingerprint, metric, revision: 0 }
    }

    /// Says which [revision](Store::revision) of the stored model this is. The default is 0.
    #[must_use]
    pub fn with_revision(self, revision: i64) -> Self {
        Self { revision, ..self }
    }

    /// Fails unless this is the `stored` revision.
    pub fn check_revision(self, stored: i64) -> Result<()> {
        if self.revision == stored {
            return Ok(());
        }
        let message = "the gallery's model was calibrated for a camera since this handle was \
                       opened, and makes other codes now; open the gallery again";
        Err(Error::new(ErrorKind::ModelMismatch, message))
    }

    /// Fails if a store would refuse `code`: it has another length, or a number that is not
    /// within ±10¹⁵.
    pub fn check_code(self, code: &[f32]) -> Result<()> {
        if code.len() != self.dim() {
            let (given, dim) = (code.len(), self.dim());
            return Err(Error::input(format!("the code has {given} numbers, not {dim}")));
        }
        match code.iter().find(|value| value.is_nan() || value.abs() > MAX_MAGNITUDE) {
            Some(value) => Err(Error::input(format!(
                "the code holds {value:e}; its numbers must be within ±{MAX_MAGNITUDE:e}"
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn dim(self) -> usize {
        self.metric.code_layout().dim()
    }

    pub(crate) fn is_euclidean(self) -> bool {
        self.metric.geometry() == Geometry::SquaredEuclidean
    }
}

/// What a store records about its codes when it is created.
#[derive(Debug, Clone)]
pub(crate) struct Header {
    pub(crate) fingerprint: String,
    pub(crate) dim: usize,
}

impl Header {
    pub(crate) fn of(space: CodeSpace<'_>) -> Result<Self> {
        if space.dim() == 0 {
            return Err(Error::input("the model's codes hold no numbers"));
        }
        Ok(Self { fingerprint: space.fingerprint.to_owned(), dim: space.dim() })
    }

    pub(crate) fn check(&self, space: CodeSpace<'_>) -> Result<()> {
        if (space.fingerprint, space.dim()) == (&self.fingerprint, self.dim) {
            return Ok(());
        }
        let message = format!(
            "the gallery holds codes of model {} ({} numbers), not of model {} ({} numbers); use \
             the gallery's own model, or start a new gallery",
            self.fingerprint,
            self.dim,
            space.fingerprint,
            space.dim()
        );
        Err(Error::new(ErrorKind::ModelMismatch, message))
    }

    /// Fails if the gallery that was opened has since given way to `found`.
    #[cfg(any(feature = "sqlite", feature = "postgres"))]
    pub(crate) fn check_unreplaced(&self, found: &Self) -> Result<()> {
        if (&found.fingerprint, found.dim) == (&self.fingerprint, self.dim) {
            return Ok(());
        }
        let message = "the gallery was replaced by one of another model; open it again";
        Err(Error::new(ErrorKind::ModelMismatch, message))
    }

    pub(crate) fn check_edits(&self, space: CodeSpace<'_>, edits: &[Edit]) -> Result<()> {
        self.check(space)?;
        edits.iter().try_for_each(|edit| edit.check(space))
    }

    pub(crate) fn check_search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
    ) -> Result<()> {
        self.check(space)?;
        search.filter.check()?;
        if search.hnsw_breadth.is_some_and(|breadth| !(1..=MAX_HNSW_BREADTH).contains(&breadth)) {
            let problem = format!("must be from 1 to {MAX_HNSW_BREADTH}");
            return Err(Error::parameter("breadth", problem));
        }
        for (index, query) in queries.iter().enumerate() {
            if query.is_empty() {
                return Err(Error::input(format!("query {index} has no frames")));
            }
            let checked = query.rows().iter().try_for_each(|code| space.check_code(code));
            checked.map_err(|error| error.at(format!("query {index}")))?;
        }
        Ok(())
    }
}

/// Unfinished writes roll back when they are dropped, so a panic leaves the data sound.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
