//! The matrix logarithm without eigenvectors.
//!
//! An eigensolver iterates until its slowest lane converges. This has no loop that depends on the
//! data. Reflections make the matrix tridiagonal, `A = Q T Q'`, and the trapezoid rule in `ln s`
//! turns `ln x = ∫ (1/(1 + s) - 1/(x + s)) ds` into a few shifted inverses,
//!
//! `log T ≈ c I - Σ wₖ (T + sₖ I)⁻¹`,
//!
//! each of which takes one multiplication an entry.

use std::ops::Range;

use pulp::Simd;

use super::{Lanes, reflect, triangle};

/// Poles that are worked on together, to hide the latency of division.
const GROUP: usize = 4;

/// The longest step in `ln s`. The rule's error is `4π exp(-2π²/step)`.
const LONGEST_STEP: f64 = 1.6;

/// How far the poles reach beyond the spectrum, as a factor.
const MARGIN: f64 = 15.0;

/// Added to entries that decay away from the diagonal: subnormal numbers are very slow.
const FLOOR: f32 = 1e-20;

/// The term `weight / (x + shift)`.
#[derive(Debug, Clone, Copy)]
struct Pole {
    shift: f32,
    weight: f32,
}

fn poles(spectrum: Range<f64>) -> Vec<Pole> {
    let (first, last) = ((spectrum.start / MARGIN).ln(), (spectrum.end * MARGIN).ln());
    let count = (((last - first) / LONGEST_STEP).ceil() as usize + 1).next_multiple_of(GROUP);
    let step = (last - first) / (count - 1) as f64;
    // Each end pole stands for the whole geometric tail beyond it, matching two of its moments.
    let ratio = (-step).exp();
    let tail_weight = step * (1.0 + ratio) / (1.0 - ratio);
    let pole = |index: usize| {
        let shift = (first + step * index as f64).exp();
        let (shift, weight) = match index {
            0 => (shift / (1.0 + ratio), tail_weight),
            _ if index == count - 1 => (shift * (1.0 + ratio), tail_weight),
            _ => (shift, step),
        };
        Pole { shift: shift as f32, weight: (weight * shift) as f32 }
    };
    (0..count).map(pole).collect()
}

/// Takes logarithms of positive definite matrices of one order, without allocating.
#[derive(Debug)]
pub struct Logarithm<S: Simd> {
    order: usize,
    poles: Vec<Pole>,
    constant: f32,
    diagonal: Vec<Lanes<S>>,
    /// Entry `i` joins rows `i - 1` and `i`.
    beside: Vec<Lanes<S>>,
    /// The reflection of the first `k` coordinates starts at `triangle(k - 1)`.
    reflectors: Vec<Lanes<S>>,
    betas: Vec<Lanes<S>>,
    inverse_pivots: Vec<[Lanes<S>; GROUP]>,
    multipliers: Vec<[Lanes<S>; GROUP]>,
    scratch: Vec<Lanes<S>>,
}

impl<S: Simd> Logarithm<S> {
    /// For matrices of `order` rows whose eigenvalues lie in `spectrum`, which must contain 1.
    ///
    /// Inside it, the logarithm of an eigenvalue is right to about 1e-4, plus the rounding of the
    /// matrix relative to that eigenvalue. Outside it, the result levels off.
    #[inline(always)]
    pub fn new(simd: S, order: usize, spectrum: Range<f64>) -> Self {
        assert!(order > 0 && spectrum.start > 0.0 && spectrum.contains(&1.0));
        let poles = poles(spectrum);
        let at_one = poles.iter().map(|pole| f64::from(pole.weight / (1.0 + pole.shift)));
        let zero = Lanes::splat(simd, 0.0);
        Self {
            order,
            constant: at_one.sum::<f64>() as f32,
            poles,
            diagonal: vec![zero; order],
            beside: vec![zero; order],
            reflectors: vec![zero; triangle(order)],
            betas: vec![zero; order + 1],
            inverse_pivots: vec![[zero; GROUP]; order],
            multipliers: vec![[zero; GROUP]; order],
            scratch: vec![zero; order],
        }
    }

    /// Replaces `matrix` by `log(matrix + m m')`.
    ///
    /// The sum is never formed, so a long `m` does not round the small eigenvalues away: the first
    /// reflection turns `m` onto the last axis, which the later ones leave in place.
    #[inline(always)]
    pub fn of_sum(&mut self, matrix: &mut [Lanes<S>], m: &[Lanes<S>]) {
        let order = self.order;
        self.reflectors[triangle(order - 1)..][..order].copy_from_slice(m);
        let length = self.reflect_leading(matrix, order);
        self.tridiagonalize(matrix);
        self.diagonal[order - 1] = self.diagonal[order - 1].plus_product(length, length);
        self.of_tridiagonal(matrix);
        for size in (2..order).chain([order]) {
            let v = &self.reflectors[triangle(size - 1)..][..size];
            reflect::both_sides(matrix, order, v, self.betas[size], &mut self.scratch);
        }
    }

