//! From labels to trials.

mod deal;
mod split;

use reid_core::{Context, Error, Event, Labels, PersonSplit, Result};
use reid_linalg::Rng;

use self::deal::Dealer;
use crate::{Evaluation, Method, Pooling, Protocol, Reranker, Trial};

const MAX_TRIALS: usize = 1000;

/// A protocol with its number of trials and, if the caller has them, its splits.
///
/// Every random choice comes from the [`Context`]'s seed, so methods evaluated with one seed meet
/// the same trials.
///
/// ```
/// use reid_core::{Context, Label, Labels};
/// use reid_eval::{Plan, Protocol};
///
/// let labels: Labels = (0..30).map(|image| Label::new(format!("person {}", image / 3))).collect();
/// let trials = Plan::new(Protocol::RandomQuery).with_trials(2).trials(&labels, &Context::new())?;
/// let (train, queries, gallery) = (trials[0].train(), trials[0].queries(), trials[0].gallery());
/// assert_eq!((train.len(), queries.len(), gallery.len()), (15, 5, 10));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Plan {
    protocol: Protocol,
    trials: Option<usize>,
    splits: Option<Vec<PersonSplit>>,
    pooling: Option<Pooling>,
    absent_share: f64,
    reranker: Option<Reranker>,
}

impl Plan {
    /// The protocol with its usual number of trials and random splits.
    pub fn new(protocol: Protocol) -> Self {
        Self {
            protocol,
            trials: None,
            splits: None,
            pooling: protocol.pooling(),
            absent_share: 0.0,
            reranker: None,
        }
    }

    /// Sets the number of trials, from 1 to 1000. A fixed split is always one trial.
    #[must_use]
    pub fn with_trials(mut self, trials: usize) -> Self {
        self.trials = Some(trials);
        self
    }

    /// Takes the people of each trial from `splits`. All are used unless fewer trials are set.
    #[must_use]
    pub fn with_splits(mut self, splits: Vec<PersonSplit>) -> Self {
        self.splits = Some(splits);
        self
    }

    /// Ranks tracks in place of single images. Images of one person and camera that name no track
    /// count as one track.
    #[must_use]
    pub fn with_pooling(mut self, pooling: Pooling) -> Self {
        self.pooling = Some(pooling);
        self
    }

    /// Takes this share of the queried people, from 0 to under 1, out of each gallery. Their
    /// queries count as skipped in the ranking measures, and give the false-match rate of an
    /// [`OpenSet`](crate::OpenSet).
    #[must_use]
    pub fn with_absent_share(mut self, share: f64) -> Self {
        self.absent_share = share;
        self
    }

    /// Makes [`evaluate`](Self::evaluate) re-rank each answer before scoring it.
    #[must_use]
    pub fn with_reranker(mut self, reranker: impl Into<Reranker>) -> Self {
        self.reranker = Some(reranker.into());
        self
    }

    /// The protocol.
    pub fn protocol(&self) -> Protocol {
        self.protocol
    }

    /// The number of trials that will be run, unless the labels' roles leave nothing to chance.
    pub fn trial_count(&self) -> usize {
        if self.protocol.has_fixed_split() {
            return 1;
        }
        let splits = self.splits.as_ref().map(Vec::len);
        self.trials.or(splits).unwrap_or(self.protocol.default_trials())
    }

    /// Makes the trials. Fails if the labels do not suit the protocol, or if a given split names an
    /// unknown person or has a person on both sides.
    pub fn trials(&self, labels: &Labels, cx: &Context) -> Result<Vec<Trial>> {
        self.validate(cx)?;
        let dealer = Dealer::new(self, labels)?;
        let trial = |number: usize| {
            cx.check_cancelled()?;
            let split = self.splits.as_ref().map(|splits| &splits[number]);
            dealer.trial(number, split, &mut Rng::stream(cx.seed(), number as u64))
        };
        let count =
            if dealer.has_one_trial() { self.trials.unwrap_or(1) } else { self.trial_count() };
        (0..count).map(trial).collect()
    }

    /// Runs `method` on every trial and scores its answers.
    pub fn evaluate(
        &self,
        labels: &Labels,
        method: &mut dyn Method,
        cx: &Context,
    ) -> Result<Evaluation> {
        let trials = self.trials(labels, cx)?;
        let mut scores = Vec::with_capacity(trials.len());
        cx.progress("evaluating", 0, trials.len())?;
        for trial in &trials {
            let mut outcome = method.run(trial, cx)?;
            if let Some(reranker) = &self.reranker {
                outcome = outcome.reranked(reranker, trial, cx)?;
            }
            scores.push(trial.score(&outcome, cx)?);
            cx.progress("evaluating", scores.len(), trials.len())?;
        }
        Evaluation::new(self.protocol, scores)
    }

    fn validate(&self, cx: &Context) -> Result<()> {
        let count = self.trials.unwrap_or(self.trial_count());
        match (&self.splits, self.protocol) {
            (Some(_), protocol) if protocol.has_fixed_split() => {
                let problem = format!("cannot be used with `{protocol}`, which has its own split");
                return Err(Error::parameter("splits", problem));
            }
            (Some(splits), _) if splits.is_empty() => {
                return Err(Error::parameter("splits", "holds no split"));
            }
            (Some(splits), _) if count > splits.len() => {
                let problem = format!("is {count}, but only {} splits are given", splits.len());
                return Err(Error::parameter("trials", problem));
            }
            _ => {}
        }
        if !(1..=MAX_TRIALS).contains(&count) {
            let problem = format!("must be from 1 to {MAX_TRIALS}, not {count}");
            return Err(Error::parameter("trials", problem));
        }
        if !(0.0..1.0).contains(&self.absent_share) {
            let problem = format!("must be from 0 to under 1, not {}", self.absent_share);
            return Err(Error::parameter("absent-share", problem));
        }
        if count > self.trial_count() {
            cx.emit(&Event::Warning("the split is fixed, so there is only one trial"));
        }
        Ok(())
    }
}
