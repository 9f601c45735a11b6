//! The cutting planes found so far, and the best matrix under them.

use reid_core::Result;
use reid_linalg::Mat;

use crate::iterative::nearest_semidefinite;

/// A plane that has had no weight for this many rounds is dropped.
const IDLE_ROUNDS: usize = 20;

/// The constraint `<W, normal> >= loss - slack`, with its dual weight.
struct Plane {
    normal: Mat,
    loss: f64,
    weight: f64,
    idle_rounds: usize,
    /// The product of `normal` with that of each plane.
    products: Vec<f64>,
}

/// Minimizes `|W|² / 2 + C slack` over positive semidefinite `W`, by block ascent on the dual.
pub(super) struct Planes {
    /// The first is all zeros, so that the weights always sum to `C`.
    planes: Vec<Plane>,
    /// The multiplier of the constraint that `W` is positive semidefinite.
    correction: Mat,
}

impl Planes {
    pub(super) fn new(dim: usize, slack_weight: f64) -> Self {
        let mut planes = Self { planes: Vec::new(), correction: Mat::zeros(dim, dim) };
        planes.add(Mat::zeros(dim, dim), 0.0);
        planes.planes[0].weight = slack_weight;
        planes
    }

    pub(super) fn add(&mut self, normal: Mat, loss: f64) {
        let mut products = Vec::with_capacity(self.planes.len() + 1);
        for plane in &mut self.planes {
            let product = plane.normal.inner(&normal);
            plane.products.push(product);
            products.push(product);
        }
        products.push(normal.inner(&normal));
        self.planes.push(Plane { normal, loss, weight: 0.0, idle_rounds: 0, products });
    }

    /// The next `W`, and a lower bound on the least objective.
    pub(super) fn solve(&mut self) -> Result<(Mat, f64)> {
        self.ascend()?;
        let matrix = self.ascend()?;
        let reward: f64 = self.planes.iter().map(|plane| plane.weight * plane.loss).sum();
        let bound = reward - 0.5 * matrix.inner(&matrix);
        self.drop_idle();
        Ok((matrix, bound))
    }

    fn ascend(&mut self) -> Result<Mat> {
        self.balance_weights();
        let mut sum = Mat::zeros(self.correction.nrows(), self.correction.ncols());
        for plane in self.planes.iter().filter(|plane| plane.weight > 0.0) {
            sum.add_scaled(plane.weight, &plane.normal);
        }
        let matrix = nearest_semidefinite(&sum)?;
        self.correction = matrix.clone() - &sum;
        Ok(matrix)
    }

    /// Moves weight from the least violated plane to the most violated, until they agree.
    fn balance_weights(&mut self) {
        let planes = &mut self.planes;
        let violation = |plane: &Plane| {
            let terms = plane.products.iter().zip(planes.iter());
            let margin: f64 = terms.map(|(product, other)| product * other.weight).sum();
            plane.loss - plane.normal.inner(&self.correction) - margin
        };
        let mut violations: Vec<f64> = planes.iter().map(violation).collect();
        for _ in 0..300 {
            let order = |a: &usize, b: &usize| violations[*a].total_cmp(&violations[*b]);
            let to = (0..planes.len()).max_by(order);
            let from = (0..planes.len()).filter(|&index| planes[index].weight > 0.0).min_by(order);
            let (Some(to), Some(from)) = (to, from) else { return };
            let gap = violations[to] - violations[from];
            if gap < 1e-5 {
                return;
            }
            let (gains, loses) = (&planes[to].products, &planes[from].products);
            let curvature = (gains[to] + loses[from] - 2.0 * gains[from]).max(f64::MIN_POSITIVE);
            let moved = planes[from].weight.min(gap / curvature);
            for (violation, (gain, loss)) in violations.iter_mut().zip(gains.iter().zip(loses)) {
                *violation -= moved * (gain - loss);
            }
            planes[to].weight += moved;
            planes[from].weight -= moved;
        }
    }

    fn drop_idle(&mut self) {
        for index in (1..self.planes.len()).rev() {
            let plane = &mut self.planes[index];
            plane.idle_rounds = if plane.weight > 0.0 { 0 } else { plane.idle_rounds + 1 };
            if plane.idle_rounds == IDLE_ROUNDS {
                self.planes.remove(index);
                for plane in &mut self.planes {
                    plane.products.remove(index);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    /// `w0 - w1 >= 1 - slack` with `w1 >= 0` is met most cheaply by `w0 = min(1, C)` and `w1 = 0`.
    #[test]
    fn one_plane_has_the_solution_found_by_hand() {
        for (slack_weight, entry, objective) in [(10.0, 1.0, 0.5), (0.25, 0.25, 0.21875)] {
            let mut planes = Planes::new(2, slack_weight);
            planes.add(Mat::identity(2).scale_columns(&[1.0, -1.0]), 1.0);
            for _ in 0..30 {
                planes.solve().unwrap();
            }
            let (matrix, bound) = planes.solve().unwrap();
            assert_abs_diff_eq!(matrix.as_slice(), &[entry, 0.0, 0.0, 0.0][..], epsilon = 1e-4);
            assert_abs_diff_eq!(bound, objective, epsilon = 1e-4);
        }
    }
}
