//! Joins walks into people by average linkage, and finds where to stop.
//!
//! A pair's score is its likeness and time's evidence, above the *crowding* of its two walks: their
//! mean scores with their nearest others. If a walk has `m` matches, then about its first `m` neighbors
//! are worth joining, and the score at that rank is the stop. Only as many walks take part as seem to
//! have a match at all. Where few people are left, pairs are then also judged by themselves.

use std::collections::BTreeSet;

use reid_core::{Context, Result};

use super::agglomerate::{Excludes, Judge, Merge, agglomerate};
use super::neighbors::{Nearest, Neighbors};
use super::problem::Problem;
use super::threshold::{Trust, widest_threshold};
use super::walks::Walk;
use crate::look::{Norms, median};
use crate::people::People;
use crate::plain::Plain;
use crate::sharing::{FEWEST, Sharing, mean};
use crate::travel::TIME_TRUST;
use crate::{Looks, Track};

const CROWDING_NEIGHBORS: usize = 20;

/// By looks alone, the stop lies at the number of matches, but no nearer than this.
const PAIR_RANK: f32 = 1.7;

/// Time lifts a match seen soon after above one seen later, so then the stop grows faster.
const TIMED_POWER: f32 = 1.35;

/// Two people are joined only if they reach this share of a typical best match's likeness. Where
/// people are easy to tell apart, that stops long before the rank does.
const COHESION: f32 = 0.52;

/// The neighbors of a walk through which its person can be reached.
const EDGES_PER_WALK: usize = 24;

/// An average is taken over at most this many walks of each person.
const MOST_AVERAGED: usize = 12;

/// Where at most this many people are left, pairs are also judged by themselves.
const MOST_JUDGED_PLAINLY: usize = 200;

/// Each unit of caution keeps this share of the walks out.
const SHARE_PER_CAUTION: f32 = 0.15;

pub(super) fn join(
    problem: &Problem<'_>,
    walks: &[Walk],
    norms: Option<Norms>,
    people: &mut People,
    excludes: Excludes<'_>,
    cx: &Context,
) -> Result<Vec<Merge>> {
    let tracks = Vec::from_iter(walks.iter().map(|walk| walk.track));
    let evidence =
        |a: usize, b: usize| TIME_TRUST * problem.timetable.evidence(&tracks[a], &tracks[b]);
    let ends = |pair: [usize; 2]| pair.map(|walk| walks[walk].piece);
    let mut merges = Vec::new();
    if let Some(crowd) = Crowd::of(problem, walks, &tracks, cx)? {
        let scores = |a: usize, b: usize| {
            let likeness = problem.gauge.likeness(&walks[a].look, &walks[b].look);
            let score = likeness / crowd.scale + evidence(a, b);
            let crowding = crowd.crowding[a].midpoint(crowd.crowding[b]) / crowd.scale;
            [score - crowding - crowd.stop, score - crowd.least_likeness / crowd.scale]
        };
        let edges = crowd.edges.iter().copied().map(ends).collect();
        merges =
            agglomerate(people, edges, &mut Averages::new(walks, people, scores), excludes, cx)?;
    }
    let left = Vec::from_iter(BTreeSet::from_iter(walks.iter().map(|walk| people.of(walk.piece))));
    if left.len() > MOST_JUDGED_PLAINLY {
        return Ok(merges);
    }
    let seem_strangers = walks.len() >= FEWEST && merges.is_empty();
    let (trust, most_evidence) =
        if seem_strangers { (Trust::AMONG_STRANGERS, 0.0) } else { (Trust::USUAL, f32::MAX) };
    let Some(plain) = Plain::of(widest_threshold(problem, walks, trust), norms) else {
        return Ok(merges);
    };
    let scores = |a: usize, b: usize| {
        [plain.margin(problem.gauge, &walks[a].look, &walks[b].look)
            + evidence(a, b).min(most_evidence)
            - problem.caution; 2]
    };
    let edges = (0..left.len()).flat_map(|a| (0..a).map(move |b| [b, a]));
    let edges = edges.map(|pair| pair.map(|at| left[at])).collect();
    merges.extend(agglomerate(
        people,
        edges,
        &mut Averages::new(walks, people, scores),
        excludes,
        cx,
    )?);
    Ok(merges)
}

/// What many walks tell about each other.
struct Crowd {
    scale: f32,
    crowding: Vec<f32>,
    /// In scales above the crowding.
    stop: f32,
    least_likeness: f32,
    /// Between the walks that take part, best first for each.
    edges: Vec<[usize; 2]>,
}

