//! How the second stage learns.

use std::sync::Arc;

use reid_boost::{AdaBoost, GaussianBayes};
use reid_core::{
    BlockKind, Context, Error, ErrorKind, FeaturePool, Feedback, Image, ImageView, Matrix, Refiner,
    Result, Samples, Scorer,
};
use reid_eval::Pooling;
use reid_features::{Pool, VirtualSamples};

use crate::Model;

/// The most frames of a query's track that become positive examples.
pub(super) const QUERY_FRAMES: usize = 32;

/// A frame and its mirror image, since a track often shows only one side.
const LEAST_COPIES: usize = 2;

const MOST_POSITIVES: usize = 1000;

/// The most pool features, over all frames, that are held in memory: 4 GiB.
const MOST_NUMBERS: usize = 1 << 30;

/// The first stage's share where the second is about as good, and where it may be far worse. Both
/// were chosen on PRID 2011 and on the training people of Market-1501.
const EVEN_WEIGHT: f32 = 0.5;
const TRUSTED_WEIGHT: f32 = 0.98;

/// The settings of a two-stage search. Cloning them is cheap.
///
/// [`prepare`](Self::prepare) runs both stages over a set of candidates,
/// [`resume`](Self::resume) takes a first ranking that was made elsewhere, and
/// [`method`](Self::method) evaluates the second stage on a benchmark.
#[derive(Debug, Clone)]
pub struct TwoStage {
    pool: Arc<dyn FeaturePool>,
    refiner: Arc<dyn Refiner>,
    virtual_samples: VirtualSamples,
    positives: usize,
    pub(super) negatives: usize,
    pub(super) pooling: Pooling,
    first_stage_weight: Option<f32>,
}

impl TwoStage {
    /// [`Pool::new`] and [`booster`](Self::booster), with 16 positive and 150 negative examples.
    ///
    /// After a first stage on covariance matrices alone, as in `descriptive`, both stages have an
    /// equal share in the refined ranking. Any other model may be far better than the second stage,
    /// which then only settles its close calls.
    pub fn new() -> Self {
        Self {
            pool: Arc::new(Pool::new()),
            refiner: Arc::new(Self::booster()),
            virtual_samples: VirtualSamples::new(),
            positives: 16,
            negatives: 150,
            pooling: Pooling::BestOfFive,
            first_stage_weight: None,
        }
    }

    /// The same, but as in the thesis the second stage alone decides the refined ranking. This is
    /// what [`Preset::Boosted`](crate::Preset::Boosted) evaluates.
    pub fn thesis() -> Self {
        Self::new().with_first_stage_weight(0.0)
    }

    /// The default refiner, to adjust and pass to [`with_refiner`](Self::with_refiner).
    ///
    /// Copies of one crop vary far less than a person does between cameras, so it is set to learn
    /// slowly, to spread its trust over many features, and to keep their confidences.
    pub fn booster() -> AdaBoost {
        AdaBoost::new()
            .with_rounds(200)
            .with_shrinkage(0.1)
            .with_refitting(false)
            .with_balanced_classes(true)
            .with_soft_votes(true)
            .with_scalar_learner(GaussianBayes::new().with_smoothing(0.3))
    }

    /// Sets the features that the second stage chooses from.
    #[must_use]
    pub fn with_pool(mut self, pool: impl FeaturePool) -> Self {
        self.pool = Arc::new(pool);
        self
    }

    /// Sets what learns the model of the person searched for.
    #[must_use]
    pub fn with_refiner(mut self, refiner: impl Refiner) -> Self {
        self.refiner = Arc::new(refiner);
        self
    }

    /// Sets how copies of the query's frames are made.
    #[must_use]
    pub fn with_virtual_samples(mut self, virtual_samples: VirtualSamples) -> Self {
        self.virtual_samples = virtual_samples;
        self
    }

    /// Sets how many positive examples a query gives at least, up to 1000. Copies make up for
    /// the frames that its track lacks.
    #[must_use]
    pub fn with_positives(mut self, count: usize) -> Self {
        self.positives = count;
        self
    }

    /// Sets how many candidates from the end of the first ranking are negative examples. They are
    /// never more than its worse half.
    #[must_use]
    pub fn with_negatives(mut self, count: usize) -> Self {
        self.negatives = count;
        self
    }

    /// Sets how tracks are compared. By default the query's first frame meets five evenly spaced
    /// frames of each candidate, and the best score counts.
    #[must_use]
    pub fn with_pooling(mut self, pooling: Pooling) -> Self {
        self.pooling = pooling;
        self
    }

    /// Sets the first stage's share, from 0 to 1, in the refined ranking. The costs of both stages
    /// are standardized over the candidates and then mixed.
    #[must_use]
    pub fn with_first_stage_weight(mut self, weight: f32) -> Self {
        self.first_stage_weight = Some(weight);
        self
    }

    /// These settings, with the weight that suits `model` unless one was set.
    pub(super) fn after(&self, model: &Model) -> Self {
        let is_covariance = model.extractor().is_some_and(|extractor| {
            extractor
                .layout()
                .blocks()
                .iter()
                .all(|block| matches!(block.kind(), BlockKind::Spd(_)))
        });
        let suitable = if is_covariance { EVEN_WEIGHT } else { TRUSTED_WEIGHT };
        self.clone().with_first_stage_weight(self.first_stage_weight.unwrap_or(suitable))
    }

    fn weight(&self) -> f32 {
        self.first_stage_weight.unwrap_or(EVEN_WEIGHT)
    }

    /// Whether the pool's features count at least as much as the first stage.
    pub(super) fn trusts_pool(&self) -> bool {
        self.weight() <= EVEN_WEIGHT
    }

    /// Fails on a bad setting, or if the features of so many frames would not fit in memory.
    pub(super) fn validate(&self, frames: usize) -> Result<()> {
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

    pub(super) fn describe(&self, crops: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        self.pool.extract(crops, cx)
    }

    /// The pool's features for the query's frames and their copies.
    pub(super) fn positives(&self, frames: &[Image], cx: &Context) -> Result<Matrix> {
        let copies_of_each = self.positives.div_ceil(frames.len()).max(LEAST_COPIES);
        let mut copies = Vec::new();
        for (number, frame) in (0..).zip(frames) {
            let seed = cx.seed().wrapping_add(number);
            copies.extend(self.virtual_samples.generate(frame.view(), seed)?.take(copies_of_each));
        }
        self.describe(&copies.iter().map(Image::view).collect::<Vec<_>>(), &cx.silent())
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

impl Default for TwoStage {
    fn default() -> Self {
        Self::new()
    }
}

/// Two lists of costs on one scale, of which `other` has the given share.
pub(super) fn blend(costs: &[f32], other: &[f32], share: f32) -> Vec<f32> {
    let pairs = standardized(costs).zip(standardized(other));
    pairs.map(|(cost, other)| (1.0 - share) * cost + share * other).collect()
}

pub(super) fn standardized(costs: &[f32]) -> impl Iterator<Item = f32> {
    let (costs, count) = (costs.iter().map(|&cost| f64::from(cost)), costs.len() as f64);
    let mean = costs.clone().sum::<f64>() / count;
    let deviation = (costs.clone().map(|cost| (cost - mean).powi(2)).sum::<f64>() / count).sqrt();
    costs.map(move |cost| ((cost - mean) / deviation.max(f64::MIN_POSITIVE)) as f32)
}
