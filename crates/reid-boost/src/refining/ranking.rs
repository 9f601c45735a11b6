//! The result of either stage.

use std::any::Any;
use std::sync::Arc;

use reid_core::Scorer;

use crate::Ensemble;

/// An operator's verdict on a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// It is the person searched for.
    Like,
    /// It is somebody else.
    Unlike,
}

/// A candidate in a [`Ranking`].
#[derive(Debug, Clone, PartialEq)]
pub struct Ranked<H> {
    pub(super) key: Arc<str>,
    pub(super) cost: f32,
    pub(super) mark: Option<Mark>,
    pub(super) hit: Option<Arc<H>>,
}

impl<H> Ranked<H> {
    /// The candidate's key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Lower is more alike. The first stage gives its model's distance. A refined cost counts
    /// standard deviations from the candidates' mean, and means nothing outside its ranking.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// The operator's mark when the ranking was made.
    pub fn mark(&self) -> Option<Mark> {
        self.mark
    }

    /// If a gallery was searched: its hit, with the item and the first stage's distance.
    pub fn hit(&self) -> Option<&H> {
        self.hit.as_deref()
    }
}

/// All candidates, the most alike first.
#[derive(Debug, Clone)]
pub struct Ranking<H> {
    results: Vec<Ranked<H>>,
    scorer: Option<Arc<dyn Scorer>>,
}

impl<H> Ranking<H> {
    pub(super) fn new(results: Vec<Ranked<H>>, scorer: Option<Arc<dyn Scorer>>) -> Self {
        Self { results, scorer }
    }

    /// The candidates in order.
    pub fn results(&self) -> &[Ranked<H>] {
        &self.results
    }

    /// The place of the candidate `key`, counting from 1.
    pub fn rank_of(&self, key: &str) -> Option<usize> {
        self.results.iter().position(|result| result.key() == key).map(|place| place + 1)
    }

    /// What boosting chose to tell the query from the worst candidates, if this ranking was
    /// refined by [`AdaBoost`](crate::AdaBoost).
    pub fn ensemble(&self) -> Option<&Ensemble> {
        (self.scorer.as_deref()? as &dyn Any).downcast_ref()
    }
}
