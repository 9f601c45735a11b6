//! A gallery as the first stage.

use std::collections::BTreeMap;

use reid_core::{Context, Error, ErrorKind, Result};

use super::{Search, Sighting, TwoStage};
use crate::{Appearance, Filter, Gallery, Query};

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
        let query = query.into();
        let sighting = sighting_of(&query)?;
        let find = |search: crate::Search| {
            let hits = gallery.search(query.clone(), search.with_filter(filter.clone()))?;
            Ok::<_, Error>(hits.into_iter().map(|hit| (hit.key().to_owned(), hit.distance())))
        };
        let mut distances = BTreeMap::from_iter(find(crate::Search::items(top.max(SHORTLIST)))?);
        distances.extend(find(crate::Search::farthest(self.negatives))?);
        if to_mark.iter().any(|&key| !distances.contains_key(key)) {
            let all = find(crate::Search::items(gallery.count(filter)?))?;
            distances.extend(all.filter(|(key, _)| to_mark.contains(&key.as_str())));
        }
        if let Some(key) = to_mark.iter().find(|&&key| !distances.contains_key(key)) {
            let message = format!("none of the items searched has the key {key:?}");
            return Err(Error::new(ErrorKind::NotFound, message));
        }

        let mut crops = Vec::new();
        for (key, distance) in distances {
            // Another handle may have removed it since.
            let Some(record) = gallery.get(&key)? else { continue };
            let crop = record.into_crop().ok_or_else(|| {
                Error::input(format!(
                    "refining needs crops, and {key:?} was added without its crop"
                ))
            })?;
            crops.push((key, crop, distance));
        }
        let ranking =
            crops.iter().map(|(key, crop, distance)| (key, Sighting::new(crop.view()), *distance));
        self.resume(&sighting, ranking, cx)
    }
}

fn sighting_of<'a>(query: &Query<'a>) -> Result<Sighting<'a>> {
    let crops = query.frames.iter().map(|frame| match *frame {
        Appearance::Crop(crop) => Ok(crop),
        Appearance::Embedding(_) => Err(Error::input("refining needs crops, not embeddings")),
    });
    Sighting::track(crops.collect::<Result<Vec<_>>>()?)
}
