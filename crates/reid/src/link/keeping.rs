//! Linked people in a gallery: their views as items, and their legs as visits.

use std::collections::HashSet;
use std::sync::Arc;

use reid_core::{CameraId, Context, Matrix, Result, Side, Span};
use reid_gallery::{Edit, Filter, Item, Record, VideoFile, Visit, time_at};

use super::links::{Links, Views};
use super::relinking::Holdings;
pub(super) use crate::gallery::number_named;
use crate::gallery::{Batch, Gallery};
use crate::model::{Appearance, Model};

/// The gallery's counter of the last number that was given to a person.
pub(super) const LAST_NUMBER: &str = "people";

const VIEWS_ENCODED_AT_ONCE: usize = 384;

/// How often a run is recognized anew because another program added people meanwhile.
const ATTEMPTS: usize = 5;

impl Links {
    /// Adds each leg's clear crops to `gallery`, and the leg itself as a visit if it has times: all
    /// of them or none.
    ///
    /// Those whom the gallery holds get its numbers, names and groups, and the others get numbers
    /// that it has not used. Footage that it holds already is replaced, also from a start that
    /// was a little off. Other footage under the same
    /// cameras, tracks and times is refused. The gallery goes on with its own model, whichever linked.
    pub fn index(&mut self, gallery: &Gallery, cx: &Context) -> Result<()> {
        self.index_after(gallery, cx, |_| Ok(()))
    }

