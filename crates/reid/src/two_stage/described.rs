//! What both stages keep of the candidates.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use reid_core::{CameraId, Context, Error, ErrorKind, ImageView, Matrix, Result, Samples};
use reid_eval::Pooling;

use super::sighting::evenly_spaced;
use super::{Sighting, TwoStage};
use crate::Model;

/// The frames of a candidate's track that [`Pooling::BestOfFive`] looks at.
const TRACK_FRAMES: usize = 5;

/// The first stage's model, with a code and a camera for each frame that was kept.
#[derive(Debug)]
pub(super) struct Encoded {
    pub(super) model: Model,
    pub(super) codes: Matrix,
    pub(super) cameras: Vec<Option<CameraId>>,
}

impl Encoded {
    pub(super) fn samples(&self) -> Result<Samples<'_>> {
        Samples::new(&self.codes).with_cameras(&self.cameras)
    }

    /// The mean distance from `queries` to each frame.
    pub(super) fn distances(&self, queries: &Samples<'_>, cx: &Context) -> Result<Vec<f32>> {
        let pairs = self.model.distances(queries, &self.samples()?, cx)?;
        let mean = |frame| pairs.iter().map(|row| row[frame]).sum::<f32>() / queries.len() as f32;
        Ok((0..pairs.ncols()).map(mean).collect())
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
pub(super) struct Frames<'a> {
    pub(super) crops: Vec<ImageView<'a>>,
    pub(super) cameras: Vec<Option<CameraId>>,
}

impl Described {
    pub(super) fn new<'a>(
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
