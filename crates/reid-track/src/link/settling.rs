//! Finds the people under beliefs that no longer change.

use reid_core::{Context, Result};

use super::scorer::Scorer;
use super::tree;
use crate::solver::{Group, forced, merged, moved};

const MOST_ROUNDS: usize = 8;

/// A leg is tried with cuts in up to this many places.
const MOST_CUTS: usize = 16;

pub(super) fn people(scorer: Scorer<'_>, cx: &Context) -> Result<Vec<Group>> {
    let (site, least) = (scorer.site, scorer.site.problem.caution);
    let mut people = merged(&scorer, site.sure_groups.clone(), least, |_| {}, cx)?;
    for _ in 0..MOST_ROUNDS {
        let shifted = moved(&scorer, people.clone(), &parts(scorer, &people, cx)?, least, cx)?;
        let parts = parts(scorer, &shifted, cx)?;
        let shifted = forced(&scorer, shifted, &parts, least, cx)?;
        if shifted == people {
            break;
        }
        people = merged(&scorer, shifted, least, |_| {}, cx)?;
    }
    Ok(people)
}

/// What may change sides: each piece, each sure group, the start or the end of each leg, and each
/// branch of a person.
fn parts(scorer: Scorer<'_>, people: &[Group], cx: &Context) -> Result<Vec<Group>> {
    let site = scorer.site;
    let mut parts = site.sure_groups.clone();
    parts.extend((0..site.pieces.len()).map(|piece| vec![piece]));
    for leg in people.iter().flat_map(|person| site.pieces.legs(person)) {
        let cuts = (0..leg.len()).step_by(leg.len().div_ceil(MOST_CUTS));
        let sides = cuts.flat_map(|at| [&leg[..at], &leg[at..]]);
        parts.extend(sides.filter(|side| !side.is_empty()).map(<[_]>::to_vec));
    }
    // Moving the larger side of a merge would do much the same, at a far higher cost.
    let smaller = |[a, b]: [Group; 2]| if a.len() <= b.len() { a } else { b };
    parts.extend(tree::merges(scorer, people, cx)?.into_iter().map(smaller));
    parts.sort_unstable();
    parts.dedup();
    Ok(parts)
}
