//! Rewrites each person's rows as their mean and the ways in which they differ.

use std::ops::Range;

use reid_core::{Matrix, Result, Rows};

use crate::composite::Person;

/// An invertible change of rows. Someone with `n` images gets `n - 1` rows of differences, whose
/// outer products add up to the mean of `(x - z)(x - z)'` over their matching pairs, and then one
/// row with their mean. Matching pairs cross cameras, unless only one camera saw the person.
///
/// The number of pairs grows with `n²`; this form keeps the scatter's factor at its true rank, and
/// gives a long track no more weight than a short one.
#[derive(Debug)]
pub(super) struct Contrasts {
    people: Vec<Person>,
    places: Vec<Range<usize>>,
}

impl Contrasts {
    pub(super) fn new(people: Vec<Person>) -> Self {
        let places = people.iter().scan(0, |end, person| {
            let start = std::mem::replace(end, *end + person.image_count());
            Some(start..*end)
        });
        Self { places: places.collect(), people }
    }

    pub(super) fn people(&self) -> &[Person] {
        &self.people
    }

    /// The rows of [`apply`](Self::apply) that hold the differences of `people`.
    pub(super) fn differences(&self, people: &[usize]) -> Vec<usize> {
        people.iter().flat_map(|&who| self.places[who].start..self.places[who].end - 1).collect()
    }

    /// The rows of [`apply`](Self::apply) that hold the means of `people`.
    pub(super) fn means(&self, people: &[usize]) -> Vec<usize> {
        people.iter().map(|&who| self.places[who].end - 1).collect()
    }

    /// The differences of one person, and then their mean.
    pub(super) fn of_person(&self, person: usize, rows: Rows<'_>) -> Matrix {
        let mut own = Matrix::zeros(self.places[person].len(), rows.ncols());
        contrast(&self.people[person], rows, own.as_mut_slice());
        own
    }

    /// The mean of each of `people`.
    pub(super) fn mean_rows(&self, people: &[usize], rows: Rows<'_>) -> Result<Matrix> {
        let people = people.iter().map(|&who| &self.people[who]);
        let means = people.flat_map(|person| mean_of(rows, person.rows(), person.image_count()));
        Matrix::new(means.collect(), rows.ncols())
    }

    pub(super) fn apply(&self, rows: Rows<'_>) -> Matrix {
        let dim = rows.ncols();
        let mut contrasts = Matrix::zeros(rows.nrows(), dim);
        for (person, place) in self.people.iter().zip(&self.places) {
            let out = &mut contrasts.as_mut_slice()[place.start * dim..place.end * dim];
            contrast(person, rows, out);
        }
        contrasts
    }
}

fn mean_of(rows: Rows<'_>, indices: impl Iterator<Item = usize>, count: usize) -> Vec<f32> {
    let (mut mean, share) = (vec![0.0; rows.ncols()], 1.0 / count as f32);
    for index in indices {
        mean.iter_mut().zip(rows.row(index)).for_each(|(mean, value)| *mean += share * value);
    }
    mean
}

/// With `n_k` of the `n` images in camera `k`, the pairs across cameras scatter like the rows
/// `√(n - n_k) (x - mean_k) + √n (mean_k - mean)`. Those add up to zero, so a reflection can move
/// the last of them into the others.
fn contrast(person: &Person, rows: Rows<'_>, out: &mut [f32]) {
    let (count, dim) = (person.image_count(), rows.ncols());
    let mean = mean_of(rows, person.rows(), count);
    let partners = |view: &Vec<usize>| count - if person.views.len() > 1 { view.len() } else { 1 };
    let pairs = person.views.iter().map(|view| view.len() * partners(view)).sum::<usize>() / 2;
    let weight = |share: usize| (share as f32 / pairs.max(1) as f32).sqrt();
    let between = weight(count);
    let mut outputs = out.chunks_exact_mut(dim);
    for view in &person.views {
        let within = if person.views.len() > 1 { weight(partners(view)) } else { between };
        let view_mean = mean_of(rows, view.iter().copied(), view.len());
        for (&row, out) in view.iter().zip(&mut outputs) {
            let terms = rows.row(row).iter().zip(&view_mean).zip(&mean);
            for (out, ((value, view_mean), mean)) in out.iter_mut().zip(terms) {
                *out = within * (value - view_mean) + between * (view_mean - mean);
            }
        }
    }
    let (differences, last) = out.split_at_mut((count - 1) * dim);
    let share = 1.0 / ((count as f32).sqrt() + 1.0);
    for row in differences.chunks_exact_mut(dim) {
        row.iter_mut().zip(&*last).for_each(|(value, last)| *value -= share * last);
    }
    last.copy_from_slice(&mean);
}

#[cfg(test)]
mod tests {
    use reid_linalg::{Mat, Rng};

    use super::*;

    #[test]
    fn differences_scatter_like_the_matching_pairs() {
        let mut rng = Rng::new(1);
        let rows = Matrix::from_fn(6, 3, |_, _| rng.normal() as f32);
        for views in [vec![vec![0, 1, 2, 3, 4, 5]], vec![vec![0, 3, 4], vec![1], vec![2, 5]]] {
            let view_of = |row| views.iter().position(|view| view.contains(&row));
            let pairs = (0..6).flat_map(|a| (0..a).map(move |b| (a, b)));
            let pairs: Vec<_> =
                pairs.filter(|&(a, b)| views.len() == 1 || view_of(a) != view_of(b)).collect();
            let gaps = Mat::from_fn(pairs.len(), 3, |pair, column| {
                f64::from(rows.row(pairs[pair].0)[column] - rows.row(pairs[pair].1)[column])
            });
            let expected = gaps.scatter() * (1.0 / pairs.len() as f64);

            let contrasts = Contrasts::new(vec![Person { views }]).apply(rows.view());
            let found = Mat::from_rows(contrasts.view().slice(0..5)).scatter();
            assert!((found - &expected).norm() < 1e-5);
        }
    }
}
