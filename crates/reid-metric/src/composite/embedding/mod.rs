//! Rows that end in a network's embedding, which has no height and so gets a metric of its own.

mod parts;
mod weighing;

use std::sync::Arc;

use parts::{Part, split};
use reid_core::{Component, Context, Error, Metric, MetricLearner, Needs, Result, TrainingSet};

use super::{Joined, Member, tuned};
use crate::Euclidean;
use crate::subspace::cohort_of;

/// A cohort of fewer people would take their looks for common ones.
const FEWEST_IN_COHORT: usize = 20;

/// Fits one learner to a descriptor and one to the embedding after it, and adds three distances:
/// those two, and that of the embedding as the network gave it. Each is divided by its mean first.
///
/// Tuning chooses their shares by cross-validation.
#[derive(Debug, Clone)]
pub(crate) struct BesideEmbedding {
    learners: [Arc<dyn MetricLearner>; 2],
    embedding_dim: usize,
    shares: Shares,
}

#[derive(Debug, Clone, Copy)]
struct Shares {
    /// Of the whole distance.
    embedding: f64,
    /// Of the embedding's.
    unlearned: f64,
}

impl Shares {
    const EVEN: Self = Self { embedding: 0.5, unlearned: 0.5 };

    fn of_members(self) -> [f64; 3] {
        let Self { embedding, unlearned } = self;
        [1.0 - embedding, embedding * (1.0 - unlearned), embedding * unlearned]
    }
}

impl BesideEmbedding {
    /// `learners` are for the descriptor and for the embedding, which is the last `embedding_dim`
    /// columns.
    pub(crate) fn new(learners: [Arc<dyn MetricLearner>; 2], embedding_dim: usize) -> Self {
        let unlearned = if learners[1].needs().labels() { Shares::EVEN.unlearned } else { 0.0 };
        Self { learners, embedding_dim, shares: Shares { unlearned, ..Shares::EVEN } }
    }

    /// Sets the embedding's share of the distance, from 0 to 1.
    #[must_use]
    pub(crate) fn with_share(self, embedding: f64) -> Self {
        Self { shares: Shares { embedding, ..self.shares }, ..self }
    }

    /// The member at `place` among [`Shares::of_members`], with a mean distance of `share`.
    fn member(
        &self,
        (place, share): (usize, f64),
        parts: &[Part; 2],
        data: &TrainingSet<'_>,
        cx: &Context,
    ) -> Result<Member> {
        let part = &parts[place.min(1)];
        let own = part.of(data)?;
        let has_cohort = || own.people().is_ok_and(|people| distinct(people) >= FEWEST_IN_COHORT);
        let metric = match self.learners.get(place) {
            Some(learner) => learner.fit(&own, cx)?,
            None if has_cohort() => cohort_of(&own)?,
            None => Euclidean::new().fit(&own, cx)?,
        };
        part.member(metric).balanced(share, data.samples(), cx)
    }
}

fn distinct(people: &[usize]) -> usize {
    std::collections::HashSet::<_>::from_iter(people).len()
}

impl Component for BesideEmbedding {}

impl MetricLearner for BesideEmbedding {
    fn needs(&self) -> Needs {
        self.learners[0].needs().with_tuning()
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        if data.samples().len() < 2 {
            return Err(Error::input("weighing a network against a descriptor takes two images"));
        }
        let parts = split(data, self.embedding_dim)?;
        let shares = self.shares.of_members().into_iter().enumerate().filter(|own| own.1 > 0.0);
        let members = shares.map(|share| self.member(share, &parts, data, cx));
        Ok(Joined::boxed(data.samples().dim(), members.collect::<Result<_>>()?))
    }

    fn tune(
        &self,
        alternatives: &[TrainingSet<'_>],
        cx: &Context,
    ) -> Result<Option<(usize, Box<dyn MetricLearner>)>> {
        let parts = alternatives.iter().map(|data| split(data, self.embedding_dim));
        let parts: Vec<_> = parts.collect::<Result<_>>()?;
        let (mut both, mut best) = (self.clone(), 0);
        // Only the descriptor differs between the alternatives.
        for (place, count) in [alternatives.len(), 1].into_iter().enumerate() {
            let own = parts.iter().zip(alternatives).take(count);
            let own: Vec<_> =
                own.map(|(parts, data)| parts[place].of(data)).collect::<Result<_>>()?;
            let (alternative, learner) = tuned(&self.learners[place], &own, cx)?;
            (both.learners[place], best) = (learner, best.max(alternative));
        }
        let Some(data) = alternatives.get(best) else { return Ok(None) };
        both.shares = weighing::best_shares(&both, data, cx)?;
        Ok(Some((best, Box::new(both))))
    }

    fn for_guesses(&self) -> Option<Box<dyn MetricLearner>> {
        let learners = self.learners.clone().map(|own| own.for_guesses().map_or(own, Arc::from));
        Some(Box::new(Self { learners, ..*self }))
    }

    fn for_sure_groups(&self) -> Option<Box<dyn MetricLearner>> {
        let learners =
            self.learners.clone().map(|own| own.for_sure_groups().map_or(own, Arc::from));
        Some(Box::new(Self { learners, ..*self }))
    }
}

/// Applies a step that needs no labels to the descriptor, and passes the embedding after it on.
#[derive(Debug)]
pub(crate) struct ExceptEmbedding {
    step: Arc<dyn MetricLearner>,
    embedding_dim: usize,
}

impl ExceptEmbedding {
    /// The embedding is the last `embedding_dim` columns.
    pub(crate) fn new(step: Arc<dyn MetricLearner>, embedding_dim: usize) -> Self {
        Self { step, embedding_dim }
    }
}

impl Component for ExceptEmbedding {}

impl MetricLearner for ExceptEmbedding {
    fn needs(&self) -> Needs {
        self.step.needs()
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let [descriptor, embedding] = split(data, self.embedding_dim)?;
        let members = vec![
            descriptor.member(self.step.fit(&descriptor.of(data)?, cx)?),
            embedding.member(Euclidean::new().fit(&embedding.of(data)?, cx)?),
        ];
        Ok(Joined::nested(data.samples().dim(), members))
    }
}
