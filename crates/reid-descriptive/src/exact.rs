//! The Förstner distance of one pair in `f64`, for eigenvalues that span up to 20 decades.

use reid_core::{Error, Result, Rows};
use reid_linalg::lanes::triangle;

use crate::factor::factor;

/// Jacobi's method converges quadratically, and needs about a quarter of these.
const MOST_SWEEPS: usize = 40;

/// Two columns count as orthogonal below this cosine. The distance is off by its square.
const ORTHOGONAL: f64 = 1e-8;

/// The distance `√(Σ ln² λₖ)` between two symmetric positive definite matrices, where the `λₖ`
/// solve `b x = λ a x` (Förstner and Moonen 1999).
///
/// It is a metric, and does not change if both matrices are inverted or both become `T · T'` for an
/// invertible `T`. Fails unless both are finite, symmetric, positive definite and of one size.
///
/// ```
/// use reid_core::Rows;
///
/// let (a, b) = (Rows::new(&[2.0, 1.0, 1.0, 2.0], 2)?, Rows::new(&[1.0, 0.0, 0.0, 1.0], 2)?);
/// // The eigenvalues of `a` are 1 and 3.
/// assert!((reid_descriptive::forstner_distance(a, b)? - 3_f64.ln()).abs() < 1e-12);
/// # Ok::<(), reid_core::Error>(())
/// ```
pub fn forstner_distance(a: Rows<'_>, b: Rows<'_>) -> Result<f64> {
    let order = a.nrows();
    if order == 0 || [a.ncols(), b.nrows(), b.ncols()] != [order; 3] {
        return Err(Error::input(format!("{a:?} and {b:?} are not square and of one size")));
    }
    let factored = |name: &str, matrix: Rows<'_>| {
        let mut out = vec![0.0; triangle(order)];
        let done = matrix.check_finite().and_then(|()| factor(matrix.as_slice(), order, &mut out));
        done.map(|()| out).map_err(|error| error.at(name))
    };
    let (a, b) = (factored("first matrix", a)?, factored("second matrix", b)?);
    Ok(between_factors(&a, &b, order, &mut vec![0.0; order * order]))
}

/// The distance between two results of [`factor`]. `scratch` holds `order²` numbers or more.
pub(crate) fn between_factors<T: Copy + Into<f64>>(
    a: &[T],
    b: &[T],
    order: usize,
    scratch: &mut [f64],
) -> f64 {
    let at = |factor: &[T], i: usize, j: usize| factor[triangle(i) + j].into();
    // The λ are the squared singular values of (Lₐ Sₐ)⁻¹ (Lᵦ Sᵦ), stored column after column.
    let quotient = &mut scratch[..order * order];
    for (j, column) in quotient.chunks_mut(order).enumerate() {
        column.fill(0.0);
        column[j] = 1.0;
        for i in j + 1..order {
            column[i] = at(b, i, j) - (j..i).map(|k| at(a, i, k) * column[k]).sum::<f64>();
        }
        for (i, entry) in column.iter_mut().enumerate() {
            *entry *= at(b, j, j) / at(a, i, i);
        }
    }
    for _ in 0..MOST_SWEEPS {
        if !orthogonalize(quotient, order) {
            break;
        }
    }
    quotient.chunks(order).map(|column| dot(column, column).ln().powi(2)).sum::<f64>().sqrt()
}

/// One sweep of one-sided Jacobi rotations, which keep small singular values accurate. Tells
/// whether any was needed.
fn orthogonalize(columns: &mut [f64], order: usize) -> bool {
    let mut rotated = false;
    for second in 1..order {
        let (earlier, rest) = columns.split_at_mut(second * order);
        let y = &mut rest[..order];
        for x in earlier.chunks_mut(order) {
            let (xx, xy, yy) = (dot(x, x), dot(x, y), dot(y, y));
            if xy.abs() > ORTHOGONAL * (xx * yy).sqrt() {
                rotated = true;
                let cotangent = (yy - xx) / (2.0 * xy);
                let tangent = cotangent.signum() / (cotangent.abs() + cotangent.hypot(1.0));
                let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
                for (x, y) in x.iter_mut().zip(y.iter_mut()) {
                    (*x, *y) = (cosine * (*x - tangent * *y), cosine * (*y + tangent * *x));
                }
            }
        }
    }
    rotated
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
