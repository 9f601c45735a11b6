//! The result of all trials.

use reid_core::{Context, Error, Labels, Result, Rows};

use crate::score::Source;
use crate::{Estimate, Protocol, QueryExample, SkipCause, Trial, TrialScore};

/// How well a method ranks the true matches, over all trials. Rates are fractions.
///
/// With `r₁ < … < r_G` the ranks of a query's true matches, counted from 1:
///
/// | Measure | Mean over the queries of |
/// | --- | --- |
/// | matching rate at rank `k` (CMC) | 1 if `r₁ ≤ k`, else 0 |
/// | mAP, step form | `(1/G) Σ i / rᵢ` |
/// | mAP, trapezoid form (Zheng et al. 2015) | `(1/G) Σ (i / rᵢ + (i - 1) / (rᵢ - 1)) / 2`, with 0/0 as 1 |
/// | mINP (Ye et al. 2021) | `G / r_G` |
/// | MRR | `1 / r₁` |
///
/// Where distances tie, each measure is its exact mean over all orders of the tied images. So the
/// order of the gallery never matters, and equal distances score at chance.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    protocol: Protocol,
    trials: Vec<TrialScore>,
    cmc: Vec<f64>,
}

impl Evaluation {
    /// Gathers the scores of a protocol's trials. Fails if there are none.
    pub fn new(protocol: Protocol, trials: Vec<TrialScore>) -> Result<Self> {
        let ranks = trials.iter().map(TrialScore::gallery_size).max();
        let ranks = ranks.ok_or_else(|| Error::input("an evaluation needs at least one trial"))?;
        let total = |rank| trials.iter().map(|trial| trial.matching_rate(rank)).sum::<f64>();
        let cmc = (1..=ranks).map(|rank| total(rank) / trials.len() as f64).collect();
        Ok(Self { protocol, trials, cmc })
    }

    /// Takes for each query the method that ranked its match better: the "Combination" rows of
    /// Hirzer 2014, section 5.4.1. Choosing needs the right answer, so this is a bound on what the
    /// two could do together, and no method. Fails unless both ran on the same trials.
    pub fn oracle(first: &Self, second: &Self) -> Result<Self> {
        let pairs = first.trials.iter().zip(&second.trials);
        let trials: Option<Vec<_>> = pairs.map(|(a, b)| a.oracle(b)).collect();
        match trials {
            Some(trials) if first.trials.len() == second.trials.len() => {
                Self::new(first.protocol, trials)
            }
            _ => Err(Error::input("an oracle needs two evaluations on the same trials")),
        }
    }

    /// The protocol.
    pub fn protocol(&self) -> Protocol {
        self.protocol
    }

    /// Each trial's own score.
    pub fn trials(&self) -> &[TrialScore] {
        &self.trials
    }

    /// The mean matching rate at every rank up to the gallery's size. `cmc()[0]` is rank 1.
    pub fn cmc(&self) -> &[f64] {
        &self.cmc
    }

    /// The share of queries with a match among the first `rank`. Past the gallery's size it is 1.
    pub fn matching_rate(&self, rank: usize) -> Estimate {
        self.over_trials(|trial| trial.matching_rate(rank))
    }

    /// The mean average precision in its step form, which most recent papers report.
    pub fn map(&self) -> Estimate {
        self.over_trials(TrialScore::map)
    }

    /// The mean average precision in the trapezoid form of Market-1501's own scripts.
    pub fn trapezoid_map(&self) -> Estimate {
        self.over_trials(TrialScore::trapezoid_map)
    }

    /// The mean inverse negative penalty: the precision at the last match.
    pub fn minp(&self) -> Estimate {
        self.over_trials(TrialScore::minp)
    }

    /// The mean reciprocal rank of the first match.
    pub fn mrr(&self) -> Estimate {
        self.over_trials(TrialScore::mrr)
    }

