//! Joins the people of each two neighboring windows, then those of each two such runs, and so on.
//!
//! All at once, somebody who stays all day would be hundreds of stays that are each other's rivals, and
//! none would stand out.

use std::collections::HashMap;
use std::ops::Range;

use reid_core::{Context, Result, Time, Tracklet};

use super::stays::telling;
use crate::link::corrections::CORRECTIONS;
use crate::link::explaining::{Decision, Explainer};
use crate::link::graph::Edge;
use crate::link::scorer::Scorer;
use crate::link::site::Site;
use crate::link::{Problem, Solution, learning, routes};
use crate::solver::{Group, merged, owners};

/// What holds the legs of a person together. It is above what cues add up to, and below a correction.
pub(super) const JOINED_BEFORE: (&str, f32) = ("window", 1e5);

/// Legs with no more seconds between them are one visit.
const LONGEST_GAP: f64 = 5.0;

pub(super) struct Joining<'a> {
    /// Its tracklets are the samples, and its cues those that speak of any two.
    pub(super) problem: Problem<'a>,
    /// Those of each stay.
    pub(super) samples: &'a [Group],
    /// What each cue of neighbors says of two stays, in order of the first.
    pub(super) graphs: Vec<(&'a str, Vec<Edge>)>,
}

impl Joining<'_> {
    /// Gives the person of each stay, and decisions between samples. `windows` has the stays of each.
    pub(super) fn solve(&self, windows: &[Range<usize>], cx: &Context) -> Result<Solution> {
        let alone = |stays: &Range<usize>| Vec::from_iter(stays.clone().map(|stay| vec![stay]));
        let mut runs = Vec::from_iter(windows.iter().map(alone).filter(|run| !run.is_empty()));
        let (mut last, mut links) = (Solution::of_nobody(&self.problem), Vec::new());
        let (mut done, total) = (0, runs.len());
        while runs.len() > 1 || done < total.min(1) {
            let is_last = runs.len() <= 2;
            for pair in std::mem::take(&mut runs).chunks(2) {
                cx.progress("joining", done.min(total), total)?;
                let people;
                (people, last) = self.join(&pair.concat(), is_last, &cx.silent())?;
                links.append(&mut last.links);
                runs.push(people);
                done += 1;
            }
        }
        Ok(Solution { people: owners(&runs.concat(), self.samples.len()), links, ..last })
    }

    /// Gives the stays of those that `people` turn out to be, and why. Only the last join has near
    /// misses and travel times, as those of the others would be replaced.
    fn join(
        &self,
        people: &[Group],
        is_last: bool,
        cx: &Context,
    ) -> Result<(Vec<Group>, Solution)> {
        let mut chosen = Vec::new();
        for (person, stays) in people.iter().enumerate() {
            let legs = stays.iter().flat_map(|&stay| &self.samples[stay]).map(|&at| at..at + 1);
            chosen.extend(telling(legs.collect(), &self.problem).map(|leg| (leg.start, person)));
        }
        chosen.sort_unstable();
        let mut groups = vec![Vec::new(); people.len()];
        chosen.iter().enumerate().for_each(|(piece, &(_, person))| groups[person].push(piece));
        let places = Vec::from_iter(chosen.iter().map(|own| own.0));
        let tracklets = Vec::from_iter(places.iter().map(|&at| self.problem.tracklets[at].clone()));

        let problem = Problem { tracklets: &tracklets, ..self.problem.clone() };
        let mut site = Site::of(&problem, cx)?;
        self.add_neighbors(&mut site, people, &groups);
        // Learning starts from single legs, whose looks vary far more than the means of people do.
        // It must find for itself who came back, or it would take that to be rare.
        site.add(JOINED_BEFORE.0, groups.iter().flat_map(|own| visits(own, &tracklets)).collect());
        let beliefs = &learning::learn(&site, cx)?.0;
        let within = groups.iter().flat_map(|own| own.array_windows());
        site.add(JOINED_BEFORE.0, within.map(|&pair| (pair, JOINED_BEFORE.1)).collect());
        let merge = |site: &Site<'_>| {
            merged(&Scorer { site, beliefs }, groups.clone(), problem.caution, |_| {}, cx)
        };
        let mut found = merge(&site)?;
        let pins = problem.corrections.same_edges(&site.pieces, &found);
        if !pins.is_empty() {
            site.add(CORRECTIONS, pins);
            found = merge(&site)?;
        }

        let explainer = Explainer::new(Scorer { site: &site, beliefs }, &found);
        let mut links = explainer.links(&found, cx)?;
        links.retain(|link| link.evidence().shares().all(|(cue, _)| cue != JOINED_BEFORE.0));
        let placed = |all: Vec<Decision>| all.into_iter().map(|own| own.placed(&places)).collect();
        let mut solution = Solution {
            person_count: found.len(),
            links: placed(links),
            ..Solution::of_nobody(&problem)
        };
        if is_last {
            [solution.near_misses, solution.long_shots] = explainer.misses()?.map(placed);
            solution.travel_times = routes::travel_times(&site, &found);
        }
        let (owner, mut stays) = (owners(&found, tracklets.len()), vec![Vec::new(); found.len()]);
        for (own, group) in people.iter().zip(&groups) {
            owner[group[0]].into_iter().for_each(|person| stays[person].extend(own));
        }
        Ok((stays, solution))
    }

    /// Adds what the cues of neighbors say of `people`, whose pieces are `groups`.
    fn add_neighbors<'a>(&'a self, site: &mut Site<'a>, people: &[Group], groups: &[Group]) {
        let firsts = people.iter().zip(groups);
        let firsts = firsts.flat_map(|(stays, own)| stays.iter().map(|&stay| (stay, own[0])));
        let piece_of = HashMap::<_, _>::from_iter(firsts);
        // Neighboring runs have all the stays from the earliest on.
        let earliest = piece_of.keys().min().copied().unwrap_or(0);
        for (name, edges) in &self.graphs {
            let start = |stay: usize| edges.partition_point(|edge| edge.0[0] < stay);
            let edges = edges[start(earliest)..start(earliest + piece_of.len())].iter();
            let edges = edges.filter_map(|&([a, b], log_odds)| {
                let [a, b] = [*piece_of.get(&a)?, *piece_of.get(&b)?];
                (a != b).then_some(([a, b], log_odds))
            });
            site.add(name, edges.collect());
        }
    }
}

/// The edges between those of one person's `legs` that follow each other closely.
fn visits(legs: &[usize], tracklets: &[Tracklet]) -> Vec<Edge> {
    let timed = legs.iter().filter_map(|&at| Some((tracklets[at].span()?, at)));
    let mut timed = Vec::from_iter(timed);
    timed.sort_unstable();
    let (mut edges, mut end) = (Vec::new(), Time::MIN);
    for &[(before, a), (span, b)] in timed.array_windows() {
        end = end.max(before.end());
        if span.start() - end <= LONGEST_GAP {
            edges.push(([a, b], JOINED_BEFORE.1));
        }
    }
    edges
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
