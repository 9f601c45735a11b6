//! A model joined to a store: the people seen so far, ready to be searched.

mod batch;
#[cfg(feature = "images")]
mod clips;
mod corrections;
mod erasing;
#[cfg(feature = "images")]
mod files;
mod forgetting;
mod identify;
mod location;
mod migration;
mod model;
mod numbers;
mod parts;
mod people;
mod query;
mod retention;
mod screenshot;
mod searching;
mod timed;
mod upkeep;
mod writing;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use reid_core::{Context, Error, ErrorKind, Registry, Result};
use reid_gallery::{CodeSpace, MemoryStore, Store};
use reid_gallery::{Filter, Item, Record, VideoFile, Visit};

use crate::Model;
pub use batch::Batch;
#[cfg(feature = "images")]
pub(crate) use clips::video_file;
pub(crate) use erasing::track_of;
pub use identify::Identity;
pub use location::Location;
pub use migration::Migration;
pub(crate) use numbers::{Numbers, number_named};
pub use people::Found;
pub use query::Query;
pub use screenshot::person_in;

/// The people seen so far. Clones share the items, and threads can search and write at once.
///
/// ```
/// use reid::{Gallery, Item, Model};
///
/// let gallery = Gallery::in_memory(Model::for_embeddings("my network", 2)?)?;
/// gallery.add(Item::new("lobby/1").with_person("Ann"), &[1.0, 0.0])?;
/// gallery.add(Item::new("lobby/2").with_person("Bob"), &[0.0, 1.0])?;
///
/// let hits = gallery.search(&[0.1, 0.9], 1)?;
/// assert_eq!((hits[0].key(), hits[0].person()), ("lobby/2", Some("Bob")));
/// # Ok::<(), reid::Error>(())
/// ```
///
/// The `with_*` settings belong to this handle, and are not stored with the items.
#[derive(Debug, Clone)]
pub struct Gallery {
    model: Model,
    fingerprint: String,
    /// Of the stored model, when this handle took it.
    revision: i64,
    store: Arc<dyn Store>,
    cx: Context,
    keeps_crops: bool,
    #[cfg(feature = "images")]
    crop_limit: Option<u32>,
    cap: Option<usize>,
    max_age: Option<Duration>,
    /// Whether an expiry has emptied the stored model of people, which later ones need not look at again.
    has_forgotten: Arc<AtomicBool>,
}

impl Gallery {
    /// An empty gallery that lasts until its last clone is dropped.
    pub fn in_memory(model: Model) -> Result<Self> {
        Self::start(model, |space| Ok(Arc::new(MemoryStore::new(space)?)))
    }

    /// An empty gallery in a SQLite file or at a `postgres://` URL, which also keeps the model.
    /// Fails if one is there already.
    pub fn create(location: impl Into<Location>, model: Model) -> Result<Self> {
        let bytes = model.to_bytes()?;
        Self::start(model, |space| location.into().create(space, &bytes))
    }

    /// Opens a gallery with the model that it keeps. A missing one is [`ErrorKind::NotFound`].
    pub fn open(location: impl Into<Location>) -> Result<Self> {
        Self::open_with(location, &crate::registry())
    }

    /// Opens a gallery whose model's components are in `registry`.
    pub fn open_with(location: impl Into<Location>, registry: &Registry) -> Result<Self> {
        let location = location.into();
        let store = location.open()?;
        let revision = store.revision()?;
        let model = Model::from_bytes(&store.model()?, registry).map_err(|e| e.at(&location))?;
        Ok(Self { revision, ..Self::start(model, |_| Ok(store))? })
    }

