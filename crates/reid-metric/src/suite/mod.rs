//! The tests that every learner must pass, for crates that add one.
//!
//! They cover the faults that users report against metric learners: duplicate rows, dependent
//! columns, fewer rows than columns, features of any scale, people with one image, missing cameras,
//! and results that change from run to run. They also hold the promises of [`Metric`](reid_core::Metric).
//!
//! ```
//! reid_metric::suite::check(&reid_metric::Kissme::new())?;
//! # Ok::<(), reid_core::Error>(())
//! ```

mod contract;
pub(crate) mod crowd;
mod robustness;

use reid_core::{Error, MetricLearner, Registry, Result};

/// Runs every test on `learner`. The error lists each one that failed, and why.
///
/// If the metric can be saved, it must load through this crate's loaders.
pub fn check(learner: &dyn MetricLearner) -> Result<()> {
    let mut registry = Registry::new();
    crate::register(&mut registry);
    check_with_registry(learner, &registry)
}

/// [`check`] for a learner whose metric has its own loader, which `registry` holds.
pub fn check_with_registry(learner: &dyn MetricLearner, registry: &Registry) -> Result<()> {
    let outcomes = robustness::run(learner)?.into_iter().chain(contract::run(learner, registry)?);
    let failures: Vec<String> = outcomes
        .filter_map(|(name, outcome)| Some(format!("- {name}: {}", outcome.err()?)))
        .collect();
    ensure(failures.is_empty(), || format!("{learner:?} failed:\n{}", failures.join("\n")))
}

/// A test's name and result.
type Outcome = (&'static str, Result<()>);

fn ensure(condition: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::input(problem())) }
}
