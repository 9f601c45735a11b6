//! What the people who were found tell about the ways between cameras.

use rayon::prelude::*;
use reid_core::{Result, Span, Tracklet};

use super::graph::Edge;
use super::scorer::{Scorer, Summary};
use super::site::Site;
use super::survey::MOST_OF_ONE_PERSON;
use crate::Track;
use crate::cues::{Returns, Tally, Traffic, TravelTimes, passages};
use crate::solver::Group;
use crate::statistics::pairs_among;

pub(super) fn traffic(site: &Site<'_>, people: &[Group]) -> Traffic {
    let mut tally = Tally::default();
    links(site, people).for_each(|[a, b]| tally.add(a, b));
    Traffic::of(&tally, &site.look_alikes, &site.all_pairs)
}

pub(super) fn returns(site: &Site<'_>, people: &[Group]) -> Returns {
    Returns::of(links(site, if site.is_recent { &[] } else { people }), &site.all_pairs)
}

/// Pairs of one person's tracks, each given by its first piece.
fn links<'a>(site: &'a Site<'_>, people: &'a [Group]) -> impl Iterator<Item = [&'a Tracklet; 2]> {
    let pairs = people.iter().flat_map(|person| {
        let tracks = Vec::from_iter(site.pieces.by_track(person).map(|own| own[0]));
        pairs_among(&tracks, MOST_OF_ONE_PERSON)
    });
    pairs.map(|pair| pair.map(|at| &site.pieces.pooled[at]))
}

/// Those that were known, and those that `people` show.
pub(super) fn travel_times(site: &Site<'_>, people: &[Group]) -> TravelTimes {
    let Some(known) = &site.problem.travel else { return TravelTimes::default() };
    let pooled = &site.pieces.pooled;
    let mut cameras = Vec::from_iter(pooled.iter().map(|own| own.camera()));
    cameras.sort_unstable();
    cameras.dedup();
    let (mut tracks, mut members) = (Vec::new(), Vec::new());
    for person in people {
        let first = tracks.len();
        tracks.extend(site.pieces.by_track(person).map(|own| Track {
            camera: cameras.partition_point(|&name| name < pooled[own[0]].camera()),
            span: own.iter().filter_map(|&piece| pooled[piece].span()).reduce(Span::with),
            person: None,
        }));
        members.push((first..tracks.len()).collect());
    }
    let cameras = Vec::from_iter(cameras.into_iter().map(str::to_owned));
    known.clone().with_routes_of(&TravelTimes::learn(&cameras, &tracks, &members))
}

/// The evidence that one of `visits` starts where and when people turn up who leave as another did.
pub(super) fn passage_edges(scorer: Scorer<'_>, visits: &[Group]) -> Result<Vec<Edge>> {
    let (site, pieces) = (scorer.site, &scorer.site.pieces);
    let ends = |visit: &Group| {
        let span = |piece: &&usize| pieces.pooled[**piece].span();
        let last = visit.iter().max_by_key(|piece| span(piece).map(Span::end));
        [visit.iter().min_by_key(span), last].map(|piece| piece.copied().unwrap_or(visit[0]))
    };
    let ends = Vec::from_iter(visits.iter().map(ends));
    let tracklets = ends.iter().map(|&[first, last]| {
        [pieces.ranges[first].start, pieces.ranges[last].end - 1]
            .map(|at| &site.problem.tracklets[at])
    });
    let profiles: Vec<_> = visits.par_iter().map(|own| Summary::of(site, own).profile).collect();
    let looks = |[a, b]: [usize; 2]| scorer.looks().log_odds(&profiles[a], &profiles[b]);
    let edge = |([from, to], odds): ([usize; 2], f32)| {
        Some(([ends[from][1], ends[to][0]], scorer.beliefs.prior.evidence_for(odds)?))
    };
    Ok(passages(&Vec::from_iter(tracklets), looks)?.into_iter().filter_map(edge).collect())
}
