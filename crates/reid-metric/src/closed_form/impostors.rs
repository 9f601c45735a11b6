//! EIML's search for impostors, and the axes that follow from them.

use rayon::prelude::*;
use reid_core::{Context, Matrix, Result};
use reid_linalg::{Mat, dot, multiply, multiply_transposed};

use super::settings::lowest_eigenvectors;
use crate::pairs::{Groups, Pairs, Rivals, add_pulls, scatter_from_pulls};

/// The most matches of one row whose perimeters are searched.
const MAX_PERIMETERS: usize = 4;

/// Rows whose distances to their rivals are held at once.
const BLOCK_ROWS: usize = 160;

/// Rows with the perimeters that their matches draw around them.
pub(super) struct Neighborhoods<'a> {
    x: &'a Mat,
    pairs: &'a Pairs,
    margin: f32,
    /// Layer `k` holds each row's squared distance to its `k`-th match, or 0 if it has none.
    perimeters: Vec<Vec<f32>>,
}

/// The pulls of weighted impostors, and how many there are.
struct Impostors {
    pulls: Mat,
    count: f64,
}

impl<'a> Neighborhoods<'a> {
    pub(super) fn new(x: &'a Mat, pairs: &'a Pairs, margin: f64) -> Self {
        let mut perimeters: Vec<Vec<f32>> = Vec::new();
        for (row, matches) in pairs.matches_by_row().iter().enumerate() {
            let step = matches.len().div_ceil(MAX_PERIMETERS).max(1);
            for (layer, &other) in matches.iter().step_by(step).enumerate() {
                perimeters.resize_with(perimeters.len().max(layer + 1), || vec![0.0; x.nrows()]);
                perimeters[layer][row] = squared_distance(x, row, other);
            }
        }
        Self { x, pairs, margin: margin as f32, perimeters }
    }

    /// The `dim` lowest eigenvectors of `C_S - C_I`, where each row's terms count by its weight.
    pub(super) fn axes(&self, weights: &[f32], dim: usize, cx: &Context) -> Result<Mat> {
        let Impostors { pulls, count } = match self.pairs.rivals() {
            Rivals::Labeled(groups) => self.among_all(groups, weights, cx)?,
            Rivals::Listed(rivals) => self.among_listed(rivals, weights),
        };
        if count == 0.0 {
            return Ok(Mat::identity(self.x.ncols()));
        }
        let mut pulls = pulls * -count.recip();
        let matching = self.pairs.matching().iter().map(|&(a, b)| ((a, b), f64::from(weights[a])));
        let total: f64 = matching.clone().map(|(_, weight)| weight).sum();
        add_pulls(&mut pulls, self.x, matching.map(|(pair, weight)| (pair, weight / total)));
        lowest_eigenvectors(&scatter_from_pulls(self.x, &pulls), dim)
    }

    fn among_listed(&self, rivals: &[(usize, usize)], weights: &[f32]) -> Impostors {
        let (mut pulls, mut count) = (Mat::zeros(self.x.nrows(), self.x.ncols()), 0.0);
        let weighted = rivals.iter().map(|&(a, b)| {
            let (distance, mut pair_weight) = (squared_distance(self.x, a, b), 0.0);
            for (layer, anchor) in self.perimeters.iter().flat_map(|layer| [(layer, a), (layer, b)])
            {
                if is_inside(distance, layer[anchor], self.margin) {
                    count += f64::from(weights[anchor]);
                    pair_weight += weights[anchor] * closeness(distance, layer[anchor]);
                }
            }
            ((a, b), f64::from(pair_weight))
        });
        add_pulls(&mut pulls, self.x, weighted);
        Impostors { pulls, count }
    }

    /// Meets each pair of rivals once: with rows sorted by view, a row's rivals that it has not met
    /// are all after it.
    fn among_all(&self, groups: &Groups, weights: &[f32], cx: &Context) -> Result<Impostors> {
        let mut order: Vec<usize> = (0..self.x.nrows()).collect();
        order.sort_by_key(|&row| groups.views[row]);
        let sorted = |values: &[f32]| order.iter().map(|&row| values[row]).collect();
        let labels = |values: &[usize]| order.iter().map(|&row| values[row] as u32).collect();
        let rows = self.x.to_matrix().view().select(&order);
        let sweep = Sweep {
            norms: rows.iter().map(|row| dot(row, row)).collect(),
            rows,
            people: labels(&groups.people),
            views: labels(&groups.views),
            weights: sorted(weights),
            perimeters: self.perimeters.iter().map(|layer| sorted(layer)).collect(),
            margin: self.margin,
        };
        let anchors = sweep.views.partition_point(|view| Some(view) != sweep.views.last());
        let starts: Vec<usize> = (0..anchors).step_by(BLOCK_ROWS).collect();
        let blocks = starts.par_iter().map(|&start| {
            cx.check_cancelled()?;
            Ok(sweep.block(start..anchors.min(start + BLOCK_ROWS)))
        });

        // Only the symmetric part of `X' P` is used, so a row may carry both ends of `-w x_i x_j'`.
        let (mut pulls, mut count) = (Mat::zeros(order.len(), self.x.ncols()), 0.0);
        let mut degrees = vec![0.0; order.len()];
        for (block, start) in blocks.collect::<Result<Vec<_>>>()?.iter().zip(starts) {
            count += block.count;
            degrees.iter_mut().zip(&block.degrees).for_each(|(sum, &term)| *sum += f64::from(term));
            for (sums, &row) in block.weighted_sums.iter().zip(&order[start..]) {
                pulls
                    .row_mut(row)
                    .iter_mut()
                    .zip(sums)
                    .for_each(|(pull, &sum)| *pull = -2.0 * f64::from(sum));
            }
        }
        for (&row, degree) in order.iter().zip(degrees) {
            pulls
                .row_mut(row)
                .iter_mut()
                .zip(self.x.row(row))
                .for_each(|(pull, value)| *pull += degree * value);
        }
        Ok(Impostors { pulls, count })
    }
}

