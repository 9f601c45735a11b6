//! Somebody leaves one view at this place, and soon enters another at that one.
//!
//! For each route, a kernel density over the exit's place, the entry's place and the gap tells how
//! often such an exit is followed by such an entry. Over how often anybody enters there, that gives
//! the odds that the two are one person. Which exits and entries belong together is found with the
//! density by expectation maximization, and no pair counts towards its own odds.

use std::collections::BTreeMap;

use rayon::prelude::*;
use reid_core::{CameraId, Result, Sighting, Span, Tracklet};

use super::motion::LONGEST_GAP;
use crate::statistics::{evenly, highest};

/// The gaps that are looked at. Longer walks are left to the travel times.
const GAPS: std::ops::Range<f64> = -1.0..20.0;

/// Each exit is tried with this many entries, those that look most like it.
const ENTRIES_PER_EXIT: usize = 12;

/// The kernel's width in body heights, in seconds, and in seconds for each second of the gap.
const PLACE_WIDTH: f32 = 0.35;
const TIME_WIDTH: f32 = 0.5;
const TIME_WIDTH_GROWTH: f32 = 0.15;

/// A density is taken from up to this many pairs or places.
const MOST_KERNELS: usize = 200;

/// Looks count up to this much, so that one good likeness makes no route.
const MOST_LOOKS: f32 = 3.0;

/// The odds of every pair before the first round.
const FIRST_ODDS: f32 = 0.05;
const ROUNDS: usize = 10;

/// Where and when a visit starts or ends.
#[derive(Debug, Clone, Copy)]
struct End {
    camera: CameraId,
    sighting: Sighting,
}

/// The exit of one visit, and the entry of another.
#[derive(Debug, Clone, Copy)]
struct Pair {
    visits: [usize; 2],
    ends: [End; 2],
    gap: f32,
    looks: f32,
    /// How many visits end near the exit, and how many start near the entry in a second.
    exits: f32,
    entry_rate: f32,
}

/// The odds, by place and time alone, that the second of two `visits` follows on the first. A visit is
/// given by its first and last tracklets, and `looks` is the evidence of two.
pub(crate) fn passages(
    visits: &[[&Tracklet; 2]],
    looks: impl Fn([usize; 2]) -> Result<f32> + Sync,
) -> Result<Vec<([usize; 2], f32)>> {
    let end = |tracklet: &Tracklet, sighting: Option<&Sighting>| {
        Some(End { camera: tracklet.camera_id(), sighting: *sighting? })
    };
    let ends = visits.iter().enumerate().filter_map(|(visit, [first, last])| {
        Some((
            (visit, end(first, first.sightings().first())?),
            (visit, end(last, last.sightings().last())?),
        ))
    });
    let (mut entries, exits): (Vec<_>, Vec<_>) = ends.unzip();
    entries.sort_by_key(|(_, entry)| entry.sighting.time());
    let times = entries.iter().chain(&exits).map(|(_, own)| own.sighting.time());
    let seconds = Span::of(times).map_or(1.0, Span::seconds).max(1.0) as f32;
    let (exits_near, entries_near) =
        (crowding(&exits, visits.len()), crowding(&entries, visits.len()));

    let of_exit = |&(from, exit): &(usize, End)| {
        let gap = |entry: &End| entry.sighting.time() - exit.sighting.time();
        let soon = &entries[entries.partition_point(|(_, entry)| gap(entry) < GAPS.start)..];
        let soon = soon.iter().take_while(|(_, entry)| gap(entry) < GAPS.end);
        // One camera's shortest gaps are for motion to judge.
        let soon = soon.filter(|(to, entry)| {
            *to != from && (entry.camera != exit.camera || gap(entry) > LONGEST_GAP.into())
        });
        let pairs = soon.map(|&(to, entry)| {
            Ok(Pair {
                visits: [from, to],
                ends: [exit, entry],
                gap: gap(&entry) as f32,
                looks: looks([from, to])?.clamp(-MOST_LOOKS, MOST_LOOKS),
                exits: exits_near[from],
                entry_rate: entries_near[to] / seconds,
            })
        });
        let mut pairs: Vec<_> = pairs.collect::<Result<_>>()?;
        pairs.sort_by(|a, b| b.looks.total_cmp(&a.looks));
        pairs.truncate(ENTRIES_PER_EXIT);
        Ok(pairs)
    };
    let mut pairs = exits.par_iter().map(of_exit).collect::<Result<Vec<_>>>()?.concat();
    let route = |pair: &Pair| pair.ends.map(|end| end.camera);
    pairs.sort_by_key(route);

    let mut odds = vec![FIRST_ODDS; pairs.len()];
    for _ in 0..ROUNDS {
        let mut beliefs = &beliefs(&pairs, &odds, visits.len())[..];
        odds.clear();
        for own in pairs.chunk_by(|a, b| route(a) == route(b)) {
            let here;
            (here, beliefs) = beliefs.split_at(own.len());
            let likeliest = highest(here, MOST_KERNELS);
            let kept = likeliest.iter().map(|own| own.1).sum::<f32>() / here.iter().sum::<f32>();
            odds.par_extend(own.par_iter().map(|pair| {
                let others = likeliest.iter().map(|&(at, belief)| belief * pair.kernel(&own[at]));
                others.sum::<f32>() / kept.max(1e-6) / pair.exits / pair.entry_rate
            }));
        }
    }
    Ok(pairs.iter().map(|pair| pair.visits).zip(odds).collect())
}

