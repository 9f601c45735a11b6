//! From one trial's distances to its measures.

mod count;
mod example;
mod query;
mod source;
mod truth;

use rayon::prelude::*;
use reid_core::{Context, Error, Result};

pub use self::example::{QueryExample, RankedImage};
use self::query::QueryScore;
pub(crate) use self::source::Source;
pub use self::truth::SkipCause;
use self::truth::Truth;
use crate::{OpenSet, Trial};

/// Queries whose distances one thread holds at a time.
const BLOCK: usize = 16;

/// The most queries shown at each end of a report.
const EXAMPLES: usize = 5;

/// The measures of one trial. [`Evaluation`](crate::Evaluation) defines them.
#[derive(Debug, Clone, PartialEq)]
pub struct TrialScore {
    query_images: Vec<usize>,
    queries: Vec<Result<QueryScore, SkipCause>>,
    cmc: Vec<f64>,
    open_set: Option<OpenSet>,
    pub(crate) train_seconds: f64,
    pub(crate) uses_other_queries: bool,
    pub(crate) best: Vec<QueryExample>,
    pub(crate) worst: Vec<QueryExample>,
}

impl TrialScore {
    pub(crate) fn new(trial: &Trial, source: &Source<'_>, cx: &Context) -> Result<Self> {
        let truth = Truth::new(trial);
        let (count, gallery_size) =
            (trial.queries().entries().len(), trial.gallery().entries().len());
        if count == 0 || gallery_size == 0 {
            return Err(Error::input("scoring needs at least one query and one gallery image"));
        }
        let query_images: Vec<_> = (0..count).map(|at| trial.queries().middle_frame(at)).collect();
        let score_block = |start: usize| -> Result<Vec<_>> {
            cx.check_cancelled()?;
            let distances = source.entries(trial, start..count.min(start + BLOCK), cx)?;
            let score = |(query, row): (usize, &[f32])| {
                let relevant = truth.relevant(query);
                if let Some(score) = QueryScore::new(row, &relevant.matches, &relevant.ignored) {
                    return Ok((Ok(score), None));
                }
                source::check_finite(query_images[query], row)?;
                let cause = relevant.skip_cause();
                let closest = row.iter().copied().reduce(f32::min);
                Ok((Err(cause), closest.filter(|_| cause == SkipCause::NotInGallery)))
            };
            (start..).zip(distances.chunks_exact(gallery_size)).map(score).collect()
        };
        let blocks: Vec<_> = (0..count).into_par_iter().step_by(BLOCK).map(score_block).collect();
        let blocks = blocks.into_iter().collect::<Result<Vec<_>>>()?;
        let (queries, absent): (Vec<_>, Vec<_>) = blocks.into_iter().flatten().unzip();
        let present =
            queries.iter().flatten().map(|one| (one.match_distance, one.chance_of_rank_1()));
        let open_set = OpenSet::new(present.collect(), absent.into_iter().flatten().collect());

        let mut score =
            Self { open_set, ..Self::from_queries(query_images, queries, gallery_size) };
        if score.queries() == 0 {
            let causes = SkipCause::ALL.iter().filter(|&&cause| score.skipped_for(cause) > 0);
            let causes = causes.map(|&cause| format!("for {}, {cause}", score.skipped_for(cause)));
            let causes = causes.collect::<Vec<_>>().join("; ");
            return Err(Error::input(format!("no query can be scored: {causes}")));
        }
        if trial.number() == 0 {
            score.keep_examples(&truth, source, cx)?;
        }
        Ok(score)
    }

    fn from_queries(
        query_images: Vec<usize>,
        queries: Vec<Result<QueryScore, SkipCause>>,
        gallery_size: usize,
    ) -> Self {
        let mut cmc = vec![0.0; gallery_size];
        for (rank, share) in queries.iter().flatten().flat_map(|query| query.first.first_match()) {
            cmc[rank - 1] += share;
        }
        let total: f64 = cmc.iter().sum();
        let mut found = 0.0;
        for rate in &mut cmc {
            found += *rate;
            *rate = found / total;
        }
        Self {
            query_images,
            queries,
            cmc,
            open_set: None,
            train_seconds: 0.0,
            uses_other_queries: false,
            best: Vec::new(),
            worst: Vec::new(),
        }
    }

