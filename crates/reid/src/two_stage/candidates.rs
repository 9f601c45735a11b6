//! The people searched through, described once for any number of queries.

use std::sync::Arc;

use reid_core::{Context, Result, Samples, Side};
use reid_eval::Pooling;

use super::described::{Described, Encoded};
use super::{Search, Sighting, TwoStage};
use crate::Model;

impl TwoStage {
    /// Describes keyed candidates for both stages, with `model` as the first. Keys must differ.
    ///
    /// The default pool takes about 22 kB for each frame that is kept, and more than 4 GiB in all
    /// are refused. For a large gallery, take [`search_gallery`](Self::search_gallery).
    pub fn prepare<'a>(
        &self,
        model: &Model,
        candidates: impl IntoIterator<Item = (impl Into<String>, Sighting<'a>)>,
        cx: &Context,
    ) -> Result<Candidates> {
        let (described, frames) = Described::new(&self.after(model), candidates, cx)?;
        let codes = model.embed_with(&frames.crops, &frames.cameras, Side::Gallery, cx)?;
        let encoded = Encoded { model: model.clone(), codes, cameras: frames.cameras };
        Ok(Candidates { encoded: Arc::new(encoded), described: Arc::new(described) })
    }

    /// Takes up a search whose first stage ran elsewhere, from each candidate's key, crops and
    /// distance to `query`, in any order.
    ///
    /// Of a large gallery, pass the best few hundred, which are ranked anew, and the worst 150,
    /// which serve as negative examples. Include any that will be marked.
    ///
    /// It cannot know how good that first stage is, and gives it half the say. After a trained
    /// model or a network, [raise its weight](Self::with_first_stage_weight) to 0.98.
    pub fn resume<'a>(
        &self,
        query: &Sighting<'_>,
        ranking: impl IntoIterator<Item = (impl Into<String>, Sighting<'a>, f32)>,
        cx: &Context,
    ) -> Result<Search> {
        let split = |(key, sighting, distance)| ((key, sighting), distance);
        let (candidates, distances): (Vec<_>, Vec<f32>) = ranking.into_iter().map(split).unzip();
        let (described, _) = Described::new(self, candidates, cx)?;
        Search::new(Arc::new(described), query, distances)
    }
}

/// Candidates that [`TwoStage::prepare`] has described. Threads can share them.
#[derive(Debug)]
pub struct Candidates {
    encoded: Arc<Encoded>,
    described: Arc<Described>,
}

impl Candidates {
    /// The number of candidates.
    pub fn len(&self) -> usize {
        self.described.keys.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Runs the first stage for `query`.
    pub fn search(&self, query: &Sighting<'_>, cx: &Context) -> Result<Search> {
        let crops = match self.described.stage.pooling {
            Pooling::BestOfFive => &query.frames[..1],
            _ => &query.frames,
        };
        let cameras = vec![query.camera; crops.len()];
        let codes = self.encoded.model.embed_with(crops, &cameras, Side::Query, cx)?;
        let queries = Samples::new(&codes).with_cameras(&cameras)?;
        let distances = self.described.pooled(&self.encoded.distances(&queries, cx)?);
        Ok(Search::new(self.described.clone(), query, distances)?.with_codes(self.encoded.clone()))
    }
}
