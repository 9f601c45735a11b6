//! Which pairs of rows a learner pulls together, and which it pushes apart.

mod groups;
mod scatter;

pub(crate) use groups::Groups;
use reid_core::{Context, Error, Event, Result, Rows, Supervision, TrainingSet};
use reid_linalg::{Mat, Rng};
pub(crate) use scatter::{add_pulls, scatter_from_pulls, weighted_scatter};

/// Two row numbers, the lower first.
pub(crate) type Pair = (usize, usize);

/// The matching pairs of a training set, and its *rivals*: rows known to show different people.
///
/// Where people are seen by several cameras, only pairs across cameras count, since those are what
/// a search compares. Pairs of identical rows teach nothing, and are left out.
#[derive(Debug, Clone)]
pub(crate) struct Pairs {
    matching: Vec<Pair>,
    rivals: Rivals,
    /// For each row, the first row that is identical to it.
    originals: Vec<usize>,
}

/// How the rivals are known.
#[derive(Debug, Clone)]
pub(crate) enum Rivals {
    /// From each row's person and view.
    Labeled(Groups),
    /// From the user's list, sorted.
    Listed(Vec<Pair>),
}

impl Pairs {
    /// Fails unless there is a matching pair and a pair of rivals. Reports the skipped pairs.
    pub(crate) fn of(data: &TrainingSet<'_>, cx: &Context) -> Result<Self> {
        cx.check_cancelled()?;
        let rows = data.samples().rows();
        let (matching, rivals) = match data.supervision() {
            Supervision::People(people) => {
                let groups = Groups::new(people, data.samples());
                (groups.matching_pairs(), Rivals::Labeled(groups))
            }
            Supervision::Pairs { same, different } => {
                (sorted(same), Rivals::Listed(sorted(different)))
            }
            _ => {
                return Err(Error::input(
                    "this learner needs person labels, or pairs marked same and different",
                ));
            }
        };
        Self::checked(rows, matching, rivals, cx)
    }

    /// The pairs of rows whose people and views are already settled.
    pub(crate) fn of_groups(rows: Rows<'_>, groups: Groups) -> Result<Self> {
        Self::checked(rows, groups.matching_pairs(), Rivals::Labeled(groups), &Context::new())
    }

    fn checked(
        rows: Rows<'_>,
        mut matching: Vec<Pair>,
        mut rivals: Rivals,
        cx: &Context,
    ) -> Result<Self> {
        let originals = originals(rows);
        let mut skipped = drop_identical(&mut matching, &originals);
        if matching.is_empty() {
            return Err(Error::input(match skipped {
                0 => "there is no matching pair: training needs two images of at least one person",
                _ => "there is no matching pair to learn from: each is two identical rows",
            }));
        }
        let has_rivals = match &mut rivals {
            Rivals::Labeled(groups) => {
                let identical = groups.rival_count_within(&originals);
                skipped += identical;
                groups.rival_count_within(&vec![0; rows.nrows()]) > identical
            }
            Rivals::Listed(pairs) => {
                if let Some((a, b)) = pairs.iter().find(|pair| matching.binary_search(pair).is_ok())
                {
                    let problem = format!("pair ({a}, {b}) is marked both same and different");
                    return Err(Error::input(problem));
                }
                skipped += drop_identical(pairs, &originals);
                !pairs.is_empty()
            }
        };
        if !has_rivals {
            return Err(Error::input(
                "there is no non-matching pair: training needs at least two different people",
            ));
        }
        if skipped > 0 {
            cx.emit(&Event::SkippedPairs(skipped));
        }
        Ok(Self { matching, rivals, originals })
    }

    /// The pairs that show one person, sorted. A row is in at most 32, unless the user listed more.
    pub(crate) fn matching(&self) -> &[Pair] {
        &self.matching
    }

