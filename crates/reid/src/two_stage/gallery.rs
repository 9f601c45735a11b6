//! A gallery as the first stage.

use std::collections::BTreeMap;
use std::sync::Arc;

use reid_core::{CameraId, Context, Error, ErrorKind, Matrix, Result, Rows};

use super::described::Encoded;
use super::{Search, Sighting, TwoStage};
use crate::{Filter, Gallery, Hit, Query};

/// The fewest hits that are ranked anew.
const SHORTLIST: usize = 500;

impl TwoStage {
    /// Runs the first stage on the items of `gallery` that `filter` admits. They must have been
    /// added [with their crops](Gallery::with_crops).
    ///
    /// The search holds the best 500 items, or the best `top` if that is more; the worst ones, as
    /// negative examples; and those whose keys are in `to_mark`, wherever they rank.
    pub fn search_gallery<'a>(
        &self,
        gallery: &Gallery,
        query: impl Into<Query<'a>>,
        top: usize,
        filter: &Filter,
        to_mark: &[&str],
        cx: &Context,
    ) -> Result<Search> {
        let best = crate::Search::items(top.max(SHORTLIST)).with_filter(filter.clone());
        self.resume_gallery(gallery, query.into(), best, to_mark, cx)
    }

    /// Turns a gallery's [`Search`](crate::Search) into one that can be marked and refined. It holds
    /// the hits of `search` and, as negative examples, the worst items that its filter admits.
    pub fn search_with<'a>(
        &self,
        gallery: &Gallery,
        query: impl Into<Query<'a>>,
        search: impl Into<crate::Search>,
        cx: &Context,
    ) -> Result<Search> {
        self.resume_gallery(gallery, query.into(), search.into(), &[], cx)
    }

    fn resume_gallery(
        &self,
        gallery: &Gallery,
        query: Query<'_>,
        best: crate::Search,
        to_mark: &[&str],
        cx: &Context,
    ) -> Result<Search> {
        let sighting = Sighting::try_from(query.clone())?;
        let model = gallery.model();
        let (mut hits, mut crops) = (Vec::new(), Vec::new());
        let mut codes = Matrix::zeros(0, model.code_dim());
        for (key, hit) in self.shortlist(gallery, &query, best, to_mark)? {
            // Another handle may have removed it since.
            let Some(record) = gallery.get(&key)? else { continue };
            codes.append(Rows::single(record.code()))?;
            crops.push(record.into_crop().ok_or_else(|| {
                Error::input(format!(
                    "refining needs crops, and {key:?} was added without its crop"
                ))
            })?);
            hits.push(hit);
        }
        let cameras = hits.iter().map(|hit| hit.item().camera().map(CameraId::named)).collect();
        let ranking = hits.iter().zip(&crops);
        let ranking =
            ranking.map(|(hit, crop)| (hit.key(), Sighting::new(crop.view()), hit.distance()));
        let search = self.after(model).resume(&sighting, ranking, cx)?;
        Ok(search
            .with_codes(Arc::new(Encoded { model: model.clone(), codes, cameras }))
            .with_hits(hits))
    }

    fn shortlist(
        &self,
        gallery: &Gallery,
        query: &Query<'_>,
        best: crate::Search,
        to_mark: &[&str],
    ) -> Result<BTreeMap<String, Hit>> {
        let filter = best.filter().clone();
        let find = |search: crate::Search| {
            let hits = gallery.search(query.clone(), search.with_filter(filter.clone()))?;
            Ok::<_, Error>(hits.into_iter().map(|hit| (hit.key().to_owned(), hit)))
        };
        let mut hits = BTreeMap::from_iter(find(best)?);
        hits.extend(find(crate::Search::farthest(self.negatives))?);
        if to_mark.iter().any(|&key| !hits.contains_key(key)) {
            let all = find(crate::Search::items(gallery.count(&filter)?))?;
            hits.extend(all.filter(|(key, _)| to_mark.contains(&key.as_str())));
        }
        if let Some(key) = to_mark.iter().find(|&&key| !hits.contains_key(key)) {
            let message = format!("none of the items searched has the key {key:?}");
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        Ok(hits)
    }
}