impl Crowd {
    /// `None` if they are too few, or nobody seems to recur.
    fn of(
        problem: &Problem<'_>,
        walks: &[Walk],
        tracks: &[Track],
        cx: &Context,
    ) -> Result<Option<Self>> {
        if walks.len() < FEWEST {
            return Ok(None);
        }
        let Problem { gauge, timetable, caution, .. } = *problem;
        let looks = Looks::of(walks.iter().map(|walk| &walk.look), gauge)?;
        let neighbors = Neighbors::find(tracks, &looks, timetable, cx)?;
        let sharing =
            Sharing::of(&neighbors.rankings(tracks, gauge, timetable), neighbors.bulk.skew());
        let share = (sharing.share - SHARE_PER_CAUTION * caution).min(1.0);
        let Some(scale) = neighbors.scale().filter(|_| share > 0.0) else { return Ok(None) };
        let Neighbors { nearest, bulk } =
            neighbors.with_time(tracks, timetable, TIME_TRUST * scale);

        let depth = CROWDING_NEIGHBORS.min(walks.len() / 3);
        let level =
            |own: &Nearest, skipped| mean(own.iter().skip(skipped).take(depth).map(|near| near.1));
        let taking_part = most_outstanding(&nearest, share, |own| level(own, depth));
        let edges = (0..walks.len()).filter(|&at| taking_part[at]).map(|at| {
            let others = nearest[at].iter().filter(|near| taking_part[near.0]);
            Vec::from_iter(others.take(EDGES_PER_WALK).map(|near| [at, near.0]))
        });
        let edges = Vec::from_iter(edges);
        let best = edges.iter().filter_map(|own| own.first());
        let best = best.map(|&[a, b]| gauge.likeness(&walks[a].look, &walks[b].look));
        let Some(typical) = median(best.collect()) else { return Ok(None) };

        let rank = match timetable.is_empty() {
            true => sharing.matches.max(PAIR_RANK),
            false => PAIR_RANK * (sharing.matches / PAIR_RANK).powf(TIMED_POWER),
        };
        let rank = rank * (1.0 - sharing.doubt);
        // The mean of the first `depth` scores is the score at rank `depth / e`.
        let stop = (depth as f32 / rank).ln() - 1.0 + caution / 2.0;
        Ok(Some(Self {
            scale,
            crowding: nearest.iter().map(|own| level(own, 0).unwrap_or(f32::INFINITY)).collect(),
            stop,
            least_likeness: bulk.mean() + COHESION * (typical - bulk.mean()),
            edges: edges.concat(),
        }))
    }
}

/// Whether each walk is among the `share` whose best match lies farthest above the `level` of both.
fn most_outstanding(
    nearest: &[Nearest],
    share: f32,
    level: impl Fn(&Nearest) -> Option<f32>,
) -> Vec<bool> {
    let levels = Vec::from_iter(nearest.iter().map(|own| level(own).unwrap_or(f32::INFINITY)));
    let lead = |(own, level): (&Nearest, &f32)| {
        own.iter().map(|&(at, score)| score - level.midpoint(levels[at])).fold(f32::MIN, f32::max)
    };
    let leads = Vec::from_iter(nearest.iter().zip(&levels).map(lead));
    let mut sorted = leads.clone();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let least =
        sorted[..(share * leads.len() as f32) as usize].last().copied().unwrap_or(f32::INFINITY);
    leads.into_iter().map(|lead| lead >= least).collect()
}

/// Averages two scores over the pairs of two people's walks. The first is the margin, and the second
/// must be positive too.
struct Averages<F> {
    scores: F,
    /// For each person, their heaviest walks with their weights.
    members: Vec<Vec<(usize, f32)>>,
}

impl<F> Averages<F> {
    fn new(walks: &[Walk], people: &People, scores: F) -> Self {
        let mut members = vec![Vec::new(); people.track_count()];
        for (at, walk) in walks.iter().enumerate() {
            // Frames of one walk are much alike, so they count less than in full.
            members[people.of(walk.piece)].push((at, walk.look.weight.sqrt()));
        }
        members.iter_mut().for_each(keep_heaviest);
        Self { scores, members }
    }
}

fn keep_heaviest(members: &mut Vec<(usize, f32)>) {
    members.sort_by(|a, b| b.1.total_cmp(&a.1));
    members.truncate(MOST_AVERAGED);
}

impl<F: Fn(usize, usize) -> [f32; 2] + Sync> Judge for Averages<F> {
    fn margin(&self, people: &People, ends: [usize; 2]) -> f32 {
        let [own, others] = ends.map(|piece| &self.members[people.of(piece)]);
        let (mut margin, mut condition, mut total) = (0.0, 0.0, 0.0);
        for (&(a, weight), &(b, other_weight)) in
            own.iter().flat_map(|a| others.iter().map(move |b| (a, b)))
        {
            let (weight, [first, second]) = (weight * other_weight, (self.scores)(a, b));
            (margin, condition, total) =
                (margin + weight * first, condition + weight * second, total + weight);
        }
        (if condition > 0.0 { margin } else { margin.min(condition) }) / total
    }

    fn absorb(&mut self, kept: usize, gone: usize) {
        let moved = std::mem::take(&mut self.members[gone]);
        self.members[kept].extend(moved);
        keep_heaviest(&mut self.members[kept]);
    }
}
