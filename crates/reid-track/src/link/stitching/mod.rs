//! Links long footage: each window of time on its own, and then the windows' people.
//!
//! A *stay* is one person within one window. Stays are joined by the same sum of evidence as anything
//! else, with beliefs that are learned from them. They are never divided again.

mod joining;
mod stays;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use reid_core::{Context, FittedCue, Result, Tracklet};

use super::explaining::Decision;
use super::graph::{Edge, checked};
use super::windows::Windows;
use super::{Problem, Solution};
use joining::Joining;
use stays::Stays;

pub(super) fn solve(problem: &Problem<'_>, windows: &Windows, cx: &Context) -> Result<Solution> {
    let alone =
        |tracklets: &[Tracklet], cx: &Context| Problem { tracklets, ..problem.clone() }.solve(cx);
    let mut stays = Stays::of(windows.map("linking", problem.tracklets, alone, cx)?);
    stays.follow_tracks(problem, windows)?;
    let samples = stays.samples(problem);
    let (mut graphs, mut cues) = (Vec::new(), Vec::new());
    for cue in &problem.cues {
        match between_stays(&**cue, problem.tracklets, &stays)? {
            Some(edges) => graphs.push((cue.name(), edges)),
            None => cues.push(cue.clone()),
        }
    }
    let of_samples = Problem { tracklets: &samples.tracklets, cues, ..problem.clone() };
    let joining = Joining { problem: of_samples, samples: &samples.of_stays, graphs };
    let joined = joining.solve(&stays.of_windows, cx)?;

    let people = stays.of_tracklets.iter().map(|&own| joined.people[own?]);
    let people = Vec::from_iter(people);
    let placed = |all: Vec<Decision>| all.into_iter().map(|own| own.placed(&samples.places));
    Ok(Solution {
        duplicates: duplicates(problem.tracklets, &people, stays.duplicates),
        people,
        links: stays.links.into_iter().chain(placed(joined.links)).collect(),
        near_misses: placed(joined.near_misses).collect(),
        long_shots: placed(joined.long_shots).collect(),
        ..joined
    })
}

/// All that a cue of neighbors says of each two stays, in order. `None` for a cue that speaks of any two.
fn between_stays(
    cue: &dyn FittedCue,
    tracklets: &[Tracklet],
    stays: &Stays,
) -> Result<Option<Vec<Edge>>> {
    let Some(mut pairs) = cue.pairs(tracklets) else { return Ok(None) };
    let ends = |pair: [usize; 2]| {
        let [a, b] = pair.map(|at| *stays.of_tracklets.get(at)?);
        a.zip(b).filter(|(a, b)| a != b).map(|(a, b)| [a.min(b), a.max(b)])
    };
    pairs.retain(|&pair| ends(pair).is_some());
    let log_odds = |&[a, b]: &[usize; 2]| checked(cue, cue.log_odds(&tracklets[a], &tracklets[b]));
    let log_odds: Vec<_> = pairs.par_iter().map(log_odds).collect::<Result<_>>()?;
    let mut totals = BTreeMap::<_, f32>::new();
    for (ends, log_odds) in pairs.into_iter().filter_map(ends).zip(log_odds) {
        *totals.entry(ends).or_default() += log_odds;
    }
    Ok(Some(totals.into_iter().collect()))
}

/// The `known` duplicates, and the second boxes in a frame that joining stays has given to `people`.
fn duplicates(
    tracklets: &[Tracklet],
    people: &[Option<usize>],
    mut known: Vec<[usize; 2]>,
) -> Vec<[usize; 2]> {
    known.sort_unstable();
    let owner = |&at: &usize| (people[at], tracklets[at].camera_id());
    let mut order = Vec::from_iter((0..tracklets.len()).filter(|&at| people[at].is_some()));
    order.sort_by_key(owner);
    let mut new = Vec::new();
    for own in order.chunk_by(|a, b| owner(a) == owner(b)) {
        let mut taken = HashSet::new();
        for &at in own {
            let boxes = tracklets[at].sightings().iter().enumerate();
            let boxes = boxes.filter(|&(place, _)| known.binary_search(&[at, place]).is_err());
            let late = boxes.filter(|(_, own)| !taken.insert(own.time()));
            new.extend(late.map(|(place, _)| [at, place]));
        }
    }
    known.extend(new);
    known.sort_unstable();
    known
}
