//! Descent that accepts only the steps that lower the objective.

use std::collections::VecDeque;

use reid_core::{Context, Event, FitReport, Result, StopReason};
use reid_linalg::Mat;

/// After this many halvings a step is a billionth of what last worked.
const HALVINGS: usize = 30;

/// The steps from which L-BFGS estimates curvature.
const MEMORY: usize = 10;

/// A function of a matrix, to be minimized.
pub(super) trait Objective {
    /// The value and the gradient at `point`.
    fn evaluate(&mut self, point: &Mat) -> (f64, Mat);

    /// The allowed point that is nearest to `point`.
    fn project(&self, point: Mat) -> Result<Mat> {
        Ok(point)
    }
}

/// How the next step is chosen.
#[derive(Debug, Clone, Copy)]
pub(super) enum Steps {
    /// Along the gradient, at a rate that is multiplied by `growth` after each success.
    Gradient { growth: f64 },
    /// L-BFGS, for smooth objectives without a constraint.
    QuasiNewton,
}

/// The settings of one descent.
#[derive(Debug, Clone, Copy)]
pub(super) struct Descent {
    pub(super) learner: &'static str,
    pub(super) iterations: usize,
    /// It has converged once a step gains less than this share of the objective.
    pub(super) tolerance: f64,
    /// The length of the first step, as a share of the length of the starting point.
    pub(super) first_step: f64,
    pub(super) steps: Steps,
}

impl Descent {
    /// The best point found from `start`. The observer hears of each step, and of the end.
    pub(super) fn run(&self, goal: &mut impl Objective, start: Mat, cx: &Context) -> Result<Mat> {
        let (point, report) = self.minimize(goal, start, cx)?;
        cx.emit(&Event::Fitted(&report));
        Ok(point)
    }

    /// Like [`run`](Self::run), but the report is the caller's to send.
    pub(super) fn minimize(
        &self,
        goal: &mut impl Objective,
        mut point: Mat,
        cx: &Context,
    ) -> Result<(Mat, FitReport)> {
        let (mut value, mut gradient) = goal.evaluate(&point);
        let mut rate = self.first_step * point.norm() / gradient.norm();
        let mut curvature = Curvature::default();
        let mut done = 0;
        let reason = 'descent: loop {
            cx.progress(self.learner, done, self.iterations)?;
            if done == self.iterations {
                break StopReason::IterationLimit;
            }
            if !rate.is_finite() || gradient.norm() == 0.0 {
                break StopReason::Converged;
            }
            let mut step = curvature.newton_step(&gradient, rate);
            let mut halvings = 0;
            let (next, (next_value, next_gradient)) = loop {
                let next = goal.project(point.clone() - &step)?;
                let outcome = goal.evaluate(&next);
                if outcome.0 < value {
                    break (next, outcome);
                }
                if halvings == HALVINGS {
                    break 'descent StopReason::NoProgress;
                }
                cx.check_cancelled()?;
                (step, rate, halvings) = (step * 0.5, rate * 0.5, halvings + 1);
            };
            match self.steps {
                Steps::Gradient { growth } => rate *= growth,
                Steps::QuasiNewton => curvature.remember(step, gradient - &next_gradient),
            }
            // A step that had to be shortened says little about what is left to gain.
            let converged = halvings == 0 && value - next_value <= self.tolerance * value.abs();
            (point, value, gradient, done) = (next, next_value, next_gradient, done + 1);
            if converged {
                break StopReason::Converged;
            }
        };
        Ok((point, FitReport::new(self.learner, done, value, reason)))
    }
}

/// Recent steps, newest first, each with the change in gradient that it caused and their product.
#[derive(Default)]
struct Curvature(VecDeque<(Mat, Mat, f64)>);

impl Curvature {
    fn remember(&mut self, step: Mat, change: Mat) {
        let product = step.inner(&change);
        if product > 1e-10 * step.norm() * change.norm() {
            self.0.push_front((step, change, product));
            self.0.truncate(MEMORY);
        }
    }

    /// The estimated inverse Hessian times `gradient`. With no history, `rate` stands in for it.
    fn newton_step(&self, gradient: &Mat, rate: f64) -> Mat {
        let mut result = gradient.clone();
        let mut shares = Vec::with_capacity(self.0.len());
        for (step, change, product) in &self.0 {
            let share = step.inner(&result) / product;
            result.add_scaled(-share, change);
            shares.push(share);
        }
        let newest = self.0.front();
        result =
            result * newest.map_or(rate, |(_, change, product)| product / change.inner(change));
        for ((step, change, product), share) in self.0.iter().zip(shares).rev() {
            result.add_scaled(share - change.inner(&result) / product, step);
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use reid_core::{CancelToken, ErrorKind};

    use super::*;

    /// Rosenbrock's valley, which is lowest at (1, 1). With `sign` -1 its gradient is wrong.
    struct Valley {
        sign: f64,
    }

    impl Objective for Valley {
        fn evaluate(&mut self, point: &Mat) -> (f64, Mat) {
            let (x, y) = (point[(0, 0)], point[(0, 1)]);
            let slopes = [2.0 * (x - 1.0) - 400.0 * x * (y - x * x), 200.0 * (y - x * x)];
            let value = (1.0 - x).powi(2) + 100.0 * (y - x * x).powi(2);
            (value, Mat::from_fn(1, 2, |_, axis| self.sign * slopes[axis]))
        }
    }

    fn descend(sign: f64, steps: Steps, limit: usize, cx: &Context) -> Result<(Mat, FitReport)> {
        let descent =
            Descent { learner: "test", iterations: limit, tolerance: 0.0, first_step: 1.0, steps };
        descent.minimize(&mut Valley { sign }, Mat::from_fn(1, 2, |_, _| -1.0), cx)
    }

    #[test]
    fn quasi_newton_steps_cross_a_narrow_valley() {
        let (point, _) = descend(1.0, Steps::QuasiNewton, 100, &Context::new()).unwrap();
        assert!(point.as_slice().iter().all(|value| (value - 1.0).abs() < 1e-5), "{point:?}");
    }

    #[test]
    fn every_accepted_step_lowers_the_objective() {
        for steps in [Steps::QuasiNewton, Steps::Gradient { growth: 3.0 }] {
            let after = |limit| descend(1.0, steps, limit, &Context::new()).unwrap().1;
            for limit in 0..20 {
                assert!(after(limit + 1).objective() < after(limit).objective());
                assert_eq!(after(limit).stop_reason(), StopReason::IterationLimit);
            }
        }
    }

    #[test]
    fn a_wrong_gradient_ends_without_a_step() {
        let (_, report) = descend(-1.0, Steps::QuasiNewton, 9, &Context::new()).unwrap();
        assert_eq!((report.iterations(), report.stop_reason()), (0, StopReason::NoProgress));
    }

    #[test]
    fn cancelling_stops_at_the_next_step() {
        let (token, heard) = (CancelToken::new(), Arc::new(Mutex::new(Vec::new())));
        let log = heard.clone();
        let cx = Context::new().with_cancel_token(token.clone()).with_observer(move |event| {
            if let Event::Progress { done, .. } = *event {
                log.lock().unwrap().push(done);
                if done == 2 {
                    token.cancel();
                }
            }
        });
        let error = descend(1.0, Steps::QuasiNewton, 50, &cx).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        assert_eq!(*heard.lock().unwrap(), [0, 1, 2]);
    }
}