    /// The [`OpenSet::identification_rate`](crate::OpenSet::identification_rate) at a false-match
    /// rate, if every trial has queries for people who are absent from the gallery.
    pub fn identification_rate(&self, false_match_rate: f64) -> Option<Estimate> {
        let rate =
            |trial: &TrialScore| Some(trial.open_set()?.identification_rate(false_match_rate));
        self.trials.iter().map(rate).collect::<Option<Vec<_>>>().map(Estimate::of)
    }

    /// Whether the answers were re-ranked, so that each query's result depends on the others. Say
    /// so wherever the figures are shown.
    pub fn uses_other_queries(&self) -> bool {
        self.trials.iter().any(|trial| trial.uses_other_queries)
    }

    /// The time that fitting took in one trial.
    pub fn train_seconds(&self) -> Estimate {
        self.over_trials(TrialScore::train_seconds)
    }

    /// The queries scored in one trial: the mean, rounded down.
    pub fn queries(&self) -> usize {
        self.total(TrialScore::queries) / self.trials.len()
    }

    /// The queries skipped in one trial: the mean, rounded up.
    pub fn skipped_queries(&self) -> usize {
        self.total(TrialScore::skipped_queries).div_ceil(self.trials.len())
    }

    /// The queries skipped for one cause in one trial: the mean, rounded up.
    pub fn skipped_for(&self, cause: SkipCause) -> usize {
        self.total(|trial| trial.skipped_for(cause)).div_ceil(self.trials.len())
    }

    /// The images or tracks in the largest gallery.
    pub fn gallery_size(&self) -> usize {
        self.cmc.len()
    }

    /// Up to five queries of the first trial whose match ranked best, the best first.
    pub fn best_queries(&self) -> &[QueryExample] {
        &self.trials[0].best
    }

    /// Up to five other queries of the first trial whose match ranked worst, the worst first.
    pub fn worst_queries(&self) -> &[QueryExample] {
        &self.trials[0].worst
    }

    fn over_trials(&self, figure: impl Fn(&TrialScore) -> f64) -> Estimate {
        Estimate::of(self.trials.iter().map(figure))
    }

    fn total(&self, count: impl Fn(&TrialScore) -> usize) -> usize {
        self.trials.iter().map(count).sum()
    }
}

/// Scores distances computed elsewhere: a row for each query, with a column for each gallery image.
///
/// People are matched by name. If the labels name several cameras, a match from the query's own
/// camera does not count, as under [`Protocol::Fixed`], and one from its own track never does.
/// Examples in the result refer to images by row and column.
///
/// ```
/// use reid_core::{Context, Label, Labels, Rows};
///
/// let queries: Labels = ["ann"].into_iter().map(Label::new).collect();
/// let gallery: Labels = ["bob", "ann", "eve"].into_iter().map(Label::new).collect();
/// let distances = Rows::single(&[0.1, 0.2, 0.3]);
/// let result = reid_eval::score_distances(distances, &queries, &gallery, &Context::new())?;
/// assert_eq!(result.cmc(), [0.0, 1.0, 1.0]);
/// assert_eq!((result.map().mean(), result.trapezoid_map().mean()), (0.5, 0.25));
/// # Ok::<(), reid_core::Error>(())
/// ```
pub fn score_distances<'a>(
    distances: impl Into<Rows<'a>>,
    queries: &Labels,
    gallery: &Labels,
    cx: &Context,
) -> Result<Evaluation> {
    let mut cameras = queries.cameras().iter().chain(gallery.cameras()).flatten();
    let ignores_same_camera = cameras.next().is_some_and(|first| cameras.any(|next| next != first));
    let mut trial = Trial { ignores_same_camera, ..Trial::default() };
    let (people, tracks) = queries.numbered_with(gallery);
    let sides = [(&mut trial.queries, queries, 0), (&mut trial.gallery, gallery, queries.len())];
    for (subset, labels, start) in sides {
        for (image, &camera) in labels.cameras().iter().enumerate() {
            subset.push(&[image], people[start + image], camera, tracks[start + image]);
        }
    }
    let score = TrialScore::new(&trial, &Source::from_distances(distances.into(), &trial)?, cx)?;
    Evaluation::new(Protocol::Fixed, vec![score])
}
