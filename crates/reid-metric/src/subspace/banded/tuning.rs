//! Chooses the settings one at a time, by how well they rank held-out people.

use rayon::prelude::*;
use reid_core::{Context, Matrix, Result};
use reid_linalg::{dot, gram};

use super::workspace::{Solution, Task, Workspace};
use crate::composite::{Fold, beats};

/// The ridge moves by this factor, at most this many times.
const RIDGE_STEP: f64 = 4.0;
const RIDGE_STEPS: usize = 3;

/// The settings with which [`BandedXqda`](super::BandedXqda) made its final fit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tuning {
    pub(super) alternative: usize,
    pub(super) ridge: f64,
    pub(super) band_dim: usize,
    pub(super) cohort: bool,
}

impl Tuning {
    /// Which of the alternative training sets was used.
    pub fn alternative(&self) -> usize {
        self.alternative
    }

    /// The ridge.
    pub fn ridge(&self) -> f64 {
        self.ridge
    }

    /// The most numbers that one band adds to a code.
    pub fn band_dim(&self) -> usize {
        self.band_dim
    }

    /// Whether codes are normalized against the training people.
    pub fn uses_cohort(&self) -> bool {
        self.cohort
    }
}

/// The best settings so far.
pub(super) struct Search<'a> {
    folds: &'a [Fold],
    cx: &'a Context,
    best: Tuning,
    costs: Vec<f64>,
    /// For each fold and band, under the best alternative and ridge.
    tasks: Vec<Vec<Task>>,
    solutions: Vec<Vec<Solution>>,
}

impl<'a> Search<'a> {
    pub(super) fn start(
        workspace: &Workspace<'_>,
        folds: &'a [Fold],
        best: Tuning,
        cx: &'a Context,
    ) -> Result<Self> {
        let tasks = folds.iter().map(|fold| workspace.tasks(&fold.training, &fold.held_out, cx));
        let tasks = tasks.collect::<Result<_>>()?;
        let mut search = Self { folds, cx, best, costs: vec![], tasks, solutions: vec![] };
        search.solutions = search.solve(best)?;
        search.costs = search.costs(&search.solutions, best)?;
        Ok(search)
    }

    pub(super) fn best(&self) -> Tuning {
        self.best
    }

    pub(super) fn beats(&self, holder: &Self) -> bool {
        beats(&self.costs, &holder.costs)
    }

    /// Lowers the ridge while that helps, or else raises it.
    pub(super) fn tune_ridge(&mut self) -> Result<()> {
        let first = self.best.ridge;
        for factor in [RIDGE_STEP.recip(), RIDGE_STEP] {
            for _ in 0..RIDGE_STEPS {
                let tuning = Tuning { ridge: self.best.ridge * factor, ..self.best };
                let solutions = self.solve(tuning)?;
                if !self.challenge(tuning, self.costs(&solutions, tuning)?) {
                    break;
                }
                self.solutions = solutions;
            }
            if self.best.ridge != first {
                break;
            }
        }
        Ok(())
    }

    /// Shortens the codes while that helps.
    pub(super) fn tune_dim(&mut self) -> Result<()> {
        let longest = self.solutions.iter().flatten().map(Solution::dim).max().unwrap_or(0);
        let mut band_dim = longest * 2 / 3;
        while band_dim > 0 && self.try_settings(Tuning { band_dim, ..self.best })? {
            band_dim = band_dim * 2 / 3;
        }
        Ok(())
    }

    pub(super) fn tune_cohort(&mut self) -> Result<()> {
        self.try_settings(Tuning { cohort: !self.best.cohort, ..self.best }).map(drop)
    }

    fn try_settings(&mut self, tuning: Tuning) -> Result<bool> {
        Ok(self.challenge(tuning, self.costs(&self.solutions, tuning)?))
    }

    fn challenge(&mut self, tuning: Tuning, costs: Vec<f64>) -> bool {
        let wins = beats(&costs, &self.costs);
        if wins {
            (self.best, self.costs) = (tuning, costs);
        }
        wins
    }

    fn solve(&self, tuning: Tuning) -> Result<Vec<Vec<Solution>>> {
        self.tasks.par_iter().map(|tasks| solve_all(tasks, tuning, self.cx)).collect()
    }

    fn costs(&self, solutions: &[Vec<Solution>], tuning: Tuning) -> Result<Vec<f64>> {
        let costs = self.folds.par_iter().zip(solutions).map(|(fold, bands)| {
            let codes = Solution::held_out_codes(bands, tuning.band_dim, tuning.cohort)?;
            let products = gram(codes.view());
            let squares: Vec<f32> = codes.iter().map(|code| dot(code, code)).collect();
            let distance = |i: usize, j: usize| squares[i] + squares[j] - 2.0 * products.row(i)[j];
            Ok(fold.costs(&Matrix::from_fn(squares.len(), squares.len(), distance)))
        });
        Ok(costs.collect::<Result<Vec<_>>>()?.concat())
    }
}

pub(super) fn solve_all(tasks: &[Task], tuning: Tuning, cx: &Context) -> Result<Vec<Solution>> {
    let solve = |task: &Task| {
        cx.check_cancelled()?;
        task.solve(tuning.ridge, tuning.band_dim)
    };
    tasks.par_iter().map(solve).collect()
}
