//! Discrete AdaBoost (Hirzer 2014, algorithm 3.1).

use std::sync::Arc;

use rayon::prelude::*;
use reid_core::{
    Component, Context, Error, Event, Feedback, FitReport, Refiner, Result, Rows, Scorer,
    StopReason,
};
use reid_linalg::dot;

use crate::weak::{gather, vote};
use crate::{Class, Ensemble, GaussianBayes, Hypothesis, NearestCenter, Round, WeakLearner};

/// A rule must beat guessing by more than rounding can.
const CHANCE: f64 = 0.5 - 1e-6;

/// Neighboring features share cache lines, so one thread takes at least this many.
const FEATURE_RUN: usize = 32;

/// Chooses, round by round, the features that best tell positive examples from negative ones.
///
/// Each round takes the rule `h` with the least weighted error ε, gives it the weight
/// `α = ½ ln((1 - ε) / ε)`, and multiplies each example's weight by `exp(-α y h(x))` (Freund and
/// Schapire 1997; Hirzer 2014, algorithm 3.1). It stops early if no rule beats chance.
///
/// The thesis also stops at a rule without error, which leaves a ranking of nothing but ties. Here
/// ε counts as at least half an example and boosting goes on. Of rules with equal errors, the more
/// confident one wins.
///
/// ```
/// use reid_boost::AdaBoost;
/// use reid_core::{Block, Context, Feedback, Layout, Rows, Samples};
///
/// // Each column is a feature, and only the second one matters.
/// let layout = Layout::new(vec![Block::vector(1); 2]);
/// let table = |values| Samples::new(Rows::new(values, 2)?).with_layout(&layout);
/// let yes = table(&[0.1, 5.0, 0.9, 5.5, 0.4, 6.0])?;
/// let no = table(&[0.2, 1.0, 0.8, 0.5, 0.4, 1.5])?;
///
/// let ensemble = AdaBoost::new().fit(&Feedback::new(yes, no)?, &Context::new())?;
/// assert_eq!(ensemble.rounds()[0].feature(), 1);
/// assert!(ensemble.confidences(&table(&[0.5, 5.2])?, &Context::new())?[0] > 0.0);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct AdaBoost {
    rounds: usize,
    shrinkage: f64,
    repeats: bool,
    refitting: bool,
    balanced_classes: bool,
    soft_votes: bool,
    scalar_learner: Arc<dyn WeakLearner>,
    vector_learner: Arc<dyn WeakLearner>,
}

impl AdaBoost {
    /// 50 rounds, with [`GaussianBayes`] for scalars and [`NearestCenter`] for vectors. Each
    /// feature is chosen at most once.
    pub fn new() -> Self {
        Self {
            rounds: 50,
            shrinkage: 1.0,
            repeats: false,
            refitting: true,
            balanced_classes: false,
            soft_votes: false,
            scalar_learner: Arc::new(GaussianBayes::new()),
            vector_learner: Arc::new(NearestCenter::new()),
        }
    }

    /// Sets the most rounds.
    #[must_use]
    pub fn with_rounds(mut self, rounds: usize) -> Self {
        self.rounds = rounds;
        self
    }

    /// Multiplies each α by a factor above 0 and up to 1, so that the weights of the examples
    /// change more slowly. The default is 1.
    #[must_use]
    pub fn with_shrinkage(mut self, shrinkage: f64) -> Self {
        self.shrinkage = shrinkage;
        self
    }

    /// Lets a feature be chosen in several rounds, which suits a table with few columns.
    #[must_use]
    pub fn with_repeats(mut self, repeats: bool) -> Self {
        self.repeats = repeats;
        self
    }

    /// Says whether every rule is fitted again to each round's weights, as it is by default.
    /// Otherwise the rules are fitted once and the rounds only choose, which is far faster.
    #[must_use]
    pub fn with_refitting(mut self, refitting: bool) -> Self {
        self.refitting = refitting;
        self
    }

    /// Starts with half of the weight on each class, in place of equal weights for all examples.
    #[must_use]
    pub fn with_balanced_classes(mut self, balanced: bool) -> Self {
        self.balanced_classes = balanced;
        self
    }

    /// Makes the ensemble sum the rules' confidences in place of their votes, which ranks more
    /// finely. Training still counts votes.
    #[must_use]
    pub fn with_soft_votes(mut self, soft_votes: bool) -> Self {
        self.soft_votes = soft_votes;
        self
    }

    /// Sets the learner for blocks of one number.
    #[must_use]
    pub fn with_scalar_learner(mut self, learner: impl WeakLearner) -> Self {
        self.scalar_learner = Arc::new(learner);
        self
    }

    /// Sets the learner for blocks of several numbers.
    #[must_use]
    pub fn with_vector_learner(mut self, learner: impl WeakLearner) -> Self {
        self.vector_learner = Arc::new(learner);
        self
    }

