//! One method's scores, and what they rest on.

use reid_core::{Context, Result, State};

use crate::{Evaluation, Method, Protocol, Reranker, Trial};

/// Why an entry is on a [`Scoreboard`](super::Scoreboard).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum EntryKind {
    /// It was asked for.
    Method,
    /// It shows what a method adds: the same data without training, refining or re-ranking.
    Baseline,
    /// The better of two ranks for each query. That takes the right answer, so it is only a bound.
    Oracle,
}

/// One row of a [`Scoreboard`](super::Scoreboard).
#[derive(Debug, Clone)]
pub struct Entry {
    name: String,
    kind: EntryKind,
    evaluation: Evaluation,
    learned_from: LearnedFrom,
    uses_time: bool,
    travel_times: Option<State>,
}

/// What told a method who is who in training.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LearnedFrom {
    /// Nothing did.
    #[default]
    Nothing,
    /// Tracks that name nobody.
    Tracks,
    /// A person's name for every image.
    Labels,
    /// Names for some images, and tracks for the others.
    LabelsAndTracks,
}

impl Entry {
    /// The entry of a method that learned from nothing, and ranked by looks alone.
    pub fn new(name: &str, kind: EntryKind, evaluation: Evaluation) -> Self {
        let (name, learned_from) = (name.to_owned(), LearnedFrom::Nothing);
        Self { name, kind, evaluation, learned_from, uses_time: false, travel_times: None }
    }

    /// Runs `method` on each of the `trials` of `protocol`, and gives its entry. With a `reranker`,
    /// that is the re-ranked result, and the plain one follows as a baseline.
    pub fn of_method(
        name: &str,
        method: &mut dyn Method,
        (protocol, trials): (Protocol, &[Trial]),
        reranker: Option<Reranker>,
        cx: &Context,
    ) -> Result<Vec<Self>> {
        let stage = format!("evaluating {name}");
        let (mut plain, mut reranked) = (Vec::new(), Vec::new());
        for trial in trials {
            cx.progress(&stage, plain.len(), trials.len())?;
            let outcome = method.run(trial, cx).map_err(|error| error.at(name))?;
            plain.push(trial.score(&outcome, cx)?);
            if let Some(reranker) = &reranker {
                reranked.push(trial.score(&outcome.reranked(reranker, trial, cx)?, cx)?);
            }
        }
        cx.progress(&stage, trials.len(), trials.len())?;
        let plain = Self::new(name, EntryKind::Method, Evaluation::new(protocol, plain)?);
        let Some(step) = reranker else { return Ok(vec![plain]) };
        let (name, reranked) = (format!("{name} + {step}"), Evaluation::new(protocol, reranked)?);
        Ok(vec![Self::new(&name, EntryKind::Method, reranked), plain.into_baseline()])
    }

    /// The same result, listed as a baseline.
    #[must_use]
    pub fn into_baseline(self) -> Self {
        Self { kind: EntryKind::Baseline, ..self }
    }

    /// Says what the method learned from, whether it ranked by time too, and the saved form of the
    /// travel times that it found.
    #[must_use]
    pub fn with_basis(
        self,
        learned_from: LearnedFrom,
        uses_time: bool,
        travel_times: Option<State>,
    ) -> Self {
        Self { learned_from, uses_time, travel_times, ..self }
    }

    /// Whether training was told who some of its people are.
    pub fn uses_labels(&self) -> bool {
        matches!(self.learned_from, LearnedFrom::Labels | LearnedFrom::LabelsAndTracks)
    }

    /// Whether travel times joined the ranking.
    pub fn uses_time(&self) -> bool {
        self.uses_time
    }

    /// What it learned from and what it ranked by, in words.
    pub fn basis(&self) -> String {
        let learning = match self.learned_from {
            LearnedFrom::Nothing => "used no labels",
            LearnedFrom::Tracks => "learned from tracks, without labels",
            LearnedFrom::Labels => "learned from labels",
            LearnedFrom::LabelsAndTracks => "learned from tracks and some labels",
        };
        let ranking = if self.uses_time() { "looks and travel times" } else { "looks alone" };
        format!("{learning}; ranked by {ranking}")
    }

    /// The saved form of the travel times that it learned in the first trial, if it found a pattern.
    pub fn travel_times(&self) -> Option<&State> {
        self.travel_times.as_ref()
    }

    /// The pipeline's name, followed by the re-ranking's if there was one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why it is listed.
    pub fn kind(&self) -> EntryKind {
        self.kind
    }

    /// The scores.
    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    /// What a reader must know beside the name, if anything.
    pub fn remark(&self) -> Option<&'static str> {
        match self.kind {
            _ if self.evaluation.uses_other_queries() => Some("uses the other queries"),
            EntryKind::Method => None,
            EntryKind::Baseline => Some("baseline"),
            EntryKind::Oracle => Some("a bound, not a method"),
        }
    }
}
