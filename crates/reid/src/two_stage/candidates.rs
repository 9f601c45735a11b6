//! The people searched through, described once for any number of queries.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use reid_core::{CameraId, Context, Error, ErrorKind, ImageView, Matrix, Result, Samples, Side};
use reid_eval::Pooling;

use super::sighting::evenly_spaced;
use super::{Search, Sighting, TwoStage};
use crate::Model;

/// The frames of a candidate's track that [`Pooling::BestOfFive`] looks at.
const TRACK_FRAMES: usize = 5;

impl TwoStage {
    /// Describes keyed candidates for both stages, with `model` as the first. Keys must differ.
    ///
    /// The default pool takes about 22 kB for each frame that is kept, and more than 4 GiB in all
    /// are refused. Search a large gallery with its own index, and [`resume`](Self::resume).
    pub fn prepare<'a>(
        &self,
        model: &Model,
        candidates: impl IntoIterator<Item = (impl Into<String>, Sighting<'a>)>,
        cx: &Context,
    ) -> Result<Candidates> {
        let (described, frames) = Described::new(self, candidates, cx)?;
        let codes = model.embed_with(&frames.crops, &frames.cameras, Side::Gallery, cx)?;
        let (model, described) = (model.clone(), Arc::new(described));
        Ok(Candidates { model, codes, cameras: frames.cameras, described })
    }

    /// Takes up a search whose first stage ran elsewhere, from each candidate's key, crops and
    /// distance to `query`, in any order.
    ///
    /// Of a large gallery, pass the best few hundred, which are ranked anew, and the worst 150,
    /// which serve as negative examples. Include any that will be marked.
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
    model: Model,
    codes: Matrix,
    cameras: Vec<Option<CameraId>>,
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
        let codes = self.model.embed_with(crops, &cameras, Side::Query, cx)?;
        let queries = Samples::new(&codes).with_cameras(&cameras)?;
        let gallery = Samples::new(&self.codes).with_cameras(&self.cameras)?;
        let pairs = self.model.distances(&queries, &gallery, cx)?;
        let mean = |frame| pairs.iter().map(|row| row[frame]).sum::<f32>() / crops.len() as f32;
        let of_frames: Vec<f32> = (0..gallery.len()).map(mean).collect();
        Search::new(self.described.clone(), query, self.described.pooled(&of_frames))
    }
}

/// What the second stage knows of the candidates.
#[derive(Debug)]
pub(super) struct Described {
    pub(super) stage: TwoStage,
    pub(super) keys: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, usize>,
    /// Each candidate's rows of `features`.
    pub(super) rows: Vec<Range<usize>>,
    pub(super) features: Matrix,
}

/// The frames that were kept, candidate after candidate.
#[derive(Default)]
struct Frames<'a> {
    crops: Vec<ImageView<'a>>,
    cameras: Vec<Option<CameraId>>,
}

impl Described {
    fn new<'a>(
        stage: &TwoStage,
        candidates: impl IntoIterator<Item = (impl Into<String>, Sighting<'a>)>,
        cx: &Context,
    ) -> Result<(Self, Frames<'a>)> {
        let most = if stage.pooling == Pooling::BestOfFive { TRACK_FRAMES } else { usize::MAX };
        let (mut keys, mut numbers, mut rows) = (Vec::new(), HashMap::new(), Vec::new());
        let mut frames = Frames::default();
        for (key, sighting) in candidates {
            let key: Arc<str> = key.into().into();
            if numbers.insert(key.clone(), keys.len()).is_some() {
                return Err(Error::input(format!("two candidates have the key `{key}`")));
            }
            keys.push(key);
            let first = frames.crops.len();
            frames.crops.extend(evenly_spaced(&sighting.frames, most));
            frames.cameras.resize(frames.crops.len(), sighting.camera);
            rows.push(first..frames.crops.len());
        }
        stage.validate(frames.crops.len())?;
        let features = stage.describe(&frames.crops, cx)?;
        Ok((Self { stage: stage.clone(), keys, numbers, rows, features }, frames))
    }

    pub(super) fn number_of(&self, key: &str) -> Result<usize> {
        let missing =
            || Error::new(ErrorKind::NotFound, format!("no candidate has the key `{key}`"));
        self.numbers.get(key).copied().ok_or_else(missing)
    }

    /// One cost for each candidate, from one for each frame.
    pub(super) fn pooled(&self, costs: &[f32]) -> Vec<f32> {
        let pool = |costs: &[f32]| match self.stage.pooling {
            Pooling::BestOfFive => costs.iter().copied().fold(f32::INFINITY, f32::min),
            _ => costs.iter().sum::<f32>() / costs.len() as f32,
        };
        self.rows.iter().map(|rows| pool(&costs[rows.clone()])).collect()
    }
}
