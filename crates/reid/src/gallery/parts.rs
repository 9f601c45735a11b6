//! Going through more crops than fit in memory.

use reid_core::{CameraId, Context, Image, Matrix, Result, Side};
use reid_gallery::Record;

use super::Gallery;
use crate::Model;

const CROPS_PER_PART: usize = 256;
const BYTES_PER_PART: usize = 64 << 20;

/// Crops that are in memory together, with what belongs to them.
pub(super) struct Part<T> {
    entries: Vec<T>,
    bytes: usize,
}

impl<T> Part<T> {
    pub(super) fn new() -> Self {
        Self { entries: Vec::new(), bytes: 0 }
    }

    pub(super) fn push(&mut self, entry: T, crop: impl FnOnce(&T) -> Option<&Image>) {
        self.bytes += crop(&entry).map_or(0, |crop| crop.rgb().len());
        self.entries.push(entry);
    }

    pub(super) fn is_full(&self) -> bool {
        self.entries.len() >= CROPS_PER_PART || self.bytes >= BYTES_PER_PART
    }

    pub(super) fn take(&mut self) -> Vec<T> {
        std::mem::replace(self, Self::new()).entries
    }
}

impl Gallery {
    /// Hands `visit` the records under `keys`, a part at a time. Those that are gone are left out.
    pub(super) fn for_each_part(
        &self,
        keys: &[impl AsRef<str>],
        stage: &str,
        cx: &Context,
        mut visit: impl FnMut(Vec<Record>) -> Result<()>,
    ) -> Result<()> {
        let mut part = Part::new();
        for (done, key) in (1..).zip(keys) {
            let key = key.as_ref();
            if let Some(record) = self.get(key).map_err(|e| e.at(format!("item {key:?}")))? {
                part.push(record, Record::crop);
            }
            if part.is_full() || done == keys.len() {
                visit(part.take())?;
                cx.progress(stage, done, keys.len())?;
            }
        }
        Ok(())
    }

    /// `records` with the codes that another `model` makes of their crops, if all have one.
    pub(crate) fn encoded_by(
        &self,
        model: &Model,
        records: &[&Record],
        cx: &Context,
    ) -> Result<Option<Vec<Record>>> {
        let (keys, mut encoded) =
            (Vec::from_iter(records.iter().map(|own| own.item().key())), Vec::new());
        self.for_each_part(&keys, "encoding again", cx, |part| {
            if part.iter().all(|own| own.crop().is_some()) {
                let codes = encode(model, &part, cx)?;
                encoded.extend(
                    part.iter()
                        .zip(codes.iter())
                        .map(|(own, code)| Record::new(own.item().clone(), code)),
                );
            }
            Ok(())
        })?;
        Ok(Some(encoded).filter(|encoded| encoded.len() == records.len()))
    }
}

/// The gallery codes that `model` makes of the crops of `records`, which all have one.
pub(super) fn encode(model: &Model, records: &[Record], cx: &Context) -> Result<Matrix> {
    let crops = Vec::from_iter(records.iter().filter_map(Record::crop).map(Image::view));
    let cameras = Vec::from_iter(records.iter().map(|r| r.item().camera().map(CameraId::named)));
    model.embed_with(&crops, &cameras, Side::Gallery, &cx.silent())
}