    /// Replaces `matrix` by `Q' log(matrix) Q` for some orthogonal `Q`, which is cheaper than the
    /// logarithm and has the same eigenvalues.
    #[inline(always)]
    pub fn up_to_rotation(&mut self, matrix: &mut [Lanes<S>]) {
        self.tridiagonalize(matrix);
        self.of_tridiagonal(matrix);
    }

    /// Reflects the vector that waits in `reflectors`, and the leading block of `matrix` with it.
    #[inline(always)]
    fn reflect_leading(&mut self, matrix: &mut [Lanes<S>], size: usize) -> Lanes<S> {
        let v = &mut self.reflectors[triangle(size - 1)..][..size];
        let (beta, landed) = reflect::onto_last_axis(v);
        reflect::both_sides(matrix, size, v, beta, &mut self.scratch);
        self.betas[size] = beta;
        landed
    }

    #[inline(always)]
    fn tridiagonalize(&mut self, matrix: &mut [Lanes<S>]) {
        for row in (2..self.order).rev() {
            for column in 0..row {
                self.reflectors[triangle(row - 1) + column] = matrix[triangle(row) + column];
            }
            self.beside[row] = self.reflect_leading(matrix, row);
        }
        if self.order > 1 {
            self.beside[1] = matrix[1];
        }
        for row in 0..self.order {
            self.diagonal[row] = matrix[triangle(row) + row];
        }
    }

    #[inline(always)]
    fn of_tridiagonal(&mut self, out: &mut [Lanes<S>]) {
        let out = &mut out[..triangle(self.order)];
        let zero = out[0].constant(0.0);
        out.fill(zero);
        for row in 0..self.order {
            out[triangle(row) + row] = zero.constant(self.constant);
        }
        for group in 0..self.poles.len() / GROUP {
            let poles = self.poles.as_chunks::<GROUP>().0[group];
            self.factor_shifted(poles);
            self.subtract_inverses(poles, out);
        }
    }

    /// Factors each `T + shift I` as `L D L'`, keeping `D⁻¹` and minus the subdiagonal of `L`.
    #[inline(always)]
    fn factor_shifted(&mut self, poles: [Pole; GROUP]) {
        let one = self.diagonal[0].constant(1.0);
        let mut inverses = [one.constant(0.0); GROUP];
        for row in 0..self.order {
            let (diagonal, beside) = (self.diagonal[row], self.beside[row]);
            let mut pivots = [diagonal; GROUP];
            for k in 0..GROUP {
                let multiplier = -beside * inverses[k];
                self.multipliers[row][k] = multiplier;
                // No pivot is below the shift, unless rounding made `T` indefinite.
                let shift = one.constant(poles[k].shift);
                pivots[k] = (diagonal + shift).plus_product(multiplier, beside).max(shift);
            }
            // One division serves two pivots.
            for k in [0, 2] {
                let both = one / (pivots[k] * pivots[k + 1]);
                (inverses[k], inverses[k + 1]) = (both * pivots[k + 1], both * pivots[k]);
            }
            self.inverse_pivots[row] = inverses;
        }
    }

    /// Subtracts each `weight (L D L')⁻¹` from `out`, from the last row up.
    #[inline(always)]
    fn subtract_inverses(&self, poles: [Pole; GROUP], out: &mut [Lanes<S>]) {
        let floor = out[0].constant(FLOOR);
        let mut carried = [floor; GROUP];
        for row in (0..self.order).rev() {
            let (out, multipliers) = (&mut out[triangle(row)..][..row + 1], &self.multipliers[..]);
            let mut entries = carried;
            for k in 0..GROUP {
                let weight = floor.constant(poles[k].weight);
                entries[k] = carried[k].plus_product(weight, self.inverse_pivots[row][k]);
                let multiplier = multipliers[row][k];
                carried[k] = floor.plus_product(entries[k] * multiplier, multiplier);
            }
            for column in (0..row + 1).rev() {
                out[column] = out[column] - ((entries[0] + entries[1]) + (entries[2] + entries[3]));
                for k in 0..GROUP {
                    entries[k] = floor.plus_product(entries[k], multipliers[column][k]);
                }
            }
        }
    }
}