    fn keep_examples(
        &mut self,
        truth: &Truth<'_>,
        source: &Source<'_>,
        cx: &Context,
    ) -> Result<()> {
        let ranks = self.ranks().into_iter().enumerate();
        let mut order: Vec<_> = ranks.filter_map(|(query, rank)| Some((query, rank?))).collect();
        order.sort_by(|a, b| a.1.total_cmp(&b.1));
        let example = |&(query, rank): &(usize, f64)| {
            let row = source.entries(truth.trial, query..query + 1, cx);
            row.map(|row| QueryExample::new(truth, query, rank, &row)).transpose()
        };
        let (better, worse) = order.split_at(order.len().div_ceil(2));
        self.best = better.iter().take(EXAMPLES).filter_map(example).collect::<Result<_>>()?;
        self.worst =
            worse.iter().rev().take(EXAMPLES).filter_map(example).collect::<Result<_>>()?;
        Ok(())
    }

    /// The better score for each query, or `None` if the two come from different trials.
    pub(crate) fn oracle(&self, other: &Self) -> Option<Self> {
        if self.query_images != other.query_images || self.gallery_size() != other.gallery_size() {
            return None;
        }
        let better = |pair| match pair {
            (&Ok::<QueryScore, _>(a), &Ok::<QueryScore, _>(b)) => {
                Some(Ok(if b.first.mean_rank() < a.first.mean_rank() { b } else { a }))
            }
            (&Err(cause), Err(_)) => Some(Err(cause)),
            _ => None,
        };
        let queries = self.queries.iter().zip(&other.queries).map(better).collect::<Option<_>>()?;
        let score = Self::from_queries(self.query_images.clone(), queries, self.gallery_size());
        Some(Self {
            train_seconds: self.train_seconds + other.train_seconds,
            uses_other_queries: self.uses_other_queries || other.uses_other_queries,
            ..score
        })
    }

    /// The rank of each query's first match, counting from 1, or `None` for a skipped query. Among
    /// equal distances it is the mean rank.
    pub fn ranks(&self) -> Vec<Option<f64>> {
        self.queries.iter().map(|query| query.ok().map(|query| query.first.mean_rank())).collect()
    }

    /// The share of queries with a match among the first `rank`.
    pub fn matching_rate(&self, rank: usize) -> f64 {
        rank.checked_sub(1).map_or(0.0, |index| self.cmc.get(index).copied().unwrap_or(1.0))
    }

    /// The mean average precision, in its step form.
    pub fn map(&self) -> f64 {
        self.mean(|query| query.step_ap)
    }

    /// The mean average precision, in its trapezoid form.
    pub fn trapezoid_map(&self) -> f64 {
        self.mean(|query| query.trapezoid_ap)
    }

    /// The mean inverse negative penalty.
    pub fn minp(&self) -> f64 {
        self.mean(|query| query.inp)
    }

    /// The mean reciprocal rank.
    pub fn mrr(&self) -> f64 {
        self.mean(QueryScore::reciprocal_rank)
    }

    /// The open-set measures, if some queries' people are absent from the gallery. An oracle has
    /// none.
    pub fn open_set(&self) -> Option<&OpenSet> {
        self.open_set.as_ref()
    }

    /// The queries scored.
    pub fn queries(&self) -> usize {
        self.queries.iter().flatten().count()
    }

    /// The queries skipped.
    pub fn skipped_queries(&self) -> usize {
        self.queries.len() - self.queries()
    }

    /// The queries skipped for one cause.
    pub fn skipped_for(&self, cause: SkipCause) -> usize {
        self.queries.iter().filter(|query| query.err() == Some(cause)).count()
    }

    /// The images or tracks in the gallery.
    pub fn gallery_size(&self) -> usize {
        self.cmc.len()
    }

    /// How long fitting took.
    pub fn train_seconds(&self) -> f64 {
        self.train_seconds
    }

    fn mean(&self, measure: impl Fn(&QueryScore) -> f64) -> f64 {
        self.queries.iter().flatten().map(measure).sum::<f64>() / self.queries() as f64
    }
}