    /// Boosts over the blocks of the examples' layout.
    pub fn fit(&self, examples: &Feedback<'_>, cx: &Context) -> Result<Ensemble> {
        self.validate(examples)?;
        let layout = examples.positives().layout().clone();
        let mut weights = self.first_weights(examples);
        let least_error = 0.5 / weights.len() as f64;
        let mut open: Vec<usize> = (0..layout.blocks().len()).collect();
        let (mut rules, mut rounds) = (Vec::new(), Vec::new());
        let (mut error_bound, mut stop_reason) = (1.0, StopReason::IterationLimit);

        while rounds.len() < self.rounds {
            // The floor keeps a long run of easy rounds from leaving a class without weight.
            let rounded: Vec<f32> = weights.iter().map(|&w| (w as f32).max(1e-30)).collect();
            if self.refitting || rounds.is_empty() {
                rules = self.fit_rules(examples, &open, &rounded, cx)?;
            }
            let best = best_rule(&rules, &rounded).map(|at| (at, rules[at].error(&weights)));
            let Some((best, error)) = best.filter(|&(_, error)| error < CHANCE) else {
                stop_reason = StopReason::NoProgress;
                break;
            };
            let clamped = error.max(least_error);
            let weight = self.shrinkage * 0.5 * ((1.0 - clamped) / clamped).ln();
            error_bound *= rules[best].reweight(weight, &mut weights);

            let (feature, hypothesis) = (open[best], rules[best].hypothesis.clone());
            rounds.push(Round { feature, weight, error, error_bound, hypothesis });
            if !self.repeats {
                open.swap_remove(best);
                rules.swap_remove(best);
            }
            cx.progress("boosting", rounds.len(), self.rounds)?;
        }
        cx.emit(&Event::Fitted(&FitReport::new(
            "adaboost",
            rounds.len(),
            error_bound,
            stop_reason,
        )));
        Ok(Ensemble { layout, rounds, soft_votes: self.soft_votes })
    }

    fn validate(&self, examples: &Feedback<'_>) -> Result<()> {
        if self.rounds == 0 {
            return Err(Error::parameter("rounds", "must be at least 1"));
        }
        if !(self.shrinkage > 0.0 && self.shrinkage <= 1.0) {
            return Err(Error::parameter("shrinkage", "must be above 0 and at most 1"));
        }
        if examples.positives().layout() != examples.negatives().layout() {
            return Err(Error::input("the positive and negative examples have different layouts"));
        }
        Ok(())
    }

    /// The positives come first, here and in every list with one entry for each example.
    fn first_weights(&self, examples: &Feedback<'_>) -> Vec<f64> {
        let counts = [examples.positives().len(), examples.negatives().len()];
        let parts = |count| if self.balanced_classes { 2 * count } else { counts[0] + counts[1] };
        counts.map(|count| vec![1.0 / parts(count) as f64; count]).concat()
    }

    fn fit_rules(
        &self,
        examples: &Feedback<'_>,
        features: &[usize],
        weights: &[f32],
        cx: &Context,
    ) -> Result<Vec<Rule>> {
        let fit = |values: &mut Vec<f32>, &feature: &usize| {
            cx.check_cancelled()?;
            let rule = self.fit_rule(examples, feature, weights, values);
            rule.map_err(|error| error.at(format!("feature {feature}")))
        };
        features.par_iter().with_min_len(FEATURE_RUN).map_init(Vec::new, fit).collect()
    }

    fn fit_rule(
        &self,
        examples: &Feedback<'_>,
        feature: usize,
        weights: &[f32],
        values: &mut Vec<f32>,
    ) -> Result<Rule> {
        let columns = examples.positives().layout().range(feature);
        values.clear();
        gather(examples.positives().rows(), columns.clone(), values);
        gather(examples.negatives().rows(), columns.clone(), values);
        let values = Rows::new(values, columns.len())?;

        let (split, count) = (examples.positives().len(), weights.len());
        let positives = Class::new(values.slice(0..split), &weights[..split])?;
        let negatives = Class::new(values.slice(split..count), &weights[split..])?;
        let learner = if columns.len() == 1 { &self.scalar_learner } else { &self.vector_learner };
        let hypothesis: Arc<dyn Hypothesis> = learner.fit(positives, negatives)?.into();

        let mut confidences = vec![0.0; count];
        hypothesis.confidences(values, &mut confidences);
        let margin = dot(&confidences[..split], positives.weights())
            - dot(&confidences[split..], negatives.weights());
        let label = |example: usize| if example < split { 1.0 } else { -1.0 };
        let votes = confidences.into_iter().map(vote).enumerate();
        let mistakes = votes.map(|(example, vote)| f32::from(vote != label(example))).collect();
        Ok(Rule { hypothesis, mistakes, margin })
    }
}

impl Default for AdaBoost {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for AdaBoost {}

impl Refiner for AdaBoost {
    fn refine(&self, feedback: &Feedback<'_>, cx: &Context) -> Result<Box<dyn Scorer>> {
        Ok(Box::new(self.fit(feedback, cx)?))
    }
}

/// A hypothesis, and how it fares on the examples.
struct Rule {
    hypothesis: Arc<dyn Hypothesis>,
    /// 1 where it votes wrongly and 0 elsewhere, so that its error is a dot product.
    mistakes: Vec<f32>,
    /// The weighted mean of its confidence in the true class.
    margin: f32,
}

impl Rule {
    fn error(&self, weights: &[f64]) -> f64 {
        self.mistakes.iter().zip(weights).map(|(&wrong, weight)| f64::from(wrong) * weight).sum()
    }

    /// Equation 3.8. Gives the normalizer Z.
    fn reweight(&self, alpha: f64, weights: &mut [f64]) -> f64 {
        let (raise, lower) = (alpha.exp(), (-alpha).exp());
        for (weight, &wrong) in weights.iter_mut().zip(&self.mistakes) {
            *weight *= if wrong > 0.0 { raise } else { lower };
        }
        let normalizer: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= normalizer);
        normalizer
    }
}

fn best_rule(rules: &[Rule], weights: &[f32]) -> Option<usize> {
    let scored = rules.iter().map(|rule| (dot(&rule.mistakes, weights), rule.margin)).enumerate();
    let best = scored.min_by(|(_, a), (_, b)| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
    best.map(|(index, _)| index)
}
