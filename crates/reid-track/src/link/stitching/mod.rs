//! Links long footage: each window of time on its own, and then the windows' people.
//!
//! A *stay* is one person within one window. Stays are joined by the same sum of evidence as anything
//! else, with beliefs that are learned from them. They are never divided again.

mod stays;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use reid_core::{Context, FittedCue, Result, Tracklet};

use super::corrections::CORRECTIONS;
use super::explaining::{Decision, Explainer};
use super::graph::{Edge, checked};
use super::scorer::Scorer;
use super::site::Site;
use super::windows::Windows;
use super::{Problem, Solution, learning, routes};
use crate::solver::{Group, merged, owners};
use stays::{Samples, Stays};

/// What holds the legs of a stay together. It is above what cues add up to, and below a correction.
const WITHIN_STAY: (&str, f32) = ("window", 1e5);

pub(super) fn solve(problem: &Problem<'_>, windows: &Windows, cx: &Context) -> Result<Solution> {
    let alone =
        |tracklets: &[Tracklet], cx: &Context| Problem { tracklets, ..problem.clone() }.solve(cx);
    let mut stays = Stays::of(windows.map("linking", problem.tracklets, alone, cx)?);
    stays.follow_tracks(problem, windows)?;
    let samples = stays.samples(problem);
    let joined = match samples.tracklets.is_empty() {
        true => Solution::of_nobody(problem),
        false => join(problem, &stays, &samples, cx)?,
    };
    let person_of = |stay: usize| joined.people[samples.of_stays[stay][0]];
    let people = Vec::from_iter(stays.of_tracklets.iter().map(|own| own.and_then(person_of)));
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

/// Who is who among the `samples`, each of which is a piece of its own.
fn join(problem: &Problem<'_>, stays: &Stays, samples: &Samples, cx: &Context) -> Result<Solution> {
    let (mut graphs, mut cues) = (Vec::new(), Vec::new());
    for (done, cue) in problem.cues.iter().enumerate() {
        cx.progress("joining", done, problem.cues.len())?;
        match between_stays(&**cue, problem.tracklets, stays, samples)? {
            Some(edges) => graphs.push((cue.name(), edges)),
            None => cues.push(cue.clone()),
        }
    }
    let within = samples.of_stays.iter().flat_map(|own| own.array_windows());
    graphs.push((WITHIN_STAY.0, within.map(|&pair| (pair, WITHIN_STAY.1)).collect()));

    let problem = Problem { tracklets: &samples.tracklets, cues, ..problem.clone() };
    let mut site = Site::of(&problem, &cx.silent())?;
    graphs.into_iter().for_each(|(name, edges)| site.add(name, edges));
    // Learning starts from single legs, whose looks vary far more than the means of stays do.
    let beliefs = &learning::learn(&site, cx)?.0;
    let merge = |site: &Site<'_>| -> Result<Vec<Group>> {
        merged(&Scorer { site, beliefs }, samples.of_stays.clone(), problem.caution, |_| {}, cx)
    };
    let mut people = merge(&site)?;
    let pins = problem.corrections.same_edges(&site.pieces, &people);
    if !pins.is_empty() {
        site.add(CORRECTIONS, pins);
        people = merge(&site)?;
    }

    let explainer = Explainer::new(Scorer { site: &site, beliefs }, &people);
    let ([near_misses, long_shots], mut links) =
        (explainer.misses()?, explainer.links(&people, cx)?);
    links.retain(|link| link.evidence().shares().all(|(cue, _)| cue != WITHIN_STAY.0));
    Ok(Solution {
        people: owners(&people, site.pieces.len()),
        person_count: people.len(),
        links,
        near_misses,
        long_shots,
        travel_times: routes::travel_times(&site, &people),
        ..Solution::of_nobody(&problem)
    })
}

/// All that a cue of neighbors says of two stays, as an edge between a sample of each. `None` for a
/// cue that speaks of any two.
fn between_stays(
    cue: &dyn FittedCue,
    tracklets: &[Tracklet],
    stays: &Stays,
    samples: &Samples,
) -> Result<Option<Vec<Edge>>> {
    let Some(mut pairs) = cue.pairs(tracklets) else { return Ok(None) };
    let ends = |pair: [usize; 2]| {
        let [a, b] = pair.map(|at| Some(samples.of_stays[(*stays.of_tracklets.get(at)?)?][0]));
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

impl Solution {
    fn of_nobody(problem: &Problem<'_>) -> Self {
        Self {
            people: Vec::new(),
            duplicates: Vec::new(),
            person_count: 0,
            links: Vec::new(),
            near_misses: Vec::new(),
            long_shots: Vec::new(),
            travel_times: problem.travel.clone().unwrap_or_default(),
        }
    }
}
