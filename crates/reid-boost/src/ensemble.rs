//! The strong classifier: a weighted sum of weak ones (Hirzer 2014, equation 3.10).

use std::sync::Arc;

use rayon::prelude::*;
use reid_core::{Component, Context, Error, ErrorKind, Layout, Result, Rows, Samples, Scorer};

use crate::Hypothesis;
use crate::weak::{gather, vote};

/// Rows scored together, few enough that they stay in cache from one round to the next.
const ROW_BLOCK: usize = 64;

/// What one round of boosting chose.
#[derive(Debug, Clone)]
pub struct Round {
    pub(crate) feature: usize,
    pub(crate) weight: f64,
    pub(crate) error: f64,
    pub(crate) error_bound: f64,
    pub(crate) hypothesis: Arc<dyn Hypothesis>,
}

impl Round {
    /// The chosen block of the layout.
    pub fn feature(&self) -> usize {
        self.feature
    }

    /// Its say in the ensemble, α.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The weight of the examples that it got wrong, ε.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// The product of the normalizers Z so far. Up to this round, the weighted vote gets at most
    /// this share of the training examples wrong, counted by their first weights.
    pub fn error_bound(&self) -> f64 {
        self.error_bound
    }
}

/// The features that [`AdaBoost`](crate::AdaBoost) chose, as a classifier: `H(x) = Σ αₜ hₜ(x)`.
#[derive(Debug, Clone)]
pub struct Ensemble {
    pub(crate) layout: Layout,
    pub(crate) rounds: Vec<Round>,
    pub(crate) soft_votes: bool,
}

impl Ensemble {
    /// The rounds in order. There are none if no feature did better than chance.
    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    /// The chosen blocks, sorted, each once.
    pub fn features(&self) -> Vec<usize> {
        let mut features: Vec<usize> = self.rounds.iter().map(Round::feature).collect();
        features.sort_unstable();
        features.dedup();
        features
    }

    /// The same classifier for rows that hold only [`features`](Self::features), such as those
    /// from [`FeaturePool::select`](reid_core::FeaturePool::select).
    #[must_use]
    pub fn compacted(&self) -> Self {
        let features = self.features();
        let layout = Layout::new(features.iter().map(|&block| self.layout.blocks()[block].clone()));
        let renumber = |round: &Round| Round {
            feature: features.partition_point(|&block| block < round.feature),
            ..round.clone()
        };
        Self { layout, rounds: self.rounds.iter().map(renumber).collect(), ..*self }
    }

    /// `H(x) / Σ αₜ` for each row: from -1 to 1, and above 0 for the positive class.
    pub fn confidences(&self, samples: &Samples<'_>, cx: &Context) -> Result<Vec<f32>> {
        samples.check_dim(self.layout.dim())?;
        samples.rows().check_finite()?;
        let mut confidences = vec![0.0; samples.len()];
        confidences.par_chunks_mut(ROW_BLOCK).enumerate().try_for_each(|(block, sums)| {
            cx.check_cancelled()?;
            let first = block * ROW_BLOCK;
            self.add_votes(samples.rows().slice(first..first + sums.len()), sums)
        })?;
        match confidences.iter().position(|confidence| !confidence.is_finite()) {
            None => Ok(confidences),
            Some(row) => {
                let message = format!("row {row} has no finite score; scale the features down");
                Err(Error::new(ErrorKind::Numerical, message))
            }
        }
    }

    fn add_votes(&self, rows: Rows<'_>, sums: &mut [f32]) -> Result<()> {
        let total: f64 = self.rounds.iter().map(Round::weight).sum();
        let (mut values, mut confidences) = (Vec::new(), vec![0.0; sums.len()]);
        for round in &self.rounds {
            let columns = self.layout.range(round.feature);
            values.clear();
            gather(rows, columns.clone(), &mut values);
            round.hypothesis.confidences(Rows::new(&values, columns.len())?, &mut confidences);
            let share = (round.weight / total) as f32;
            for (sum, &confidence) in sums.iter_mut().zip(&confidences) {
                *sum += share * if self.soft_votes { confidence } else { vote(confidence) };
            }
        }
        Ok(())
    }
}

impl Component for Ensemble {}

impl Scorer for Ensemble {
    /// The negated [`confidences`](Self::confidences).
    fn costs(&self, candidates: &Samples<'_>, cx: &Context) -> Result<Vec<f32>> {
        Ok(self.confidences(candidates, cx)?.into_iter().map(|confidence| -confidence).collect())
    }
}
