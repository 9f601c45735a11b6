//! How each person is built up from their legs.

use reid_core::{Context, Result};

use super::scorer::{Scorer, Summary};
use crate::solver::{Group, Odds, merged, owners, union};

/// The two sides of each merge that makes `people` from their legs, taken best first.
pub(super) fn merges(
    scorer: Scorer<'_>,
    people: &[Group],
    cx: &Context,
) -> Result<Vec<[Group; 2]>> {
    let within = Within { scorer, owners: owners(people, scorer.item_count()) };
    let legs = people.iter().flat_map(|person| scorer.site.pieces.legs(person));
    let mut merges = Vec::new();
    let keep = |sides: [&[usize]; 2]| merges.push(sides.map(<[_]>::to_vec));
    let mut left = merged(&within, legs.map(<[_]>::to_vec).collect(), f32::MIN, keep, cx)?;
    // Parts of a person that are no neighbors of each other.
    left.sort_by_key(|group| within.owners[group[0]]);
    for own in left.chunk_by(|a, b| within.owners[a[0]] == within.owners[b[0]]) {
        own[1..].iter().fold(own[0].clone(), |all, next| {
            merges.push([all.clone(), next.clone()]);
            union(&all, next)
        });
    }
    Ok(merges)
}

/// The same odds, but only within each person.
struct Within<'a> {
    scorer: Scorer<'a>,
    owners: Vec<Option<usize>>,
}

impl<'a> Odds for Within<'a> {
    type Summary = Summary<'a>;

    fn item_count(&self) -> usize {
        self.owners.len()
    }

    fn neighbors(&self, item: usize) -> &[usize] {
        self.scorer.neighbors(item)
    }

    fn summary(&self, group: &[usize]) -> Summary<'a> {
        self.scorer.summary(group)
    }

    fn log_odds(&self, a: &Summary<'a>, b: &Summary<'a>) -> Result<f32> {
        match self.owners[a.pieces[0]] == self.owners[b.pieces[0]] {
            true => self.scorer.log_odds(a, b),
            false => Ok(f32::NEG_INFINITY),
        }
    }
}
