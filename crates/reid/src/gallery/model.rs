//! Changing the model that a gallery keeps.

use reid_core::{Context, Error, ErrorKind, Labels, Result, Rows};
use reid_data::Dataset;
use reid_gallery::{Filter, Recoding};

use super::Gallery;
use super::forgetting::without_the_erased;
use crate::Model;

/// How often to catch up with the items that others add and the people they erase, before giving up.
const ROUNDS: usize = 20;

impl Gallery {
    /// Gives the gallery its model [adapted](Model::adapted) to `tracks`, and encodes the items of
    /// cameras that gained a mean again. It tells how many those were. If one of them has no crop,
    /// it fails and changes nothing.
    pub fn adapt(&mut self, tracks: &Dataset, cx: &Context) -> Result<usize> {
        self.adopt(self.model.clone().adapted(tracks, cx)?, tracks.labels(), cx)
    }

    /// As [`adapt`](Self::adapt), for a model of embeddings: one row for each label. Embeddings are
    /// not kept, so it fails if the gallery already holds items of a new camera.
    pub fn adapt_to_embeddings<'a>(
        &mut self,
        embeddings: impl Into<Rows<'a>>,
        labels: &'a Labels,
        cx: &Context,
    ) -> Result<usize> {
        self.adopt(self.model.clone().adapted_to_embeddings(embeddings, labels, cx)?, labels, cx)
    }

    fn adopt(&mut self, adapted: Model, labels: &Labels, cx: &Context) -> Result<usize> {
        let mut cameras = labels.camera_names();
        cameras.retain(|camera| self.model.lacks_camera(camera));
        self.replace_model(adapted, &cameras, cx)
    }

    /// Swaps the model for one that makes the same codes, such as a newly calibrated one, and
    /// stores it. Other handles keep theirs until they are opened again.
    pub fn set_model(&mut self, model: Model) -> Result<()> {
        self.check_fingerprint(model.fingerprint())?;
        if !model.has_means_of(&self.model) {
            let message =
                "the model has other camera means than the gallery's; use `Gallery::adapt`";
            return Err(Error::new(ErrorKind::ModelMismatch, message));
        }
        self.replace_model(model, &[], &self.cx.clone()).map(drop)
    }

    /// Swaps the model for one of the same fingerprint that encodes `cameras` differently, and in
    /// the same write encodes their items again. Returns the number of those items. If one has no
    /// crop, nothing changes.
    ///
    /// Unless `cameras` is empty, other handles can then neither add nor search until they are
    /// opened again.
    pub(crate) fn replace_model(
        &mut self,
        model: Model,
        cameras: &[&str],
        cx: &Context,
    ) -> Result<usize> {
        self.check_fingerprint(model.fingerprint())?;
        let bytes = match model.to_bytes() {
            // Only a gallery in memory can have a model that cannot be saved.
            Err(error) if error.kind() == ErrorKind::Unsupported => Vec::new(),
            bytes => bytes?,
        };
        let mut keys = Vec::new();
        if !cameras.is_empty() {
            let filter = cameras.iter().copied().fold(Filter::new(), Filter::with_camera);
            keys.extend(self.items(&filter)?.iter().map(|item| item.key().to_owned()));
        }
        let mut recoding = Recoding::of(cameras.iter().copied());
        for _ in 0..ROUNDS {
            self.recode(&keys, &model, &mut recoding, cx)?;
            let old = self.store.model()?;
            let new = without_the_erased(&bytes, &old)?;
            let missed = self.store.replace_model(self.space(), &old, &new, &recoding)?;
            if missed.as_ref().is_some_and(Vec::is_empty) {
                self.model = model;
                self.revision += i64::from(!cameras.is_empty());
                return Ok(recoding.count());
            }
            keys = missed.unwrap_or_default();
        }
        let message = "another program keeps changing the gallery; pause it, and try again";
        Err(Error::new(ErrorKind::Storage, message))
    }

    fn recode(
        &self,
        keys: &[String],
        model: &Model,
        recoding: &mut Recoding,
        cx: &Context,
    ) -> Result<()> {
        self.for_each_part(keys, "encoding again", cx, |records| {
            if let Some(item) = records.iter().find(|r| r.crop().is_none()).map(|r| r.item()) {
                return Err(Error::input(format!(
                    "item {:?} of camera {:?} has no crop, so it cannot be encoded again; remove \
                     that camera's items, and add them again afterwards",
                    item.key(),
                    item.camera().unwrap_or_default()
                )));
            }
            let codes = super::parts::encode(model, &records, cx)?;
            records.iter().zip(codes.iter()).for_each(|(old, code)| recoding.insert(old, code));
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use reid_core::Image;
    use reid_features::Dense;
    use reid_gallery::{Item, Record};
    use reid_metric::Euclidean;

    use super::*;
    use crate::{Batch, Pipeline};

    #[test]
    fn only_the_named_cameras_are_encoded_again_and_only_from_crops() {
        let model = Pipeline::new(Dense::color(), Euclidean::new()).untrained().unwrap();
        let crop = Image::new(vec![90; 16 * 32 * 3], 16, 32).unwrap();
        let (fresh, stale) = (model.embed(&[crop.view()]).unwrap(), vec![0.0; model.code_dim()]);
        let mut gallery = Gallery::in_memory(model.clone()).unwrap();
        for (camera, crop) in [("door", Some(crop.clone())), ("gate", Some(crop)), ("hall", None)] {
            let record = Record::new(Item::new(camera).with_camera(camera), stale.clone());
            gallery.write(Batch::new().add_record(record.with_crop(crop))).unwrap();
        }
        let (other, cx) = (gallery.clone(), Context::new());
        let code = |key| other.get(key).unwrap().unwrap().code().to_vec();

        let refusal = gallery.replace_model(model.clone(), &["door", "hall"], &cx).unwrap_err();
        assert!(refusal.to_string().contains("\"hall\" has no crop"), "{refusal}");
        assert_eq!(code("door"), stale);
        assert_eq!(gallery.replace_model(model, &["door"], &cx).unwrap(), 1);
        assert_eq!([code("door"), code("gate")], [fresh.row(0), &stale]);
        assert_eq!(gallery.search_key("gate", 1).unwrap()[0].key(), "door");
        assert_eq!(other.search_key("gate", 1).unwrap_err().kind(), ErrorKind::ModelMismatch);
    }
}
