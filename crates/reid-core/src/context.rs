//! The seed, progress and cancellation of long work.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorKind, Result};

type Observer = Arc<dyn Fn(&Event<'_>) + Send + Sync>;

/// Carries the seed, an observer and cancellation into long work. Cloning it is cheap.
///
/// Parallel work runs in the caller's rayon pool. One seed gives the same bits at any thread count
/// on one machine.
///
/// ```
/// use reid_core::{CancelToken, Context};
///
/// let token = CancelToken::new();
/// let cx = Context::new().with_seed(7).with_cancel_token(token.clone());
/// assert!(cx.check_cancelled().is_ok());
/// token.cancel();
/// assert!(cx.check_cancelled().is_err());
/// ```
#[derive(Clone, Default)]
pub struct Context {
    seed: u64,
    observer: Option<Observer>,
    cancel_token: CancelToken,
}

impl Context {
    /// Seed 0, no observer, never cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed of every random choice.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Calls `observer` for each [`Event`], possibly from several threads at once.
    #[must_use]
    pub fn with_observer(mut self, observer: impl Fn(&Event<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Makes work stop soon after `token` is cancelled.
    #[must_use]
    pub fn with_cancel_token(mut self, token: CancelToken) -> Self {
        self.cancel_token = token;
        self
    }

    /// The same seed and cancellation without the observer, for the inner steps of a larger job.
    #[must_use]
    pub fn silent(&self) -> Self {
        Self { observer: None, ..self.clone() }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Fails with [`ErrorKind::Cancelled`] once the work has been cancelled.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.cancel_token.is_cancelled() {
            return Err(Error::new(ErrorKind::Cancelled, "the work was cancelled"));
        }
        Ok(())
    }

    /// Reports that `done` of `total` steps of `stage` are finished, and checks for cancellation.
    pub fn progress(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        self.emit(&Event::Progress { stage, done, total });
        self.check_cancelled()
    }

    /// Hands `event` to the observer, if there is one.
    pub fn emit(&self, event: &Event<'_>) {
        if let Some(observer) = &self.observer {
            observer(event);
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("seed", &self.seed).finish_non_exhaustive()
    }
}

/// A switch that stops work from another thread. Clones share the switch.
#[derive(Debug, Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops all work that holds this token.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What long work tells its observer.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Part of a stage is done. A stage may end before it reaches its total.
    Progress {
        /// What is being done, such as "extracting".
        stage: &'a str,
        /// Steps finished.
        done: usize,
        /// The most steps that the stage takes.
        total: usize,
    },
    /// An iterative learner has stopped.
    Fitted(&'a FitReport),
    /// This many pairs of identical rows were left out of training.
    SkippedPairs(usize),
    /// The work goes on, but the user should know this.
    Warning(&'a str),
}

/// How an iterative learner ended.
#[derive(Debug, Clone, PartialEq)]
pub struct FitReport {
    learner: String,
    iterations: usize,
    objective: f64,
    stop_reason: StopReason,
}

impl FitReport {
    /// A report to hand to [`Context::emit`].
    pub fn new(learner: &str, iterations: usize, objective: f64, stop_reason: StopReason) -> Self {
        Self { learner: learner.to_owned(), iterations, objective, stop_reason }
    }

    /// The learner's name.
    pub fn learner(&self) -> &str {
        &self.learner
    }

    /// The iterations run.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// The objective at the end.
    pub fn objective(&self) -> f64 {
        self.objective
    }

    /// Why it stopped.
    pub fn stop_reason(&self) -> StopReason {
        self.stop_reason
    }
}

impl fmt::Display for FitReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { learner, iterations, objective, stop_reason } = self;
        write!(f, "{learner} {stop_reason} after {iterations} iterations, objective {objective:.4}")
    }
}

/// Why an iterative learner stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// The change fell under the tolerance.
    Converged,
    /// The allowed iterations were used. For some learners this limit is the regulariser.
    IterationLimit,
    /// No step, however short, lowered the objective.
    NoProgress,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Converged => "converged",
            Self::IterationLimit => "reached its iteration limit",
            Self::NoProgress => "found no better step",
        })
    }
}
