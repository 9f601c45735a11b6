//! What is evaluated, and what it answers.

use std::sync::Arc;
use std::time::Instant;

use reid_core::{
    Context, Error, ErrorKind, Matrix, Metric, MetricLearner, Result, Samples, Side, TrainingSet,
};

use crate::score::Source;
use crate::{Reranker, Subset, Trial};

/// Anything that answers a trial with distances. A closure will do.
pub trait Method {
    /// Fits to the trial's training images alone, then compares its queries with its gallery.
    fn run(&mut self, trial: &Trial, cx: &Context) -> Result<Outcome>;
}

impl<F: FnMut(&Trial, &Context) -> Result<Outcome>> Method for F {
    fn run(&mut self, trial: &Trial, cx: &Context) -> Result<Outcome> {
        self(trial, cx)
    }
}

/// A method's answer to one trial.
#[derive(Debug, Clone)]
pub struct Outcome {
    answer: Answer,
    train_seconds: f64,
    uses_other_queries: bool,
}

#[derive(Debug, Clone)]
enum Answer {
    Distances(Matrix),
    Codes { metric: Arc<dyn Metric>, queries: Matrix, gallery: Matrix },
}

impl Outcome {
    /// A row for each of the trial's query images, with a column for each gallery image.
    pub fn from_distances(distances: Matrix) -> Self {
        Self { answer: Answer::Distances(distances), train_seconds: 0.0, uses_other_queries: false }
    }

    /// A code for each of the trial's query and gallery images, with the metric that compares them.
    ///
    /// Scoring then never holds all distances at once, and every kind of re-ranking applies.
    pub fn from_codes(
        metric: impl Into<Arc<dyn Metric>>,
        queries: Matrix,
        gallery: Matrix,
    ) -> Self {
        let answer = Answer::Codes { metric: metric.into(), queries, gallery };
        Self { answer, train_seconds: 0.0, uses_other_queries: false }
    }

    /// Records how long fitting took.
    #[must_use]
    pub fn with_train_seconds(mut self, seconds: f64) -> Self {
        self.train_seconds = seconds;
        self
    }

    /// How long fitting took.
    pub fn train_seconds(&self) -> f64 {
        self.train_seconds
    }

    /// The answer to `trial` after re-ranking. Plain distances suit only
    /// [`Hubness`](crate::Hubness).
    pub fn reranked(&self, reranker: &Reranker, trial: &Trial, cx: &Context) -> Result<Self> {
        let distances = match (self.source(trial)?, reranker) {
            (Source::Codes { metric, queries, gallery }, _) => {
                reranker.rerank(metric, &queries, &gallery, cx)?
            }
            (Source::Distances(rows), Reranker::Hubness(step)) => step.apply(rows.to_matrix())?,
            (Source::Distances(_), _) => {
                let message = format!(
                    "`{reranker}` compares gallery images with each other, which this method \
                     cannot do; `hubness` works with any method"
                );
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        };
        Ok(Self { answer: Answer::Distances(distances), uses_other_queries: true, ..*self })
    }

    /// Whether the answer was re-ranked, so that each query's result depends on the others.
    pub fn uses_other_queries(&self) -> bool {
        self.uses_other_queries
    }

    /// The distances, once their shape is known to be the trial's.
    pub(crate) fn source<'a>(&'a self, trial: &'a Trial) -> Result<Source<'a>> {
        match &self.answer {
            Answer::Distances(distances) => Source::from_distances(distances.view(), trial),
            Answer::Codes { metric, queries, gallery } => {
                let layout = metric.code_layout();
                let queries = trial.queries().samples(queries, layout);
                let gallery = trial.gallery().samples(gallery, layout);
                Ok(Source::Codes {
                    metric: metric.as_ref(),
                    queries: queries.map_err(|error| error.at("query codes"))?,
                    gallery: gallery.map_err(|error| error.at("gallery codes"))?,
                })
            }
        }
    }
}

/// The method that fits a learner to descriptors, which are extracted once for all trials.
#[derive(Debug, Clone)]
pub struct LearnerMethod<'a> {
    descriptors: Samples<'a>,
    learner: &'a dyn MetricLearner,
}

impl<'a> LearnerMethod<'a> {
    /// `descriptors` has one row for each label. Their cameras come from the trial.
    pub fn new(descriptors: Samples<'a>, learner: &'a dyn MetricLearner) -> Self {
        Self { descriptors, learner }
    }
}

impl Method for LearnerMethod<'_> {
    fn run(&mut self, trial: &Trial, cx: &Context) -> Result<Outcome> {
        let (rows, layout) = (self.descriptors.rows(), self.descriptors.layout());
        if rows.nrows() != trial.image_count {
            let (given, labels) = (rows.nrows(), trial.image_count);
            return Err(Error::input(format!("there are {given} descriptors for {labels} labels")));
        }
        // Checked here so that the error names the caller's row, not a row of some subset.
        rows.check_finite().map_err(|error| error.at("descriptors"))?;

        let (train, start) = (trial.train(), Instant::now());
        let metric = {
            let rows = rows.select(train.indices());
            let data = TrainingSet::new(train.samples(&rows, layout)?, train.people())?;
            self.learner.fit(&data, cx)?
        };
        let seconds = start.elapsed().as_secs_f64();
        let encode = |subset: &Subset, side| {
            metric.encode(&subset.samples(&rows.select(subset.indices()), layout)?, side, cx)
        };
        let queries = encode(trial.queries(), Side::Query)?;
        let gallery = encode(trial.gallery(), Side::Gallery)?;
        Ok(Outcome::from_codes(metric, queries, gallery).with_train_seconds(seconds))
    }
}
