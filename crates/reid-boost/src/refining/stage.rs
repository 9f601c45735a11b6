//! How the second stage learns.

use std::fmt::Debug;
use std::sync::Arc;

use reid_core::{
    BlockKind, Context, Error, ErrorKind, Extractor, FeaturePool, Feedback, Image, ImageView,
    Matrix, Refiner, Result, Samples, Scorer,
};
use reid_linalg::first_to_last;

use super::costs::blend;

/// The most frames of a query's track that become positive examples.
const QUERY_FRAMES: usize = 32;

/// A frame and its mirror image, since a track often shows only one side.
const LEAST_COPIES: usize = 2;

const MOST_POSITIVES: usize = 1000;

/// The most pool features, over all frames, that are held in memory: 4 GiB.
const MOST_NUMBERS: usize = 1 << 30;

/// The first stage's share where the second is about as good, and where it may be far worse. Both
/// were chosen on PRID 2011 and on the training people of Market-1501.
const EVEN_WEIGHT: f32 = 0.5;
const TRUSTED_WEIGHT: f32 = 0.98;

/// Makes more examples of a person from one crop.
pub trait Augmentation: Debug + Send + Sync {
    /// `count` copies of `crop`, as other detections of the person might look.
    fn copies(&self, crop: ImageView<'_>, count: usize, seed: u64) -> Result<Vec<Image>>;
}

/// The parts and settings of the second stage.
#[derive(Debug, Clone)]
pub struct SecondStage {
    /// The features to choose from.
    pub pool: Arc<dyn FeaturePool>,
    /// What learns the model of the person searched for.
    pub refiner: Arc<dyn Refiner>,
    /// What makes copies of the query's frames.
    pub augmentation: Arc<dyn Augmentation>,
    /// The least number of positive examples.
    pub positives: usize,
    /// The most candidates, from the end of the first ranking, that are negative examples.
    pub negatives: usize,
    /// Whether a track's cost is the least over five of its frames, and not the mean over all.
    pub is_best_of_five: bool,
    /// The first stage's share in the refined ranking. Without one, it is a half.
    pub first_stage_weight: Option<f32>,
}

impl SecondStage {
    /// The same with the weight that suits a first stage on `descriptor`, unless one was set.
    #[must_use]
    pub fn after(&self, descriptor: Option<&dyn Extractor>) -> Self {
        let is_covariance = descriptor.is_some_and(|own| {
            own.layout().blocks().iter().all(|block| matches!(block.kind(), BlockKind::Spd(_)))
        });
        let suitable = if is_covariance { EVEN_WEIGHT } else { TRUSTED_WEIGHT };
        Self { first_stage_weight: self.first_stage_weight.or(Some(suitable)), ..self.clone() }
    }

    /// Those of a query's `frames` that become positive examples.
    pub fn query_frames<T: Copy>(frames: &[T]) -> Vec<T> {
        first_to_last(frames, QUERY_FRAMES)
    }

    /// The refined cost of each candidate, with no marks. `features` has the pool's row for each, and
    /// `distances` the first stage's.
    pub fn costs(
        &self,
        query: &[Image],
        features: &Matrix,
        distances: &[f32],
        cx: &Context,
    ) -> Result<Vec<f32>> {
        let negatives = features.view().select(&self.worst(distances));
        let (_, costs) = self.learn([&self.positives(query, cx)?, &negatives], features, cx)?;
        Ok(self.mixed(distances, &costs))
    }

    fn weight(&self) -> f32 {
        self.first_stage_weight.unwrap_or(EVEN_WEIGHT)
    }

    /// Whether the pool's features count at least as much as the first stage.
    pub(super) fn trusts_pool(&self) -> bool {
        self.weight() <= EVEN_WEIGHT
    }

    /// Fails on a bad setting, or if the features of so many frames would not fit in memory.
    pub fn validate(&self, frames: usize) -> Result<()> {
        if !(1..=MOST_POSITIVES).contains(&self.positives) {
            return Err(Error::parameter("positives", format!("must be 1 to {MOST_POSITIVES}")));
        }
        if self.negatives == 0 {
            return Err(Error::parameter("negatives", "must be at least 1"));
        }
        if !(0.0..=1.0).contains(&self.weight()) {
            return Err(Error::parameter("first-stage-weight", "must be from 0 to 1"));
        }
        let most = MOST_NUMBERS / self.pool.layout().dim().max(1);
        if frames > most {
            let message = format!(
                "{frames} crops are more than the {most} that this pool can refine at once; rank \
                 them first, and pass the best and the worst to `TwoStage::resume`"
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok(())
    }

    /// The pool's features for the query's frames and their copies.
    pub(super) fn positives(&self, frames: &[Image], cx: &Context) -> Result<Matrix> {
        let copies_of_each = self.positives.div_ceil(frames.len()).max(LEAST_COPIES);
        let mut copies = Vec::new();
        for (number, frame) in (0..).zip(frames) {
            let seed = cx.seed().wrapping_add(number);
            copies.extend(self.augmentation.copies(frame.view(), copies_of_each, seed)?);
        }
        self.pool.extract(&copies.iter().map(Image::view).collect::<Vec<_>>(), &cx.silent())
    }

    /// The candidates that are safe to take for other people, given the first stage's distances.
    pub(super) fn worst(&self, distances: &[f32]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..distances.len()).collect();
        order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        order.split_off(order.len() - self.negatives.min(order.len().div_ceil(2)))
    }

    /// Learns a model of one person, and gives it with its cost for each row of `candidates`.
    pub(super) fn learn(
        &self,
        [positives, negatives]: [&Matrix; 2],
        candidates: &Matrix,
        cx: &Context,
    ) -> Result<(Box<dyn Scorer>, Vec<f32>)> {
        let samples = |rows| Samples::new(rows).with_layout(self.pool.layout());
        let feedback = Feedback::new(samples(positives)?, samples(negatives)?)?;
        let scorer = self.refiner.refine(&feedback, cx)?;
        let costs = scorer.costs(&samples(candidates)?, cx)?;
        if costs.len() != candidates.nrows() || !costs.iter().all(|cost| cost.is_finite()) {
            return Err(Error::input("the refiner must give each candidate one finite cost"));
        }
        Ok((scorer, costs))
    }

    /// The final cost of each candidate, from those of the two stages.
    pub(super) fn mixed(&self, first: &[f32], second: &[f32]) -> Vec<f32> {
        blend(second, first, self.weight())
    }
}