/// What [`Neighborhoods`] knows of each row, sorted by view.
struct Sweep {
    rows: Matrix,
    norms: Vec<f32>,
    people: Vec<u32>,
    views: Vec<u32>,
    weights: Vec<f32>,
    perimeters: Vec<Vec<f32>>,
    margin: f32,
}

/// The impostor pairs between a block of rows and all later ones.
struct Block {
    /// For each row of the block, the weighted sum of the other ends.
    weighted_sums: Matrix,
    /// For each of all rows, the total weight of its pairs.
    degrees: Vec<f32>,
    count: f64,
}

impl Sweep {
    fn block(&self, block: std::ops::Range<usize>) -> Block {
        let first = self.views.partition_point(|&view| view <= self.views[block.start]);
        let later = self.rows.view().slice(first..self.rows.nrows());
        let mut table = multiply_transposed(self.rows.view().slice(block.clone()), later);
        let (mut degrees, mut counts) = (vec![0.0; self.rows.nrows()], vec![0.0; later.nrows()]);
        let (mut distances, ones) = (vec![0.0; later.nrows()], vec![1.0; later.nrows()]);
        for (offset, row) in block.enumerate() {
            let line = table.row_mut(offset);
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    self.distances(row, first, line, &mut distances);
                    self.weigh(row, first, &distances, line, &mut counts);
                    degrees[first..].iter_mut().zip(&*line).for_each(|(sum, term)| *sum += term);
                },
            );
            degrees[row] += dot(line, &ones);
        }
        let count = counts.into_iter().map(f64::from).sum();
        Block { weighted_sums: multiply(table.view(), later), degrees, count }
    }

    /// From dot products. A row that is no rival, or was met before, is put out of reach.
    #[inline(always)]
    fn distances(&self, row: usize, first: usize, products: &[f32], out: &mut [f32]) {
        let (norm, person, view) = (self.norms[row], self.people[row], self.views[row]);
        let others =
            self.norms[first..].iter().zip(&self.people[first..]).zip(&self.views[first..]);
        for ((out, product), ((other_norm, &other), &other_view)) in
            out.iter_mut().zip(products).zip(others)
        {
            let distance = (norm + other_norm - 2.0 * product).max(0.0);
            *out = if (other != person) & (other_view > view) { distance } else { f32::MAX };
        }
    }

    /// A pair may be an impostor at both of its ends, and then counts twice.
    #[inline(always)]
    fn weigh(
        &self,
        row: usize,
        first: usize,
        distances: &[f32],
        out: &mut [f32],
        counts: &mut [f32],
    ) {
        out.fill(0.0);
        for layer in &self.perimeters {
            let (perimeter, weight, margin) = (layer[row], self.weights[row], self.margin);
            let others = layer[first..].iter().zip(&self.weights[first..]);
            let sums = out.iter_mut().zip(counts.iter_mut());
            for (((out, count), &distance), (&other_perimeter, &other_weight)) in
                sums.zip(distances).zip(others)
            {
                let here = if is_inside(distance, perimeter, margin) { weight } else { 0.0 };
                let there =
                    if is_inside(distance, other_perimeter, margin) { other_weight } else { 0.0 };
                *count += here + there;
                *out += here * closeness(distance, perimeter)
                    + there * closeness(distance, other_perimeter);
            }
        }
    }
}

#[inline(always)]
fn is_inside(distance: f32, perimeter: f32, margin: f32) -> bool {
    (perimeter > 0.0) & (distance < perimeter + margin)
}

/// `exp(-sqrt(distance / perimeter))`, in a form that the compiler can vectorize: a short series
/// for an eighth of the exponent, squared three times. It is good to 1e-5.
#[inline(always)]
fn closeness(distance: f32, perimeter: f32) -> f32 {
    let t = (distance / perimeter).min(144.0).sqrt() / -8.0;
    let series =
        1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0)))));
    series.powi(8)
}

fn squared_distance(x: &Mat, a: usize, b: usize) -> f32 {
    x.row(a).iter().zip(x.row(b)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() as f32
}
