//! Finds the homography and the clock offset of two cameras.

use reid_core::{Context, Result};
use reid_linalg::Rng;

use super::adjust::Matches;
use super::clock;
use super::homography::Homography;
use super::meetings::Meetings;
use super::overlap::Overlap;
use super::view::{Step, TICK, View};

/// RANSAC draws this many pairs of meetings at each offset.
const DRAWS: usize = 1500;

/// It scores at most this many of their homographies against all meetings.
const SCORED: usize = 150;

/// And it refines this many of the best.
const REFINED: usize = 3;

/// Rounds of refinement for a mere candidate. The winner gets four times as many.
const ROUNDS: usize = 4;

/// Offsets within this many seconds are the same answer, not rivals.
const SAME_OFFSET: f64 = 2.5;

/// The best offset must score this many times as much as any rival.
const LEAD: f64 = 2.0;

/// The score that a rival is taken to have at least: a free homography fits any two meetings.
const FREE_SCORE: f64 = 6.0;

/// The same for a known homography, where only the clock is free.
const CLOCK_SCORE: f64 = 1.5;

/// What a refinement may change.
#[derive(Debug, Clone, Copy)]
enum Free {
    Clock,
    Floor,
    Both,
}

#[derive(Debug, Clone, Copy)]
struct Candidate {
    homography: Homography,
    offset: f64,
    score: f64,
}

/// The search of one pair of cameras.
pub(super) struct Search<'a> {
    views: [&'a View<'a>; 2],
    /// The offset around which it looks, in ticks.
    zone: i64,
    sample: Vec<Step>,
}

impl<'a> Search<'a> {
    pub(super) fn new(a: &'a View<'a>, b: &'a View<'a>) -> Self {
        Self { views: [a, b], zone: 0, sample: clock::sample(a, b, 0) }
    }

    /// The search for clocks that are set to two time zones, if they seem to be.
    pub(super) fn across_zones(a: &'a View<'a>, b: &'a View<'a>) -> Option<Self> {
        let zone = clock::zone(a, b)?;
        Some(Self { views: [a, b], zone, sample: clock::sample(a, b, zone) })
    }

    /// The overlap of the two cameras, if they have one.
    pub(super) fn afresh(&self, cx: &Context) -> Result<Option<Overlap>> {
        let mut offsets = clock::by_flow(&self.sample, self.views[1], self.zone);
        // Most clocks are right, and a small overlap may not show in the flow.
        let right = self.zone as f64 * TICK;
        if !offsets.contains(&right) {
            offsets.push(right);
        }
        let (mut rng, mut candidates) = (Rng::new(cx.seed()), Vec::new());
        for offset in offsets {
            cx.check_cancelled()?;
            candidates.extend(self.ransac(offset, Free::Both, &mut rng));
        }
        let Some(best) = best(&candidates) else { return Ok(None) };
        let best =
            self.refine(&mut self.meetings(best.offset), best.homography, 4 * ROUNDS, Free::Both);
        if best.score < LEAD * FREE_SCORE {
            return Ok(None);
        }
        // Cameras in a row along a one-way passage seem to overlap at the usual time of travel. But
        // so they do a few seconds off it, for those who walk faster or slower.
        for side in [-1.0, 1.0] {
            let offset = best.offset + side * (SAME_OFFSET + TICK / 2.0);
            candidates.extend(self.ransac(offset, Free::Floor, &mut rng));
        }
        Ok(self.accept(best, &candidates, FREE_SCORE))
    }

    /// A saved overlap with its clock set anew, if its homography still fits.
    pub(super) fn again(&self, saved: &Overlap) -> Option<Overlap> {
        let offsets = clock::by_place(&self.sample, self.views[1], self.zone, &saved.homography);
        let refine =
            |offset| self.refine(&mut self.meetings(offset), saved.homography, ROUNDS, Free::Clock);
        let candidates: Vec<_> = offsets.into_iter().map(refine).collect();
        saved.renewed(self.accept(best(&candidates)?, &candidates, CLOCK_SCORE)?)
    }

    fn meetings(&self, offset: f64) -> Meetings<'_> {
        Meetings::new(&self.sample, self.views[1], offset)
    }

    fn ransac(&self, offset: f64, free: Free, rng: &mut Rng) -> Vec<Candidate> {
        let mut meetings = self.meetings(offset);
        // Long meetings are likelier to show one person, and say more about the floor.
        let tickets: Vec<_> =
            meetings.iter().flat_map(|m| std::iter::repeat_n(m, m.len() - 2)).collect();
        let draw = |_| {
            let drawn = [(); 2].map(|()| tickets[rng.below(tickets.len())]);
            let pairs = drawn.iter().flat_map(|m| [m[0], m[m.len() / 2], m[m.len() - 1]]);
            let homography = Homography::fit(pairs.map(|pair| (meetings.spots(pair), 1.0)))?;
            let fits =
                drawn.iter().all(|m| meetings.agreement(m, &homography).is_some_and(|a| a > 0.5));
            fits.then(|| (meetings.score(&homography), homography))
        };
        let mut tried: Vec<_> =
            (0..DRAWS.min(tickets.len().pow(2))).filter_map(draw).take(SCORED).collect();
        tried.sort_by(|a, b| b.0.total_cmp(&a.0));
        let refine = |(_, homography)| {
            meetings.shift(offset - meetings.offset(), &self.sample, self.views[1]);
            self.refine(&mut meetings, homography, ROUNDS, free)
        };
        tried.into_iter().take(REFINED).map(refine).collect()
    }

    /// Finds the matches and fits what is `free` to them, in turn.
    fn refine<'s>(
        &'s self,
        meetings: &mut Meetings<'s>,
        mut homography: Homography,
        rounds: usize,
        free: Free,
    ) -> Candidate {
        for _ in 0..rounds {
            let matches = Matches::new(meetings, &homography);
            let fitted = match free {
                Free::Clock => Some((matches.clock(&homography), homography)),
                Free::Floor => matches.floor(0.0).map(|floor| (0.0, floor)),
                Free::Both => matches.clock_and_floor(),
            };
            let Some((change, floor)) = fitted else { break };
            homography = floor;
            meetings.shift(change, &self.sample, self.views[1]);
        }
        Candidate { homography, offset: meetings.offset(), score: meetings.score(&homography) }
    }

    fn accept(&self, best: Candidate, candidates: &[Candidate], least: f64) -> Option<Overlap> {
        let rivals =
            candidates.iter().filter(|other| (other.offset - best.offset).abs() > SAME_OFFSET);
        let chance = rivals.map(|rival| rival.score).fold(least, f64::max);
        if best.score < LEAD * chance {
            return None;
        }
        Overlap::measure(self.views, best.homography, best.offset)
    }
}

fn best(candidates: &[Candidate]) -> Option<Candidate> {
    candidates.iter().copied().max_by(|a, b| a.score.total_cmp(&b.score))
}
