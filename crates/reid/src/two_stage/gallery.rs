//! A gallery as the first stage.

use std::collections::BTreeMap;
use std::sync::Arc;

use reid_boost::refining::CandidateSet;
use reid_core::{CameraId, Context, Error, ErrorKind, Matrix, Result, Rows};

use super::candidates::crops_of;
use super::{Shortlist, TwoStage};
use crate::{Gallery, Hit, Query, Search};

impl TwoStage {
    /// Makes [`search_with`](Self::search_with) hold the items under `keys` wherever they rank, so
    /// that they can be marked.
    #[must_use]
    pub fn including(mut self, keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.included.extend(keys.into_iter().map(Into::into));
        self
    }

    /// Runs `search` as the first stage. The shortlist holds its hits and, as negative examples, the
    /// worst items that its filter admits. All must have been added
    /// [with their crops](Gallery::with_crops).
    pub fn search_with<'a>(
        &self,
        gallery: &Gallery,
        query: impl Into<Query<'a>>,
        search: impl Into<Search>,
        cx: &Context,
    ) -> Result<Shortlist> {
        let (query, model) = (query.into(), gallery.model());
        let frames = crops_of(&query)?;
        let (mut hits, mut crops) = (Vec::new(), Vec::new());
        let mut codes = Matrix::zeros(0, model.code_dim());
        for (key, hit) in self.hits(gallery, &query, search.into())? {
            // Another handle may have removed it since.
            let Some(record) = gallery.get(&key)? else { continue };
            codes.append(Rows::single(record.code()))?;
            let message =
                || format!("refining needs crops, and {key:?} was added without its crop");
            crops.push(record.into_crop().ok_or_else(|| Error::input(message()))?);
            hits.push(hit);
        }
        let keyed =
            hits.iter().zip(&crops).map(|(hit, crop)| (hit.key().into(), vec![crop.view()]));
        let (set, _) = CandidateSet::new(self.stage.after(model.extractor()), keyed, cx)?;
        let cameras = hits.iter().map(|hit| hit.item().camera().map(CameraId::named)).collect();
        let set = set.with_codes(model.encoder().metric().clone(), codes, cameras);
        Shortlist::new(Arc::new(set), &frames, hits.iter().map(Hit::distance).collect(), hits)
    }

    fn hits(
        &self,
        gallery: &Gallery,
        query: &Query<'_>,
        best: Search,
    ) -> Result<BTreeMap<String, Hit>> {
        let filter = best.filter().clone();
        let find = |search: Search| {
            let hits = gallery.search(query.clone(), search.with_filter(filter.clone()))?;
            Ok::<_, Error>(hits.into_iter().map(|hit| (hit.key().to_owned(), hit)))
        };
        let mut hits = BTreeMap::from_iter(find(best)?);
        hits.extend(find(Search::farthest(self.stage.negatives))?);
        if self.included.iter().any(|key| !hits.contains_key(key)) {
            let all = find(Search::items(gallery.count(&filter)?))?;
            hits.extend(all.filter(|(key, _)| self.included.contains(key)));
        }
        if let Some(key) = self.included.iter().find(|&key| !hits.contains_key(key)) {
            let message = format!("none of the items searched has the key {key:?}");
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        Ok(hits)
    }
}
