//! The people of all windows, before any is known to be another.

use std::cmp::Reverse;
use std::ops::Range;

use reid_core::{Result, Tracklet};

use crate::link::explaining::Decision;
use crate::link::graph::checked;
use crate::link::pieces::pooled;
use crate::link::windows::Windows;
use crate::link::{Problem, SURE, Solution};
use crate::solver::Group;

/// A person is known by this many of their clearest legs. With many more, somebody's own legs would be
/// their nearest rivals.
const MOST_LEGS: usize = 5;

/// All places are among the tracklets of the whole footage.
#[derive(Debug, Default)]
pub(super) struct Stays {
    count: usize,
    /// The stays of each window.
    pub(super) of_windows: Vec<Range<usize>>,
    /// The stay of each tracklet that is somebody's.
    pub(super) of_tracklets: Vec<Option<usize>>,
    pub(super) duplicates: Vec<[usize; 2]>,
    pub(super) links: Vec<Decision>,
}

/// The legs that stand for the stays.
#[derive(Debug)]
pub(super) struct Samples {
    /// Each as one tracklet.
    pub(super) tracklets: Vec<Tracklet>,
    /// The place of the tracklet in the middle of each.
    pub(super) places: Vec<usize>,
    /// The samples of each stay, of which there is at least one.
    pub(super) of_stays: Vec<Group>,
}

impl Stays {
    /// Takes the places of each window's tracklets, and its solution.
    pub(super) fn of(windows: Vec<(&[usize], Solution)>) -> Self {
        let of_tracklets = vec![None; windows.iter().map(|own| own.0.len()).sum()];
        let mut all = Self { of_tracklets, ..Self::default() };
        for (places, Solution { people, person_count, duplicates, links, .. }) in windows {
            for (&at, person) in places.iter().zip(people) {
                all.of_tracklets[at] = person.map(|person| all.count + person);
            }
            all.of_windows.push(all.count..all.count + person_count);
            all.count += person_count;
            all.duplicates.extend(duplicates.into_iter().map(|[at, place]| [places[at], place]));
            all.links.extend(links.into_iter().map(|link| link.placed(places)));
        }
        all
    }

    /// A window takes the end of somebody's track for a scrap, and somebody who stands still throughout
    /// for furniture. So a stay goes on into other windows for as long as its track surely does.
    pub(super) fn follow_tracks(&mut self, problem: &Problem<'_>, windows: &Windows) -> Result<()> {
        let (tracklets, window_of) = (problem.tracklets, windows.owners());
        let forwards = (1..tracklets.len()).map(|at| [at - 1, at]);
        let mut last_followed = None;
        for [from, to] in forwards.clone().chain(forwards.rev().map(|[a, b]| [b, a])) {
            let (a, b) = (&tracklets[from], &tracklets[to]);
            let is_open = self.of_tracklets[from].is_some() && self.of_tracklets[to].is_none();
            let is_beyond = window_of[from] != window_of[to] || last_followed == Some(from);
            if is_open && is_beyond && a.track() == b.track() {
                let shares = problem.cues.iter().map(|cue| checked(&**cue, cue.log_odds(a, b)));
                if shares.sum::<Result<f32>>()? > SURE {
                    (self.of_tracklets[to], last_followed) = (self.of_tracklets[from], Some(to));
                }
            }
        }
        Ok(())
    }

    pub(super) fn samples(&self, problem: &Problem<'_>) -> Samples {
        let tracklets = problem.tracklets;
        let mut chosen = Vec::new();
        for (stay, legs) in self.legs(tracklets).into_iter().enumerate() {
            chosen.extend(telling(legs, problem).map(|leg| (leg, stay)));
        }
        chosen.sort_by_key(|(leg, _)| leg.start);
        let mut of_stays = vec![Vec::new(); self.count];
        chosen.iter().enumerate().for_each(|(sample, &(_, stay))| of_stays[stay].push(sample));
        Samples {
            tracklets: chosen.iter().map(|(leg, _)| pooled(&tracklets[leg.clone()])).collect(),
            places: chosen.iter().map(|(leg, _)| leg.start.midpoint(leg.end)).collect(),
            of_stays,
        }
    }

    /// For each stay, the runs of its tracklets that are of one track.
    fn legs(&self, tracklets: &[Tracklet]) -> Vec<Vec<Range<usize>>> {
        let owner = |at: usize| (tracklets[at].track(), self.of_tracklets[at]);
        let mut legs = vec![Vec::new(); self.count];
        for run in Vec::from_iter(0..tracklets.len()).chunk_by(|&a, &b| owner(a) == owner(b)) {
            if let Some(stay) = self.of_tracklets[run[0]] {
                legs[stay].push(run[0]..run[0] + run.len());
            }
        }
        legs
    }
}

/// The clearest of one person's `legs`, and all of which a correction speaks.
pub(super) fn telling(
    mut legs: Vec<Range<usize>>,
    problem: &Problem<'_>,
) -> impl Iterator<Item = Range<usize>> {
    let Problem { tracklets, corrections, .. } = problem;
    legs.sort_by_cached_key(|leg| merit(&tracklets[leg.clone()]));
    let is_wanted = |(rank, leg): &(usize, Range<usize>)| {
        *rank < MOST_LEGS || corrections.speaks_of(&tracklets[leg.start])
    };
    legs.into_iter().enumerate().filter(is_wanted).map(|own| own.1)
}

/// Orders legs: those with codes come first, and among them the clearest.
fn merit(leg: &[Tracklet]) -> Reverse<(bool, u32)> {
    let seconds: f32 = leg.iter().map(Tracklet::clear_seconds).sum();
    Reverse((leg.iter().any(|own| !own.code().is_empty()), seconds.to_bits()))
}