    /// For each row, the rows that it matches.
    pub(crate) fn matches_by_row(&self) -> Vec<Vec<usize>> {
        let mut matches = vec![Vec::new(); self.originals.len()];
        for &(a, b) in &self.matching {
            matches[a].push(b);
            matches[b].push(a);
        }
        matches
    }

    /// How the rivals are known.
    pub(crate) fn rivals(&self) -> &Rivals {
        &self.rivals
    }

    /// Whether the two rows are known to show different people, and should be pushed apart.
    #[inline]
    pub(crate) fn are_rivals(&self, a: usize, b: usize) -> bool {
        match &self.rivals {
            Rivals::Labeled(groups) => {
                groups.are_rivals(a, b) && self.originals[a] != self.originals[b]
            }
            Rivals::Listed(pairs) => pairs.binary_search(&(a.min(b), a.max(b))).is_ok(),
        }
    }

    /// The rivals of `row`, in order.
    pub(crate) fn rivals_of(&self, row: usize) -> impl Iterator<Item = usize> {
        (0..self.originals.len()).filter(move |&other| self.are_rivals(row, other))
    }

    /// At least one and at most `count` distinct pairs of rivals, drawn at random, and sorted.
    pub(crate) fn sample_rivals(&self, count: usize, rng: &mut Rng) -> Vec<Pair> {
        let rows = self.originals.len();
        let mut pairs = match &self.rivals {
            Rivals::Listed(pairs) => pairs.clone(),
            Rivals::Labeled(_) => {
                let draws = std::iter::repeat_with(|| (rng.below(rows), rng.below(rows)));
                let drawn = draws.filter(|&(a, b)| self.are_rivals(a, b));
                sorted(&drawn.take(2 * count.max(1)).collect::<Vec<_>>())
            }
        };
        rng.shuffle(&mut pairs);
        pairs.truncate(count.max(1));
        sorted(&pairs)
    }

    /// `C_S`: the mean of `(x_i - x_j)(x_i - x_j)'` over the matching pairs.
    pub(crate) fn matching_scatter(&self, x: &Mat) -> Mat {
        mean_scatter(x, &self.matching)
    }

    /// `C_D`: the mean of `(x_i - x_j)(x_i - x_j)'` over all pairs of rivals.
    pub(crate) fn rival_scatter(&self, x: &Mat) -> Mat {
        match &self.rivals {
            Rivals::Labeled(groups) => {
                let count = groups.rival_count_within(&vec![0; x.nrows()])
                    - groups.rival_count_within(&self.originals);
                scatter_from_pulls(x, &groups.rival_pulls(x)) * (count as f64).recip()
            }
            Rivals::Listed(pairs) => mean_scatter(x, pairs),
        }
    }
}

fn mean_scatter(x: &Mat, pairs: &[Pair]) -> Mat {
    let weight = (pairs.len() as f64).recip();
    weighted_scatter(x, pairs.iter().map(|&pair| (pair, weight)))
}

fn sorted(pairs: &[(usize, usize)]) -> Vec<Pair> {
    let mut pairs: Vec<Pair> = pairs.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Returns how many were dropped.
fn drop_identical(pairs: &mut Vec<Pair>, originals: &[usize]) -> usize {
    let before = pairs.len();
    pairs.retain(|&(a, b)| originals[a] != originals[b]);
    before - pairs.len()
}

fn originals(rows: Rows<'_>) -> Vec<usize> {
    // Adding zero turns -0 into 0.
    let bits = |row: usize| rows.row(row).iter().map(|value| (value + 0.0).to_bits());
    let mut order: Vec<usize> = (0..rows.nrows()).collect();
    order.sort_by(|&a, &b| bits(a).cmp(bits(b)));
    let mut originals = vec![0; rows.nrows()];
    for identical in order.chunk_by(|&a, &b| rows.row(a) == rows.row(b)) {
        identical.iter().for_each(|&row| originals[row] = identical[0]);
    }
    originals
}