/// The probability of each pair, given that a visit follows on one other at most.
fn beliefs(pairs: &[Pair], odds: &[f32], visit_count: usize) -> Vec<f32> {
    let odds = Vec::from_iter(pairs.iter().zip(odds).map(|(pair, odds)| odds * pair.looks.exp()));
    let mut totals = vec![[0.0; 2]; visit_count];
    for (Pair { visits: [from, to], .. }, odds) in pairs.iter().zip(&odds) {
        totals[*from][0] += odds;
        totals[*to][1] += odds;
    }
    let belief = |(Pair { visits: [from, to], .. }, odds): (&Pair, &f32)| {
        odds / (1.0 + totals[*from][0] + totals[*to][1] - odds)
    };
    pairs.iter().zip(&odds).map(belief).collect()
}

impl Pair {
    /// What `other` adds to the density at this pair, for each second of the gap.
    fn kernel(&self, other: &Self) -> f32 {
        let width = TIME_WIDTH + TIME_WIDTH_GROWTH * other.gap.abs();
        let lateness = (self.gap - other.gap) / width;
        if lateness.abs() > 4.0
            || self.visits[0] == other.visits[0]
            || self.visits[1] == other.visits[1]
        {
            return 0.0;
        }
        let in_time = (-lateness.powi(2) / 2.0).exp() / (width * std::f32::consts::TAU.sqrt());
        in_time * nearness(self.ends[0], other.ends[0]) * nearness(self.ends[1], other.ends[1])
    }
}

/// From 1, for two boxes on one spot, to 0.
fn nearness(End { sighting: a, .. }: End, End { sighting: b, .. }: End) -> f32 {
    let [x, y] = [0, 1].map(|axis| a.center()[axis] - b.center()[axis]);
    let (apart, growth) =
        (x.hypot(y) / a.height().midpoint(b.height()), (a.height() / b.height()).ln());
    (-(apart.powi(2) + growth.powi(2)) / (2.0 * PLACE_WIDTH.powi(2))).exp()
}

/// For each visit, how many of `ends` lie near its own, which is among them.
fn crowding(ends: &[(usize, End)], visit_count: usize) -> Vec<f32> {
    let mut cameras = BTreeMap::<_, Vec<_>>::new();
    ends.iter().for_each(|&(_, end)| cameras.entry(end.camera).or_default().push(end));
    let mut crowding = vec![1.0; visit_count];
    for &(visit, end) in ends {
        let all = &cameras[&end.camera];
        let near: f32 = evenly(all, MOST_KERNELS).map(|&other| nearness(end, other)).sum();
        crowding[visit] = (near * all.len() as f32 / all.len().min(MOST_KERNELS) as f32).max(1.0);
    }
    crowding
}