    /// Opens a gallery to use it with `model`, or creates it if it is missing. A gallery of
    /// another model's codes is [`ErrorKind::ModelMismatch`].
    ///
    /// A gallery that was calibrated for a camera makes other codes than `model` does, so it goes
    /// on with the model that it keeps.
    pub fn open_or_create(location: impl Into<Location>, model: Model) -> Result<Self> {
        let location = location.into();
        let mut gallery = Self::start(model.clone(), |space| match location.open() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                // Another process may be creating it at the same moment.
                let created = location.create(space, &model.to_bytes()?);
                created.or_else(|error| location.open().map_err(|_| error))
            }
            opened => opened,
        })?;
        gallery.check_fingerprint(model.fingerprint()).map_err(|error| error.at(&location))?;
        gallery.revision = gallery.store.revision()?;
        // Camera means that were added later change codes but not the fingerprint.
        if gallery.revision > 0 || model.has_camera_means() {
            let stored = gallery.store.model()?;
            if stored != model.to_bytes()? {
                let advice = "the gallery has a calibrated model of its own; use `open_with`";
                let stored = Model::from_bytes(&stored, &crate::registry());
                let stored = stored.map_err(|error| error.at(advice).at(&location))?;
                if gallery.revision > 0 || !stored.has_means_of(&model) {
                    gallery.model = stored;
                }
            }
        }
        Ok(gallery)
    }

    fn start(
        model: Model,
        store: impl FnOnce(CodeSpace<'_>) -> Result<Arc<dyn Store>>,
    ) -> Result<Self> {
        let fingerprint = model.fingerprint().to_string();
        let store = store(CodeSpace::new(&fingerprint, model.metric()))?;
        Ok(Self {
            model,
            fingerprint,
            revision: 0,
            store,
            cx: Context::new(),
            keeps_crops: false,
            #[cfg(feature = "images")]
            crop_limit: None,
            cap: None,
            max_age: None,
            has_forgotten: Arc::default(),
        })
    }

    /// Lets `cx` watch and cancel this handle's writes, searches, scrubs and index builds. A
    /// cancelled write changes nothing. Calls that take a context use that one instead.
    #[must_use]
    pub fn with_context(mut self, cx: Context) -> Self {
        self.cx = cx;
        self
    }

    /// Keeps the pixels of each crop that is added, which refining and reports need. By default
    /// only codes are kept.
    #[must_use]
    pub fn with_crops(mut self, keeps_crops: bool) -> Self {
        self.keeps_crops = keeps_crops;
        self
    }

    /// Keeps at most `views` items of a person, from 1 to 1,024: the latest, and the most varied
    /// of the others. A write thins only the people that it adds to.
    #[must_use]
    pub fn with_cap(mut self, views: usize) -> Self {
        self.cap = Some(views);
        self
    }

    /// Makes each write that adds items or visits remove those that are more than `age` older than
    /// the latest one added. An item added without a time gets the present one. To have all programs
    /// do so, [set the retention](Self::set_retention).
    #[must_use]
    pub fn with_max_age(mut self, age: Duration) -> Self {
        self.max_age = Some(age);
        self
    }

    /// The model that makes and compares the codes.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The number of items.
    pub fn len(&self) -> Result<usize> {
        self.count(&Filter::new())
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// The number of items that `filter` admits.
    pub fn count(&self, filter: &Filter) -> Result<usize> {
        self.store.count(filter)
    }

    /// The items that `filter` admits, in the order of their keys.
    pub fn items(&self, filter: &Filter) -> Result<Vec<Item>> {
        self.store.items(filter)
    }

    /// The [items](Self::items) with their codes, but without their crops.
    pub fn records(&self, filter: &Filter) -> Result<Vec<Record>> {
        self.store.records(filter)
    }

    /// The visits that `filter` admits, by start, camera and track. A span of time admits those
    /// that overlap it.
    pub fn visits(&self, filter: &Filter) -> Result<Vec<Visit>> {
        self.store.visits(filter)
    }

    /// The [group](Batch::set_group) of each person who is in one.
    pub fn groups(&self) -> Result<BTreeMap<String, String>> {
        self.store.groups()
    }

    /// The videos that linking took visits from, by start and camera.
    pub fn videos(&self) -> Result<Vec<VideoFile>> {
        // A row that covers no time is what is left of a video whose start was corrected.
        Ok(self.store.videos()?.into_iter().filter(|own| own.span().seconds() > 0.0).collect())
    }

    /// The highest value that [`Batch::raise_counter`] has given the counter `name`. Counters
    /// outlast erasure and expiry, so a person's number need never be given out twice.
    pub fn counter(&self, name: &str) -> Result<Option<i64>> {
        Ok(self.store.counters()?.remove(name))
    }

    /// The item under `key`, with its code and, if it was kept, its crop.
    pub fn get(&self, key: &str) -> Result<Option<Record>> {
        self.store.get(key)
    }

    /// Each name that a merge has retired, with its person's name now, in order. They are kept, for
    /// erasure, as long as that person has items or visits.
    pub fn former_names(&self) -> Result<Vec<(String, String)>> {
        self.store.former_names()
    }

    pub(crate) fn keeps_crops(&self) -> bool {
        self.keeps_crops
    }

    fn space(&self) -> CodeSpace<'_> {
        CodeSpace::new(&self.fingerprint, self.model.metric()).with_revision(self.revision)
    }

    fn check_fingerprint(&self, given: crate::Fingerprint) -> Result<()> {
        let own = self.store.fingerprint();
        if given.to_string() == own {
            return Ok(());
        }
        let message = format!(
            "the gallery holds codes of model {own}, not of model {given}; use the gallery's own \
             model, or start a new gallery"
        );
        Err(Error::new(ErrorKind::ModelMismatch, message))
    }
}
