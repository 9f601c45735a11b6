//! What both stages keep of the candidates.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use reid_core::{CameraId, Context, Error, ErrorKind, ImageView, Matrix, Metric, Result, Samples};
use reid_linalg::{distance_matrix, first_to_last};

use super::stage::SecondStage;

/// Candidates with the pool's features for their frames, ready for any number of queries.
#[derive(Debug)]
pub struct CandidateSet {
    pub(super) stage: SecondStage,
    pub(super) keys: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, usize>,
    /// Each candidate's rows of `features`.
    pub(super) rows: Vec<Range<usize>>,
    pub(super) features: Matrix,
    /// Unknown if the first stage ran elsewhere.
    pub(super) codes: Option<Codes>,
}

/// The first stage's metric, with a code and a camera for each row.
#[derive(Debug)]
pub(super) struct Codes {
    metric: Arc<dyn Metric>,
    codes: Matrix,
    cameras: Vec<Option<CameraId>>,
}

impl CandidateSet {
    /// Describes the frames of keyed `candidates`. Keys must differ, and each needs a frame. It also
    /// gives the frames that were kept, each with the number of its candidate.
    pub fn new<'a>(
        stage: SecondStage,
        candidates: impl IntoIterator<Item = (String, Vec<ImageView<'a>>)>,
        cx: &Context,
    ) -> Result<(Self, Vec<(usize, ImageView<'a>)>)> {
        let most = if stage.is_best_of_five { 5 } else { usize::MAX };
        let (mut keys, mut numbers, mut rows) = (Vec::new(), HashMap::new(), Vec::new());
        let mut kept = Vec::new();
        for (number, (key, frames)) in candidates.into_iter().enumerate() {
            let key = Arc::<str>::from(key);
            if numbers.insert(key.clone(), number).is_some() {
                return Err(Error::input(format!("two candidates have the key `{key}`")));
            }
            if frames.is_empty() {
                return Err(Error::input(format!("the candidate `{key}` has no frame")));
            }
            let first = kept.len();
            kept.extend(first_to_last(&frames, most).into_iter().map(|frame| (number, frame)));
            rows.push(first..kept.len());
            keys.push(key);
        }
        stage.validate(kept.len())?;
        let features = stage.pool.extract(&Vec::from_iter(kept.iter().map(|own| own.1)), cx)?;
        Ok((Self { stage, keys, numbers, rows, features, codes: None }, kept))
    }

    /// Adds the first stage's code and camera for each frame that was kept, so that the distances
    /// from a liked result can count.
    #[must_use]
    pub fn with_codes(
        self,
        metric: Arc<dyn Metric>,
        codes: Matrix,
        cameras: Vec<Option<CameraId>>,
    ) -> Self {
        Self { codes: Some(Codes { metric, codes, cameras }), ..self }
    }

    /// The candidates' keys, in order.
    pub fn keys(&self) -> &[Arc<str>] {
        &self.keys
    }

    /// The first stage's distance to each candidate. `encode` gives the codes of as many of the
    /// query's first frames as count. Fails without [codes](Self::with_codes).
    pub fn distances(
        &self,
        (frames, camera): (&[ImageView<'_>], Option<CameraId>),
        encode: impl FnOnce(&[ImageView<'_>], &[Option<CameraId>]) -> Result<Matrix>,
        cx: &Context,
    ) -> Result<Vec<f32>> {
        let codes =
            self.codes.as_ref().ok_or_else(|| Error::input("the candidates have no codes"))?;
        let count = if self.stage.is_best_of_five { frames.len().min(1) } else { frames.len() };
        let cameras = vec![camera; count];
        let queries = encode(&frames[..count], &cameras)?;
        Ok(self.pooled(&codes.distances(&Samples::new(&queries).with_cameras(&cameras)?, cx)?))
    }

    pub(super) fn number_of(&self, key: &str) -> Result<usize> {
        let missing =
            || Error::new(ErrorKind::NotFound, format!("no candidate has the key `{key}`"));
        self.numbers.get(key).copied().ok_or_else(missing)
    }

    /// One cost for each candidate, from one for each frame.
    pub(super) fn pooled(&self, costs: &[f32]) -> Vec<f32> {
        let pool = |costs: &[f32]| match self.stage.is_best_of_five {
            true => costs.iter().copied().fold(f32::INFINITY, f32::min),
            false => costs.iter().sum::<f32>() / costs.len() as f32,
        };
        self.rows.iter().map(|rows| pool(&costs[rows.clone()])).collect()
    }
}

impl Codes {
    pub(super) fn samples(&self) -> Result<Samples<'_>> {
        Samples::new(&self.codes)
            .with_layout(self.metric.code_layout())?
            .with_cameras(&self.cameras)
    }

    /// The mean distance from `queries` to each row.
    pub(super) fn distances(&self, queries: &Samples<'_>, cx: &Context) -> Result<Vec<f32>> {
        let pairs = distance_matrix(&*self.metric, queries, &self.samples()?, cx)?;
        let mean = |frame| pairs.iter().map(|row| row[frame]).sum::<f32>() / queries.len() as f32;
        Ok((0..pairs.ncols()).map(mean).collect())
    }
}
