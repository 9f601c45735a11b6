//! Forgetting what is old.

use std::time::{Duration, SystemTime};

use reid_core::{Error, Result, Time};
use reid_gallery::{Changes, Edit, Filter, Item, Record, Visit};

use super::numbers::number_named;
use super::{Batch, Gallery};

impl Gallery {
    /// Removes the items whose time is earlier than `time`, and the visits that ended earlier.
    /// Items without a time stay. With the first item, the stored model loses its codes of training
    /// people; a null space loses those whom the items show. [`scrub`](Self::scrub) removes all
    /// their traces too.
    pub fn expire(&self, time: impl Into<Time>) -> Result<Changes> {
        self.write(Batch::new().expire(time))
    }

    /// How long the gallery keeps sightings, if that was [set](Self::set_retention).
    pub fn retention(&self) -> Result<Option<Duration>> {
        self.store.retention()
    }

    /// Stores how long sightings are kept, counted back from the latest one, and removes and
    /// [scrubs](Self::scrub) the older ones. From then on every program that adds to the gallery
    /// does as under [`with_max_age`](Self::with_max_age), but named items without a time stay.
    pub fn set_retention(&self, retention: Option<Duration>) -> Result<Changes> {
        if retention.is_some_and(|own| own.is_zero()) {
            return Err(Error::parameter("retention", "must be longer than 0"));
        }
        let (items, visits) = (self.items(&Filter::new())?, self.visits(&Filter::new())?);
        let latest = items.iter().filter_map(Item::time).chain(visits.iter().map(Visit::end)).max();
        let expiry = latest.zip(retention).map(|(latest, age)| cutoff(latest, age));
        let batch = Batch::new().edit(Edit::SetRetention(retention));
        let changes = self.write(expiry.into_iter().fold(batch, Batch::expire))?;
        if changes.removed() + changes.removed_visits() > 0 {
            self.scrub()?;
        }
        Ok(changes)
    }

    /// The time before which a write that reaches to `latest` removes everything.
    pub(crate) fn expiry_at(&self, latest: Time) -> Result<Option<Time>> {
        Ok(self.max_age.into_iter().chain(self.retention()?).min().map(|age| cutoff(latest, age)))
    }

    /// `edits` with the present time on items that need one to expire, and the expiry at their end.
    pub(super) fn with_expiry(&self, edits: Vec<Edit>) -> Result<Vec<Edit>> {
        let adds = edits.iter().any(|edit| matches!(edit, Edit::Put(_) | Edit::Visit(_)));
        let retention = if adds { self.retention()? } else { None };
        let Some(age) = self.max_age.into_iter().chain(retention).min() else { return Ok(edits) };
        let is_enrolled =
            |item: &Item| item.person().is_some_and(|own| number_named(own).is_none());
        let needs_time = |record: &Record| {
            record.item().time().is_none()
                && (self.max_age.is_some() || !is_enrolled(record.item()))
        };
        let now = SystemTime::now().into();
        let mut edits = Vec::from_iter(edits.into_iter().map(|edit| match edit {
            Edit::Put(record) if needs_time(&record) => Edit::Put(record.with_time(now)),
            edit => edit,
        }));
        let times = edits.iter().filter_map(|edit| match edit {
            Edit::Put(record) => record.item().time(),
            Edit::Visit(visit) => Some(visit.end()),
            _ => None,
        });
        edits.extend(times.max().map(|latest| Edit::Expire(cutoff(latest, age))));
        Ok(edits)
    }
}

/// One camera whose clock runs ahead must not empty the gallery, so `latest` counts as no later than now.
fn cutoff(latest: Time, age: Duration) -> Time {
    latest.min(SystemTime::now().into()).shifted(-age.as_secs_f64())
}
