//! What stays the same while a site is solved: its pieces, and what lies between neighbors.

use reid_core::{Context, FittedCue, Result, Tracklet};

use super::corrections::CORRECTIONS;
use super::cuts::between_pieces;
use super::graph::{Edge, Graph};
use super::pieces::Pieces;
use super::problem::Problem;
use super::sure::{SURE, joined};
use crate::cues::{Likeness, Rivals, Tally};
use crate::solver::Group;

/// A track is tried with this many of those that look most like it.
const NEIGHBORS: usize = 32;

/// Beyond this many, those are mostly look-alikes.
const LIKELY_MATCHES: usize = 3;

pub(super) struct Site<'a> {
    pub(super) problem: &'a Problem<'a>,
    /// Whether it is only the recent past, which is too short to tell that nobody returns.
    pub(super) is_recent: bool,
    pub(super) likeness: Likeness<'a>,
    pub(super) pieces: Pieces,
    /// Between pieces: the evidence of each cue that speaks of neighbors, and their sum.
    pub(super) graphs: Vec<(&'a str, Graph)>,
    pub(super) near: Graph,
    /// The cues that speak of any two.
    pub(super) pooled_cues: Vec<&'a dyn FittedCue>,
    pub(super) sure_groups: Vec<Group>,
    pub(super) rivals: Rivals,
    /// The cameras of all pairs of tracks, and of those that look alike but are not the nearest.
    pub(super) all_pairs: Tally,
    pub(super) look_alikes: Tally,
    /// The pieces that each is tried with.
    pub(super) neighbors: Vec<Vec<usize>>,
}

impl<'a> Site<'a> {
    pub(super) fn of(problem: &'a Problem<'a>, cx: &Context) -> Result<Self> {
        let (tracklets, likeness) = (problem.tracklets, Likeness::of(problem.metric));
        let (mut graphs, mut pooled_cues) = (Vec::new(), Vec::new());
        for cue in &problem.cues {
            match Graph::of_cue(&**cue, tracklets)? {
                Some(graph) => graphs.push((&**cue, graph)),
                None => pooled_cues.push(&**cue),
            }
        }
        let near = Graph::sum(tracklets.len(), graphs.iter().map(|(_, graph)| graph));
        let pieces = Pieces::of(tracklets, &near, likeness)?;
        let owners = pieces.owners();
        let graphs = graphs.into_iter().map(|(cue, graph)| {
            Ok((cue.name(), between_pieces((cue, &graph), tracklets, (&pieces, &owners))?))
        });
        let graphs: Vec<_> = graphs.collect::<Result<_>>()?;
        let near = Graph::sum(pieces.len(), graphs.iter().map(|(_, graph)| graph));

        let mut site = Self {
            problem,
            is_recent: false,
            likeness,
            pieces,
            graphs,
            near,
            pooled_cues,
            sure_groups: Vec::new(),
            rivals: Rivals::default(),
            all_pairs: Tally::default(),
            look_alikes: Tally::default(),
            neighbors: Vec::new(),
        };
        site.neighbors =
            (0..site.pieces.len()).map(|piece| site.near.friends(piece).collect()).collect();
        site.correct(problem.corrections.edges(&site.pieces), cx)?;
        site.find_rivals(cx)?;
        Ok(site)
    }

    pub(super) fn tracklets(&self, group: &[usize]) -> impl Iterator<Item = &Tracklet> {
        group.iter().flat_map(|&piece| &self.problem.tracklets[self.pieces.ranges[piece].clone()])
    }

    /// Adds the evidence of one more cue of neighbors.
    pub(super) fn add(&mut self, name: &'a str, edges: Vec<Edge>) {
        let graph = Graph::new(self.pieces.len(), edges);
        self.near = Graph::sum(self.pieces.len(), [&self.near, &graph].into_iter());
        self.neighbors
            .iter_mut()
            .enumerate()
            .for_each(|(piece, own)| own.extend(graph.friends(piece)));
        self.graphs.push((name, graph));
    }

    /// Adds what a person has said.
    pub(super) fn correct(&mut self, edges: Vec<Edge>, cx: &Context) -> Result<()> {
        let (count, tracklets) = (self.pieces.len(), self.problem.tracklets);
        self.add(CORRECTIONS, edges);
        // Where there are no boxes, only looks cut a track, and the tracker must not undo that.
        let has_boxes =
            |piece: usize| !tracklets[self.pieces.ranges[piece].start].sightings().is_empty();
        let edges = self.near.edges().filter(|&([a, b], _)| has_boxes(a) && has_boxes(b));
        self.sure_groups = joined(&Graph::new(count, edges), SURE, cx)?;
        Ok(())
    }

    fn find_rivals(&mut self, cx: &Context) -> Result<()> {
        let tracks = self.sure_groups.iter().flat_map(|group| self.pieces.by_track(group));
        let tracks = tracks.map(|own| (own, self.pieces.pool(own)));
        let (members, tracks): (Vec<_>, Vec<_>) =
            tracks.filter(|own| !own.1.code().is_empty()).unzip();
        self.rivals = Rivals::of(&Vec::from_iter(&tracks), self.likeness, cx)?;
        self.all_pairs = Tally::of_all(tracks.iter());
        for (own, nearest) in tracks.iter().zip(&self.rivals.nearest) {
            let others = nearest.iter().take(tracks.len() / 3).take(NEIGHBORS).skip(LIKELY_MATCHES);
            others.for_each(|&other| self.look_alikes.add(own, &tracks[other]));
        }
        for (own, nearest) in members.iter().zip(&self.rivals.nearest) {
            let nearest = nearest.iter().take(NEIGHBORS).map(|&other| members[other][0]);
            own.iter().for_each(|&piece| self.neighbors[piece].extend(nearest.clone()));
        }
        Ok(())
    }
}
