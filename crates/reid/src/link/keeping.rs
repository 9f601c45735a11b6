//! Linked people in a gallery: their views as items, and their legs as visits.

use reid_core::{Context, Error, ErrorKind, Result, Span};
use reid_gallery::{Filter, Item, Visit, time_at};

use super::links::{Leg, Links, Views};
pub(super) use crate::gallery::number_named;
use crate::gallery::{Batch, Gallery};
use crate::model::{Appearance, Model};

/// The gallery's counter of the last number that was given to a person.
pub(super) const LAST_NUMBER: &str = "people";

const LEGS_PER_WRITE: usize = 128;

impl Links {
    /// Adds each leg's clear crops to `gallery`, and the leg itself as a visit if it has times.
    ///
    /// The people are first numbered anew, after those whom the gallery has known. They are not
    /// compared with those; a [`Linker`](crate::Linker) does that.
    pub fn index(&mut self, gallery: &Gallery, cx: &Context) -> Result<()> {
        check_model(gallery, &self.model)?;
        self.number_from(last_number(gallery)? + 1);
        let last = self.legs.iter().map(Leg::person).max().unwrap_or(0);
        gallery.write(Batch::new().raise_counter(LAST_NUMBER, last as i64))?;
        for (number, legs) in self.legs.chunks(LEGS_PER_WRITE).enumerate() {
            let views = Vec::from_iter(legs.iter().flat_map(|leg| leg.views.iter().copied()));
            let crops;
            let appearances: Vec<Appearance<'_>> = match &self.looks {
                Views::Crops(dataset) => {
                    crops = dataset.load(&views, cx)?;
                    crops.iter().map(Into::into).collect()
                }
                Views::Embeddings(rows) => {
                    views.iter().map(|&view| rows.row(view).into()).collect()
                }
            };
            let (mut batch, mut appearances) = (Batch::new(), appearances.into_iter());
            for leg in legs {
                let name = self.name_of(leg.person);
                for (&view, appearance) in leg.views.iter().zip(&mut appearances) {
                    let (key, time) = &self.views[view];
                    // Only a file's path is sure not to come again on another day.
                    let is_file =
                        matches!(&self.looks, Views::Crops(crops) if crops.path(view).is_some());
                    let key = if is_file { key.clone() } else { format!("{name}/{key}") };
                    batch =
                        batch.add(item(&key, &name, (&leg.camera, &leg.track), *time)?, appearance);
                }
                if let Some(span) = leg.span.filter(|_| !leg.camera.is_empty()) {
                    batch = batch.add_visit(visit(&name, (&leg.camera, &leg.track), span)?);
                }
            }
            gallery.write(batch)?;
            cx.progress("indexing", number * LEGS_PER_WRITE + legs.len(), self.legs.len())?;
        }
        Ok(())
    }
}

pub(super) fn check_model(gallery: &Gallery, model: &Model) -> Result<()> {
    if gallery.model().fingerprint() != model.fingerprint() {
        return Err(Error::new(
            ErrorKind::ModelMismatch,
            "the gallery was made with another model",
        ));
    }
    Ok(())
}

/// The highest number that a person of the gallery has or had.
pub(super) fn last_number(gallery: &Gallery) -> Result<usize> {
    let counted = gallery.counter(LAST_NUMBER)?.and_then(|last| usize::try_from(last).ok());
    let items = gallery.items(&Filter::new())?;
    Ok(items
        .iter()
        .filter_map(|item| number_named(item.person()?))
        .chain(counted)
        .max()
        .unwrap_or(0))
}

pub(super) fn item(
    key: &str,
    person: &str,
    (camera, track): (&str, &str),
    time: Option<f64>,
) -> Result<Item> {
    let item = Item::new(key).with_person(person).with_track(track);
    let item = if camera.is_empty() { item } else { item.with_camera(camera) };
    Ok(time.map(time_at).transpose()?.into_iter().fold(item, Item::with_time))
}

pub(super) fn visit(person: &str, (camera, track): (&str, &str), span: Span) -> Result<Visit> {
    Ok(Visit::new(person, camera, track, span.start(), span.end()))
}