    /// As [`index`](Self::index), but first hands the final result to `save`. If that fails, the
    /// gallery gets nothing. It is called again if another program adds people meanwhile.
    pub fn index_after(
        &mut self,
        gallery: &Gallery,
        cx: &Context,
        mut save: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        gallery.model().check_same_source(&self.model)?;
        let codes = self.view_codes(gallery.model(), cx)?;
        let mut attempts = 0;
        loop {
            let (mut links, value) = (self.clone(), gallery.counter(LAST_NUMBER)?);
            let batch = Batch::new().edit(Edit::ExpectCounter { name: LAST_NUMBER.into(), value });
            let batch = links.enter(batch, &codes, gallery, cx)?;
            save(&links)?;
            attempts += 1;
            match gallery.write(batch) {
                Ok(changes) => {
                    *self = links;
                    let may_have_expired = changes.removed() + changes.removed_visits() > 0;
                    return if may_have_expired && gallery.retention()?.is_some() {
                        gallery.scrub()
                    } else {
                        Ok(())
                    };
                }
                Err(_)
                    if attempts < ATTEMPTS
                        && gallery.counter(LAST_NUMBER).is_ok_and(|now| now != value) => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// The gallery code of each view.
    pub(super) fn view_codes(&self, model: &Model, cx: &Context) -> Result<Matrix> {
        let mut cameras = vec![None; self.views.len()];
        for leg in self.legs.iter().filter(|leg| !leg.camera.is_empty()) {
            leg.views.iter().for_each(|&view| cameras[view] = Some(CameraId::named(&leg.camera)));
        }
        let mut codes = Matrix::zeros(0, model.code_dim());
        for views in Vec::from_iter(0..self.views.len()).chunks(VIEWS_ENCODED_AT_ONCE) {
            let crops;
            let looks: Vec<Appearance<'_>> = match &self.looks {
                Views::Crops(dataset) => {
                    crops = dataset.load(views, &cx.silent())?;
                    crops.iter().map(Into::into).collect()
                }
                Views::Embeddings(rows) => {
                    views.iter().map(|&view| rows.row(view).into()).collect()
                }
            };
            model.check_appearance(looks[0])?;
            let cameras = &cameras[views[0]..][..views.len()];
            codes.append(model.codes_of(&looks, cameras, Side::Gallery, &cx.silent())?.view())?;
            cx.progress("indexing", codes.nrows(), self.views.len())?;
        }
        Ok(codes)
    }

    /// Takes the gallery's numbers, names and groups, and adds all that is to be written to `batch`.
    fn enter(
        &mut self,
        mut batch: Batch<'static>,
        codes: &Matrix,
        gallery: &Gallery,
        cx: &Context,
    ) -> Result<Batch<'static>> {
        let holdings = Holdings::before(self, codes, gallery)?;
        let stored = self.stored_names(codes, (gallery, &holdings), cx)?;
        let (earlier, groups) = (self.earlier_visitors(gallery, &holdings)?, gallery.groups()?);
        for (person, name) in &stored {
            if let Some(given) = self.names.get(person) {
                batch = batch.merge(name, given);
            } else if number_named(name).is_none() {
                self.names.insert(*person, name.clone());
            }
            if let Some(group) = groups.get(name) {
                self.groups.entry(*person).or_insert_with(|| group.clone());
            }
        }
        let numbers = self.gallery_numbers(&stored, &holdings, last_number(gallery)?);
        self.renumber(&numbers);
        let returning = stored.iter().filter(|own| earlier.contains(own.1.as_str()));
        self.returning = returning.map(|own| numbers[own.0]).collect();

        for &at in &holdings.replaced_records {
            batch = batch.remove(holdings.records[at].item().key());
        }
        for &at in &holdings.replaced_visits {
            batch = batch.edit(Edit::RemoveVisit(holdings.visits[at].clone()));
        }
        for (number, name) in self.names.iter().filter(|own| number_named(own.1).is_none()) {
            batch = batch.edit(Edit::FormerName { name: number.to_string(), person: name.clone() });
        }
        for (&person, group) in &self.groups {
            batch = batch.set_group(self.name_of(person), Some(group));
        }
        // Only expiry removes a video's row, so the old one of a moved video is left to cover no time.
        let moved = holdings.moved_videos.iter();
        let moved = moved.map(|own| VideoFile::new(own.camera(), own.span().start().into(), ""));
        let videos = moved.chain(self.provenance.videos.iter().cloned());
        let batch = videos.map(Edit::Video).fold(batch, Batch::edit);
        let last = numbers.values().copied().max().unwrap_or(0);
        self.add_legs(batch.raise_counter(LAST_NUMBER, last as i64), codes, gallery, &holdings)
    }

    fn add_legs(
        &self,
        mut batch: Batch<'static>,
        codes: &Matrix,
        gallery: &Gallery,
        holdings: &Holdings,
    ) -> Result<Batch<'static>> {
        let crops = match &self.looks {
            Views::Crops(crops) => Some(crops),
            Views::Embeddings(_) => None,
        };
        let source = crops
            .filter(|_| gallery.keeps_crops())
            .map(|crops| Arc::new((crops.clone(), gallery.clone())));
        let mut keys =
            HashSet::<_>::from_iter(holdings.kept_items().map(|own| own.key().to_owned()));
        for leg in &self.legs {
            let (name, place) = (self.name_of(leg.person), (leg.camera(), leg.track()));
            for &view in &leg.views {
                let (key, time) = &self.views[view];
                let key = match (crops.and_then(|crops| crops.path(view)), time) {
                    (Some(_), _) => key.clone(),
                    (None, Some(time)) => format!("{}/{}/{time:.3}", leg.camera, leg.track),
                    (None, None) => format!("{}/{key}", leg.person),
                };
                // Another day may have used the same file name.
                let others = (2..).map(|copy| format!("{key} ({copy})"));
                let key =
                    [key.clone()].into_iter().chain(others).find(|own| keys.insert(own.clone()));
                let mut record = Record::new(
                    item(&key.unwrap_or_default(), &name, place, *time)?,
                    codes.row(view),
                );
                if let Some(source) = source.clone() {
                    record = record.with_crop_from(move || {
                        source.1.crop_to_keep(source.0.image(view)?.view())
                    });
                }
                batch = batch.add_record(record);
            }
            if let Some(span) = leg.span.filter(|_| !leg.camera.is_empty()) {
                batch = batch.add_visit(visit(&name, place, span)?);
            }
        }
        Ok(batch)
    }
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
