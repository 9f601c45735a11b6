//! What to search for, and among which items.

use reid_core::{Result, Time};

use crate::item::check_name;
use crate::scan::Selection;
use crate::{Hit, Item, Visit};

/// Narrows a search or a listing. An item must meet every condition.
///
/// ```
/// use std::time::{Duration, SystemTime};
///
/// let last_hour = SystemTime::now() - Duration::from_secs(3600);
/// let filter = reid_gallery::Filter::new().without_camera("lobby").since(last_hour);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter {
    pub(crate) cameras: Vec<String>,
    pub(crate) excluded_cameras: Vec<String>,
    pub(crate) person: Option<String>,
    pub(crate) excluded_keys: Vec<String>,
    /// In microseconds, as the databases compare them.
    pub(crate) since: Option<i64>,
    pub(crate) before: Option<i64>,
}

impl Filter {
    /// Admits every item.
    pub fn new() -> Self {
        Self::default()
    }

    /// Admits only the items of `camera`, and of the cameras named in other calls.
    #[must_use]
    pub fn with_camera(mut self, camera: impl Into<String>) -> Self {
        self.cameras.push(camera.into());
        self
    }

    /// Leaves out the items of `camera`.
    #[must_use]
    pub fn without_camera(mut self, camera: impl Into<String>) -> Self {
        self.excluded_cameras.push(camera.into());
        self
    }

    /// Admits only the items of `person`.
    #[must_use]
    pub fn with_person(mut self, person: impl Into<String>) -> Self {
        self.person = Some(person.into());
        self
    }

    /// Leaves out the item under `key`.
    #[must_use]
    pub fn without_key(mut self, key: impl Into<String>) -> Self {
        self.excluded_keys.push(key.into());
        self
    }

    /// Admits only the items whose time is `time` or later.
    #[must_use]
    pub fn since(mut self, time: impl Into<Time>) -> Self {
        self.since = Some(time.into().micros());
        self
    }

    /// Admits only the items whose time is earlier than `time`.
    #[must_use]
    pub fn before(mut self, time: impl Into<Time>) -> Self {
        self.before = Some(time.into().micros());
        self
    }

    pub(crate) fn admits_all(&self) -> bool {
        *self == Self::new()
    }

    pub(crate) fn admits(&self, item: &Item) -> bool {
        let is_among = |cameras: &[String]| cameras.iter().any(|c| item.camera() == Some(c));
        self.since.is_none_or(|since| item.micros.is_some_and(|time| time >= since))
            && self.before.is_none_or(|before| item.micros.is_some_and(|time| time < before))
            && (self.cameras.is_empty() || is_among(&self.cameras))
            && !is_among(&self.excluded_cameras)
            && !self.excluded_keys.iter().any(|key| key == item.key())
            && self.person.as_deref().is_none_or(|person| item.person() == Some(person))
    }

    pub(crate) fn admits_visit(&self, visit: &Visit) -> bool {
        let is_among = |cameras: &[String]| cameras.iter().any(|camera| camera == visit.camera());
        self.since.is_none_or(|since| visit.end.micros() >= since)
            && self.before.is_none_or(|before| visit.start.micros() < before)
            && (self.cameras.is_empty() || is_among(&self.cameras))
            && !is_among(&self.excluded_cameras)
            && self.person.as_deref().is_none_or(|person| visit.person() == person)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut cameras = self.cameras.iter().chain(&self.excluded_cameras);
        cameras.try_for_each(|camera| check_name("camera", camera))?;
        self.excluded_keys.iter().try_for_each(|key| check_name("key", key))?;
        self.person.iter().try_for_each(|person| check_name("person", person))
    }
}

/// How many hits to return, and of what. A plain number stands for [`Search::items`].
///
/// Hits come nearest first, and equal distances in the order of their keys.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Search {
    pub(crate) count: usize,
    pub(crate) by_person: bool,
    pub(crate) farthest: bool,
    pub(crate) filter: Filter,
    pub(crate) hnsw_breadth: Option<usize>,
}

impl Search {
    /// The `count` nearest items.
    pub fn items(count: usize) -> Self {
        Self { count, by_person: false, farthest: false, filter: Filter::new(), hnsw_breadth: None }
    }

    /// The nearest item of each of the `count` nearest people. Among the items without a person,
    /// each track counts as a person, and so does each item without a track.
    pub fn people(count: usize) -> Self {
        Self { by_person: true, ..Self::items(count) }
    }

    /// The `count` worst matches, farthest first: the negative examples of refining.
    pub fn farthest(count: usize) -> Self {
        Self { farthest: true, ..Self::items(count) }
    }

    /// Searches only the items that `filter` admits.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.filter = filter;
        self
    }

    /// Lets PostgreSQL answer from its HNSW index, which is faster and may miss a hit. `breadth`
    /// is the number of candidates that the walk keeps, from 1 to 1,000. Without an index, and in
    /// the other stores, the search stays exact.
    #[must_use]
    pub fn with_hnsw(mut self, breadth: usize) -> Self {
        self.hnsw_breadth = Some(breadth);
        self
    }

    /// How many hits are wanted.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether it gives the worst matches.
    pub fn is_farthest(&self) -> bool {
        self.farthest
    }

    /// The same search for `count` items, whoever they show.
    #[must_use]
    pub fn widened(&self, count: usize) -> Self {
        Self { count, by_person: false, ..self.clone() }
    }

    /// Those of `candidates` that this search would return, in its order. The filter is not applied.
    pub fn select(&self, candidates: &[Hit]) -> Vec<Hit> {
        let mut selection = Selection::new(self);
        candidates.iter().for_each(|hit| selection.offer(&hit.item, hit.distance));
        selection.hits()
    }

    /// The items that are searched.
    pub fn filter(&self) -> &Filter {
        &self.filter
    }
}

impl From<usize> for Search {
    fn from(count: usize) -> Self {
        Self::items(count)
    }
}
