//! The measures of one query, averaged exactly over the orders of tied distances.

use super::count::count;

/// A run of equal distances in a ranking, of which at least one is a match's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Tie {
    /// Entries that rank ahead of the run.
    before: usize,
    len: usize,
    matches: usize,
}

impl Tie {
    /// The mean rank of the run's first match.
    pub(super) fn mean_rank(self) -> f64 {
        self.before as f64 + (self.len + 1) as f64 / (self.matches + 1) as f64
    }

    /// Each rank that the run's first match can take, with its probability.
    pub(super) fn first_match(self) -> impl Iterator<Item = (usize, f64)> {
        (0..=self.len - self.matches).scan(1.0, move |none_yet, passed| {
            let here = *none_yet * self.matches as f64 / (self.len - passed) as f64;
            *none_yet -= here;
            Some((self.before + passed + 1, here))
        })
    }

    /// The same for the last match, which is the first when counted from the end.
    fn last_match(self) -> impl Iterator<Item = (usize, f64)> {
        let ends = 2 * self.before + self.len + 1;
        self.first_match().map(move |(rank, probability)| (ends - rank, probability))
    }

    /// The precision at the run's matches and just ahead of them, each summed over those matches.
    fn precisions(self, earlier_matches: usize) -> (f64, f64) {
        // Given a match at one place, each other place of the run holds one with this probability.
        let density = (self.matches - 1) as f64 / (self.len - 1).max(1) as f64;
        let (mut at, mut ahead) = (0.0, 0.0);
        for place in 0..self.len {
            let passed = self.before + place;
            let found = earlier_matches as f64 + density * place as f64;
            at += (found + 1.0) / (passed + 1) as f64;
            ahead += if passed == 0 { 1.0 } else { found / passed as f64 };
        }
        let share = self.matches as f64 / self.len as f64;
        (share * at, share * ahead)
    }
}

/// The measures of one query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct QueryScore {
    pub(super) first: Tie,
    pub(super) match_distance: f32,
    pub(super) step_ap: f64,
    pub(super) trapezoid_ap: f64,
    pub(super) inp: f64,
}

impl QueryScore {
    /// Scores `row`, in which the columns `matches` are right and the columns `ignored` do not
    /// count. Gives `None` if there is no match or a distance is not finite.
    pub(super) fn new(row: &[f32], matches: &[usize], ignored: &[usize]) -> Option<Self> {
        let sorted = |columns: &[usize]| {
            let mut distances: Vec<f32> = columns.iter().map(|&column| row[column]).collect();
            distances.sort_unstable_by(f32::total_cmp);
            distances
        };
        let (matches, ignored) = (sorted(matches), sorted(ignored));
        let runs = || matches.chunk_by(|a, b| a == b);
        let counts = count(row, &runs().map(|run| run[0]).collect::<Vec<_>>())?;
        let ties: Vec<Tie> = (runs().zip(counts))
            .map(|(run, count)| {
                let before = count.below - ignored.partition_point(|&other| other < run[0]);
                let through = count.through - ignored.partition_point(|&other| other <= run[0]);
                Tie { before, len: through - before, matches: run.len() }
            })
            .collect();

        let (mut found, mut at, mut ahead) = (0, 0.0, 0.0);
        for tie in &ties {
            let precisions = tie.precisions(found);
            (found, at, ahead) = (found + tie.matches, at + precisions.0, ahead + precisions.1);
        }
        let total = found as f64;
        Some(Self {
            first: *ties.first()?,
            match_distance: matches[0],
            step_ap: at / total,
            trapezoid_ap: (at + ahead) / (2.0 * total),
            inp: total * mean_reciprocal(ties.last()?.last_match()),
        })
    }

    /// The probability that a match ranks first.
    pub(super) fn chance_of_rank_1(&self) -> f64 {
        let Tie { before, len, matches } = self.first;
        if before == 0 { matches as f64 / len as f64 } else { 0.0 }
    }

    pub(super) fn reciprocal_rank(&self) -> f64 {
        mean_reciprocal(self.first.first_match())
    }
}

fn mean_reciprocal(ranks: impl Iterator<Item = (usize, f64)>) -> f64 {
    ranks.map(|(rank, probability)| probability / rank as f64).sum()
}
