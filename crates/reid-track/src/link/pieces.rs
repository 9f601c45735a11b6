//! Runs of tracklets that change sides only together, which keeps the solver's work small.

use std::ops::Range;

use rayon::prelude::*;
use reid_core::{Result, Span, Tracklet};

use super::graph::Graph;
use crate::cues::{Compared, Likeness};
use crate::jumps::{Jumps, Run};

/// Neighbors stay in one piece only with this much evidence.
const FIRM: f32 = 4.0;

/// A piece of a video holds up to this many tracklets, and one of crops that many.
const MOST_WITH_BOXES: usize = 4;
const MOST_CROPS: usize = 16;

/// Halves that reach only this share of the way from strangers to one track may be two people.
const CUT_SHARE: f32 = 0.4;

#[derive(Debug)]
pub(super) struct Pieces {
    /// The tracklets of each.
    pub(super) ranges: Vec<Range<usize>>,
    /// Each as one tracklet.
    pub(super) pooled: Vec<Tracklet>,
    /// The usual likeness of a piece's two halves.
    pub(super) within_track: Option<f32>,
}

impl Pieces {
    /// A run ends where `graph` has a doubt, and where its halves look more like two people than one.
    pub(super) fn of(
        tracklets: &[Tracklet],
        graph: &Graph,
        likeness: Likeness<'_>,
    ) -> Result<Self> {
        let places = Vec::from_iter(0..tracklets.len());
        let runs = places.chunk_by(|&a, &b| {
            tracklets[a].track() == tracklets[b].track() && graph.total(&[a], &[b]) >= FIRM
        });
        let runs = runs.flat_map(|run| {
            let has_boxes = !tracklets[run[0]].sightings().is_empty();
            let most = if has_boxes { MOST_WITH_BOXES } else { MOST_CROPS };
            run.chunks(run.len().div_ceil(run.len().div_ceil(most)))
        });
        let runs = Vec::from_iter(runs.map(|run| run[0]..run[run.len() - 1] + 1));
        let jumps = Jumps::of(&runs, |sides: [Run; 2]| {
            let [a, b] =
                sides.map(|side| likeness.profile(&[&pooled(&tracklets[side])], |_| [0.0; 2]));
            Ok(likeness.compare(&a, &b)?.map(Compared::likeness))
        })?;
        let parts = runs.par_iter().map(|run| jumps.cut(run, CUT_SHARE, 1));
        let ranges = parts.collect::<Result<Vec<_>>>()?.concat();
        let pooled = ranges.iter().map(|range| pooled(&tracklets[range.clone()])).collect();
        Ok(Self { ranges, pooled, within_track: jumps.within_track })
    }

    pub(super) fn len(&self) -> usize {
        self.ranges.len()
    }

    /// The piece of each tracklet.
    pub(super) fn owners(&self) -> Vec<usize> {
        self.ranges
            .iter()
            .enumerate()
            .flat_map(|(at, range)| range.clone().map(move |_| at))
            .collect()
    }

    pub(super) fn clear_seconds(&self, group: &[usize]) -> f32 {
        group.iter().map(|&piece| self.pooled[piece].clear_seconds()).sum()
    }

    /// The pieces of each track among those of `group`.
    pub(super) fn by_track<'a>(&'a self, group: &'a [usize]) -> impl Iterator<Item = &'a [usize]> {
        group.chunk_by(|&a, &b| self.pooled[a].track() == self.pooled[b].track())
    }

    /// The runs of `group` that nobody else interrupts.
    pub(super) fn legs<'a>(&'a self, group: &'a [usize]) -> impl Iterator<Item = &'a [usize]> {
        self.by_track(group).flat_map(|own| own.chunk_by(|a, b| a + 1 == *b))
    }

    /// The same, with the one that is seen most clearly first.
    pub(super) fn clearest_legs<'a>(&'a self, group: &'a [usize]) -> Vec<&'a [usize]> {
        let mut legs = Vec::from_iter(self.legs(group));
        legs.sort_by(|a, b| self.clear_seconds(b).total_cmp(&self.clear_seconds(a)));
        legs
    }

    /// The piece in the middle of the clearest leg of `group`, which is not empty.
    pub(super) fn clearest(&self, group: &[usize]) -> usize {
        let leg = self.clearest_legs(group)[0];
        leg[leg.len() / 2]
    }

    pub(super) fn pool(&self, pieces: &[usize]) -> Tracklet {
        pooled(pieces.iter().map(|&piece| &self.pooled[piece]))
    }
}

/// Some tracklets of one track as one, without their boxes.
pub(super) fn pooled<'a>(tracklets: impl IntoIterator<Item = &'a Tracklet>) -> Tracklet {
    let (mut code, mut total, mut seconds, mut span, mut first) =
        (Vec::new(), 0.0, 0.0, None, None);
    for own in tracklets {
        first = first.or(Some(own));
        span = span.into_iter().chain(own.span()).reduce(Span::with);
        seconds += own.clear_seconds();
        if !own.code().is_empty() {
            let weight = own.clear_seconds().max(1e-4);
            total += weight;
            code.resize(own.code().len(), 0.0);
            let share = weight / total;
            code.iter_mut().zip(own.code()).for_each(|(mean, new)| *mean += share * (new - *mean));
        }
    }
    let (camera, track, place) =
        first.map_or(("", 0, 0), |own| (own.camera(), own.track(), own.place()));
    Tracklet::new(camera, track).with_place(place).with_span(span).with_code(code, seconds)
}
