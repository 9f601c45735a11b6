//! The settings of a two-stage search.

use std::sync::Arc;

use reid_boost::refining::{Augmentation, SecondStage};
use reid_boost::{AdaBoost, GaussianBayes};
use reid_core::{FeaturePool, Image, ImageView, Refiner, Result};
use reid_eval::Pooling;
use reid_features::{Pool, VirtualSamples};

/// The settings of a two-stage search. Cloning them is cheap.
///
/// [`prepare`](Self::prepare) runs both stages over a set of candidates,
/// [`resume`](Self::resume) takes a first ranking that was made elsewhere, and
/// [`method`](Self::method) evaluates the second stage on a benchmark.
#[derive(Debug, Clone)]
pub struct TwoStage {
    pub(super) stage: SecondStage,
    pub(super) included: Vec<String>,
}

impl TwoStage {
    /// [`Pool::new`] and [`booster`](Self::booster), with 16 positive and 150 negative examples.
    ///
    /// After a first stage on covariance matrices alone, as in `descriptive`, both stages have an
    /// equal share in the refined ranking. Any other model may be far better than the second stage,
    /// which then only settles its close calls.
    pub fn new() -> Self {
        let stage = SecondStage {
            pool: Arc::new(Pool::new()),
            refiner: Arc::new(Self::booster()),
            augmentation: Arc::new(Copies(VirtualSamples::new())),
            positives: 16,
            negatives: 150,
            is_best_of_five: true,
            first_stage_weight: None,
        };
        Self { stage, included: Vec::new() }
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
        self.stage.pool = Arc::new(pool);
        self
    }

    /// Sets what learns the model of the person searched for.
    #[must_use]
    pub fn with_refiner(mut self, refiner: impl Refiner) -> Self {
        self.stage.refiner = Arc::new(refiner);
        self
    }

    /// Sets how copies of the query's frames are made.
    #[must_use]
    pub fn with_virtual_samples(mut self, virtual_samples: VirtualSamples) -> Self {
        self.stage.augmentation = Arc::new(Copies(virtual_samples));
        self
    }

    /// Sets how many positive examples a query gives at least, up to 1000. Copies make up for
    /// the frames that its track lacks.
    #[must_use]
    pub fn with_positives(mut self, count: usize) -> Self {
        self.stage.positives = count;
        self
    }

    /// Sets how many candidates from the end of the first ranking are negative examples. They are
    /// never more than its worse half.
    #[must_use]
    pub fn with_negatives(mut self, count: usize) -> Self {
        self.stage.negatives = count;
        self
    }

    /// Sets how tracks are compared. By default the query's first frame meets five evenly spaced
    /// frames of each candidate, and the best score counts.
    #[must_use]
    pub fn with_pooling(mut self, pooling: Pooling) -> Self {
        self.stage.is_best_of_five = pooling == Pooling::BestOfFive;
        self
    }

    /// Sets the first stage's share, from 0 to 1, in the refined ranking. The costs of both stages
    /// are standardized over the candidates and then mixed.
    #[must_use]
    pub fn with_first_stage_weight(mut self, weight: f32) -> Self {
        self.stage.first_stage_weight = Some(weight);
        self
    }
}

impl Default for TwoStage {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Debug)]
struct Copies(VirtualSamples);

impl Augmentation for Copies {
    fn copies(&self, crop: ImageView<'_>, count: usize, seed: u64) -> Result<Vec<Image>> {
        Ok(self.0.generate(crop, seed)?.take(count).collect())
    }
}
