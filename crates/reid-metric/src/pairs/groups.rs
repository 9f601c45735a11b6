//! Pairs that follow from each row's person and view.

use std::collections::BTreeMap;

use reid_core::Samples;
use reid_linalg::{Mat, Rng};

use super::Pair;

/// A row is paired with this many later images of its person, so pairs grow linearly with rows.
const REACH: usize = 16;

/// Each row's person and view. Two rows of one view are never paired.
///
/// A view is a camera. A row whose camera is unknown, or of no use, is a view of its own.
#[derive(Debug, Clone)]
pub(crate) struct Groups {
    pub(crate) people: Vec<usize>,
    pub(crate) views: Vec<usize>,
}

impl Groups {
    pub(crate) fn new(people: &[usize], samples: &Samples<'_>) -> Self {
        let cameras = samples.iter().enumerate().map(|(row, sample)| sample.camera().ok_or(row));
        let views = numbered(cameras);
        let people = numbered(people.iter());
        let repeated: Vec<_> = members(&people).into_iter().filter(|rows| rows.len() > 1).collect();
        let crosses = |rows: &&Vec<usize>| rows.iter().any(|&row| views[row] != views[rows[0]]);
        let cameras_help = 2 * repeated.iter().filter(crosses).count() >= repeated.len();
        Self { views: if cameras_help { views } else { (0..people.len()).collect() }, people }
    }

    #[inline]
    pub(super) fn are_rivals(&self, a: usize, b: usize) -> bool {
        self.people[a] != self.people[b] && self.views[a] != self.views[b]
    }

    pub(super) fn matching_pairs(&self) -> Vec<Pair> {
        let (mut pairs, mut rng) = (Vec::new(), Rng::new(0));
        for mut rows in members(&self.people) {
            // Neighbors in a track are nearly alike, so the order is broken up first.
            rng.shuffle(&mut rows);
            for (position, &row) in rows.iter().enumerate() {
                let later = rows.iter().cycle().skip(position + 1).take(REACH.min(rows.len() - 1));
                let across = later.filter(|&&other| self.views[other] != self.views[row]);
                pairs.extend(across.map(|&other| (row, other)));
            }
        }
        super::sorted(&pairs)
    }

    /// The number of pairs of rivals whose two rows have the same entry in `classes`.
    pub(super) fn rival_count_within(&self, classes: &[usize]) -> usize {
        let count = |groups: Vec<usize>| {
            let mut sizes = vec![0_usize; groups.len()];
            groups.into_iter().for_each(|group| sizes[group] += 1);
            sizes.iter().map(|size| size * size).sum::<usize>()
        };
        let [all, view, person, both] = self.partitions(classes).map(count);
        (all + both - view - person) / 2
    }

    /// For each row, the sum of `x_i - x_j` over its rivals, found without listing them.
    pub(super) fn rival_pulls(&self, x: &Mat) -> Mat {
        let mut pulls = Mat::zeros(x.nrows(), x.ncols());
        let partitions = self.partitions(&vec![0; x.nrows()]);
        for (groups, sign) in partitions.iter().zip([1.0, -1.0, -1.0, 1.0]) {
            for rows in members(groups).iter().filter(|rows| rows.len() > 1) {
                let mut sum = vec![0.0; x.ncols()];
                for &row in rows {
                    sum.iter_mut().zip(x.row(row)).for_each(|(sum, value)| *sum += value);
                }
                for &row in rows {
                    for ((pull, value), sum) in
                        pulls.row_mut(row).iter_mut().zip(x.row(row)).zip(&sum)
                    {
                        *pull += sign * (rows.len() as f64 * value - sum);
                    }
                }
            }
        }
        pulls
    }

    /// Rivals are all pairs, less those of one view or one person, plus those of both, which were
    /// taken away twice. These are the four partitions, each within `classes`.
    fn partitions(&self, classes: &[usize]) -> [Vec<usize>; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(by_view, by_person)| {
            let key = |row: usize| {
                (classes[row], by_view * self.views[row], by_person * self.people[row])
            };
            numbered((0..classes.len()).map(key))
        })
    }
}

/// Replaces each key by a number, counted from 0 in order of first appearance.
fn numbered<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = BTreeMap::new();
    keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    })
    .collect()
}

/// The rows of each numbered group.
fn members(groups: &[usize]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); groups.iter().max().map_or(0, |last| last + 1)];
    groups.iter().enumerate().for_each(|(row, &group)| members[group].push(row));
    members
}
