//! The people searched through, described once for any number of queries.

use std::sync::Arc;

use reid_boost::refining::CandidateSet;
use reid_core::{Context, Error, ImageView, Result, Side};

use super::{Shortlist, TwoStage};
use crate::{Appearance, Model, Query};

impl TwoStage {
    /// Describes keyed candidates for both stages, with `model` as the first. Keys must differ.
    ///
    /// The default pool takes about 22 kB for each frame that is kept, and more than 4 GiB in all
    /// are refused. For a large gallery, take [`search_with`](Self::search_with).
    pub fn prepare<'a>(
        &self,
        model: &Model,
        candidates: impl IntoIterator<Item = (impl Into<String>, impl Into<Query<'a>>)>,
        cx: &Context,
    ) -> Result<Candidates> {
        let (mut keyed, mut cameras) = (Vec::new(), Vec::new());
        for (key, candidate) in candidates {
            let candidate: Query<'_> = candidate.into();
            keyed.push((key.into(), crops_of(&candidate)?));
            cameras.push(candidate.camera_id());
        }
        let (set, kept) = CandidateSet::new(self.stage.after(model.extractor()), keyed, cx)?;
        let (cameras, crops): (Vec<_>, Vec<_>) =
            kept.into_iter().map(|(candidate, crop)| (cameras[candidate], crop)).unzip();
        let codes = model.embed_with(&crops, &cameras, Side::Gallery, cx)?;
        let set = set.with_codes(model.encoder().metric().clone(), codes, cameras);
        Ok(Candidates { model: model.clone(), set: Arc::new(set) })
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
        query: &Query<'_>,
        ranking: impl IntoIterator<Item = (impl Into<String>, impl Into<Query<'a>>, f32)>,
        cx: &Context,
    ) -> Result<Shortlist> {
        let (mut keyed, mut distances) = (Vec::new(), Vec::new());
        for (key, candidate, distance) in ranking {
            keyed.push((key.into(), crops_of(&candidate.into())?));
            distances.push(distance);
        }
        let (set, _) = CandidateSet::new(self.stage.clone(), keyed, cx)?;
        Shortlist::new(Arc::new(set), &crops_of(query)?, distances, Vec::new())
    }
}

/// Candidates that [`TwoStage::prepare`] has described. Threads can share them.
#[derive(Debug)]
pub struct Candidates {
    model: Model,
    set: Arc<CandidateSet>,
}

impl Candidates {
    /// The number of candidates.
    pub fn len(&self) -> usize {
        self.set.keys().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Runs the first stage for `query`. Of a track, only the first frame counts there, unless
    /// [pooling](TwoStage::with_pooling) takes the mean.
    pub fn search(&self, query: &Query<'_>, cx: &Context) -> Result<Shortlist> {
        let frames = crops_of(query)?;
        let encode = |crops: &[ImageView<'_>], cameras: &[_]| {
            self.model.embed_with(crops, cameras, Side::Query, cx)
        };
        let distances = self.set.distances((&frames, query.camera_id()), encode, cx)?;
        Shortlist::new(self.set.clone(), &frames, distances, Vec::new())
    }
}

pub(super) fn crops_of<'a>(query: &Query<'a>) -> Result<Vec<ImageView<'a>>> {
    let crops = query.frames.iter().map(|frame| match *frame {
        Appearance::Crop(crop) => Ok(crop),
        Appearance::Embedding(_) => Err(Error::input("refining needs crops, not embeddings")),
    });
    crops.collect()
}
