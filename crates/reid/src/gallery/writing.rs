//! Adding and removing.

use std::collections::BTreeSet;

use reid_core::{BoundingBox, CameraId, Error, Image, ImageView, Result, Rows, Side};
use reid_gallery::{Changes, Edit, Item, Record};

use super::batch::Step;
use super::{Batch, Gallery};
use crate::Fingerprint;
use crate::model::Appearance;

/// Bounds the copies that encoding makes of a large batch.
const STEPS_ENCODED_AT_ONCE: usize = 4096;

impl Gallery {
    /// Adds a crop or an embedding under a key or an [`Item`], in place of any with that key.
    pub fn add<'a>(
        &self,
        item: impl Into<Item>,
        appearance: impl Into<Appearance<'a>>,
    ) -> Result<Changes> {
        self.write(Batch::new().add(item, appearance))
    }

    /// Adds many items, such as the frames of a track: all of them or none. This is far faster
    /// than one at a time.
    pub fn add_all<'a>(
        &self,
        items: impl IntoIterator<Item = (impl Into<Item>, impl Into<Appearance<'a>>)>,
    ) -> Result<Changes> {
        let add = |batch: Batch<'a>, (item, appearance)| batch.add(item, appearance);
        self.write(items.into_iter().fold(Batch::new(), add))
    }

    /// Adds the detections of one frame in one write, and tells how each fared. A bad box or a bad
    /// key fails alone; the outer error means that nothing was added.
    pub fn add_frame(
        &self,
        frame: ImageView<'_>,
        detections: impl IntoIterator<Item = (impl Into<Item>, BoundingBox)>,
    ) -> Result<Vec<Result<()>>> {
        let mut good = Vec::new();
        let outcomes = detections.into_iter().map(|(item, region)| {
            let item: Item = item.into();
            item.check()?;
            good.push((item, frame.crop(region)?));
            Ok(())
        });
        let outcomes = outcomes.collect();
        self.add_all(good)?;
        Ok(outcomes)
    }

    /// Adds gallery codes that were made elsewhere, one row for each item. They are refused unless
    /// `made_by` is the fingerprint of this gallery's model.
    pub fn add_codes<'a>(
        &self,
        made_by: Fingerprint,
        items: impl IntoIterator<Item = impl Into<Item>>,
        codes: impl Into<Rows<'a>>,
    ) -> Result<Changes> {
        self.check_fingerprint(made_by)?;
        let (items, codes) = (Vec::from_iter(items), codes.into());
        if items.len() != codes.nrows() {
            let (items, codes) = (items.len(), codes.nrows());
            return Err(Error::input(format!("there are {codes} codes for {items} items")));
        }
        let add =
            |batch: Batch<'a>, (item, code): (_, &[f32])| batch.add_record(Record::new(item, code));
        self.write(items.into_iter().map(Into::into).zip(codes.iter()).fold(Batch::new(), add))
    }

    /// Removes the item under `key`, and tells whether there was one.
    pub fn remove(&self, key: &str) -> Result<bool> {
        Ok(self.write(Batch::new().remove(key))?.removed() > 0)
    }

    /// Erases whoever has the name `person` or had it before a merge: their items, visits and group,
    /// copies of their tracks under other numbers, and their rows in the stored model. It then
    /// [scrubs](Self::scrub), even if there was nothing, so a second call finishes an interrupted one.
    pub fn remove_person(&self, person: &str) -> Result<Changes> {
        self.write(Batch::new().remove_person(person))
    }

    /// Gives all items and visits of the person `from` to the person `into`.
    pub fn merge(&self, from: &str, into: &str) -> Result<Changes> {
        self.write(Batch::new().merge(from, into))
    }

    /// Makes all of the changes or none. No search sees a part of them.
    pub fn write(&self, batch: Batch<'_>) -> Result<Changes> {
        let mut edits = Vec::with_capacity(batch.steps.len());
        let mut steps = batch.steps.into_iter().peekable();
        while steps.peek().is_some() {
            edits.extend(self.edits_of(steps.by_ref().take(STEPS_ENCODED_AT_ONCE).collect())?);
        }
        self.commit(edits)
    }

    fn edits_of(&self, steps: Vec<Step<'_>>) -> Result<Vec<Edit>> {
        let (mut appearances, mut cameras) = (Vec::new(), Vec::new());
        for step in &steps {
            let Step::Add(item, appearance) = step else { continue };
            let checked = self.model.check_appearance(*appearance);
            checked.map_err(|error| error.at(format!("item {:?}", item.key())))?;
            appearances.push(*appearance);
            cameras.push(item.camera());
        }
        self.model.warn_of_unseen(cameras.iter().copied(), &self.cx);
        let cameras = Vec::from_iter(cameras.into_iter().map(|name| name.map(CameraId::named)));
        let codes = self.model.codes_of(&appearances, &cameras, Side::Gallery, &self.cx)?;
        let mut codes = codes.iter();
        let edits = steps.into_iter().map(|step| match step {
            Step::Edit(edit) => Ok(edit),
            Step::Add(item, appearance) => {
                let crop = match appearance {
                    Appearance::Crop(crop) => self.crop_to_keep(crop)?,
                    _ => None,
                };
                let code = codes.next().unwrap_or_default();
                Ok(Edit::Put(Record::new(item, code).with_crop(crop)))
            }
        });
        edits.collect()
    }

    pub(crate) fn crop_to_keep(&self, crop: ImageView<'_>) -> Result<Option<Image>> {
        if !self.keeps_crops {
            return Ok(None);
        }
        #[cfg(feature = "images")]
        if let Some(side) = self.crop_limit {
            return super::files::scaled_down(crop, side).map(Some);
        }
        Ok(Some(crop.to_image()))
    }

    /// Writes `edits` with the erasures, the expiry and the thinning that they call for.
    fn commit(&self, edits: Vec<Edit>) -> Result<Changes> {
        let mut edits = self.with_expiry(edits)?;
        let (mut grown, mut erased) = (BTreeSet::new(), Vec::new());
        for edit in &edits {
            match edit {
                Edit::Put(record) => {
                    grown.extend(self.cap.and(record.item().person()).map(str::to_owned));
                }
                Edit::Merge { into, .. } => drop(grown.insert(into.clone())),
                Edit::RemovePerson(person) => erased.push(person.as_str()),
                Edit::Expire(time) => self.forget_before(*time, &edits)?,
                _ => {}
            }
        }
        if !erased.is_empty() {
            let removals = self.prepare_erasure(&erased)?;
            edits.splice(..0, removals);
        }
        if let Some(views) = self.cap {
            edits.extend(grown.into_iter().map(|person| Edit::Cap { person, views }));
        }
        self.store.write(self.space(), &edits, &self.cx)
    }
}
