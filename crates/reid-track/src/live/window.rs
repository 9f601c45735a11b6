//! The tracks that have not ended, their pieces, and the evidence between neighbors.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use reid_core::{FittedCue, Result, Span, Time, Tracklet};

use super::look::{Look, pooled};
use super::marks::Marks;
use super::presence::Presence;
use crate::link::{Tail, checked};

/// What a second side by side says. A track's first box has had no time to say it.
const FIRST_SIGHT_APART: f32 = -8.0;
const DUPLICATE_OVERLAP: f32 = 0.3;

/// Without boxes nothing shows where the tracker may have slipped, so this much of its word counts.
const TRUST_WITHOUT_BOXES: f32 = 0.8;

/// A camera's place, and the tracker's number.
pub(super) type TrackKey = (usize, u64);

/// The linker's own number of a track, and a place in it.
pub(super) type PieceId = (usize, usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Node {
    Piece(PieceId),
    Person(usize),
}

/// About a second of a track, or all of its current leg that has left the window.
#[derive(Debug)]
pub(super) struct Piece {
    pub(super) look: Look,
    /// The place of the last tracklet that it holds.
    pub(super) last_place: usize,
    /// From its first frame to its last.
    pub(super) span: Span,
    pub(super) presence: Presence,
    /// The sum over its frames of how well each shows a person.
    pub(super) clarity: f32,
    pub(super) marks: Marks,
    /// 0 until it has one.
    pub(super) person: usize,
    pub(super) confidence: Option<f32>,
    /// Whether it has changed since its edges were found.
    pub(super) is_stale: bool,
    pub(super) has_left: bool,
}

impl Piece {
    pub(super) fn id(&self) -> PieceId {
        self.look.id()
    }

    pub(super) fn absorb(&mut self, later: &Self) {
        self.look.absorb(&later.look);
        self.span = self.span.with(later.span);
        self.presence.absorb(&later.presence);
        self.marks.absorb(&later.marks);
        (self.last_place, self.confidence) = (later.last_place, later.confidence);
    }
}

#[derive(Debug, Default)]
pub(super) struct Following {
    /// In order of time, and never empty.
    pub(super) pieces: Vec<Piece>,
    /// What is added to its times to put them on its camera's clock.
    pub(super) jumps: f64,
    /// The person that the caller last heard of, and the number that it once got for being new.
    pub(super) told: usize,
    pub(super) own_number: Option<usize>,
    pub(super) usual_clarity: f32,
    pub(super) last_described: Time,
    /// Whether `tail` and `candidates` are of its present code.
    pub(super) is_ranked: bool,
    pub(super) tail: Option<Tail>,
    /// The earlier people whom it may be.
    pub(super) candidates: Vec<usize>,
}

impl Following {
    pub(super) fn last(&self) -> &Piece {
        &self.pieces[self.pieces.len() - 1]
    }

    pub(super) fn pooled(&self) -> Tracklet {
        pooled(&Vec::from_iter(self.pieces.iter().map(|piece| &piece.look.tracklet)))
    }
}

#[derive(Debug, Default)]
pub(super) struct Window {
    pub(super) tracks: BTreeMap<TrackKey, Following>,
    /// Between two pieces, or from a piece to an earlier person.
    pub(super) edges: BTreeMap<[Node; 2], f32>,
}

impl Window {
    pub(super) fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.tracks.values().flat_map(|own| &own.pieces)
    }

    pub(super) fn pieces_mut(&mut self) -> impl Iterator<Item = &mut Piece> {
        self.tracks.values_mut().flat_map(|own| &mut own.pieces)
    }

    /// Asks the `cues` of neighbors about the pieces that have changed.
    pub(super) fn weigh(&mut self, cues: &[Arc<dyn FittedCue>]) -> Result<()> {
        let pieces = Vec::from_iter(self.pieces().filter(|own| !own.has_left));
        let tracklets = Vec::from_iter(pieces.iter().map(|own| own.look.tracklet.clone()));
        let mut found = HashMap::<_, f32>::new();
        for cue in cues {
            for [a, b] in cue.pairs(&tracklets).unwrap_or_default() {
                if [a, b].iter().any(|&at| pieces.get(at).is_some_and(|own| own.is_stale))
                    && let (Some(own), Some(other)) = (tracklets.get(a), tracklets.get(b))
                {
                    *found.entry([a.min(b), a.max(b)]).or_default() +=
                        checked(&**cue, cue.log_odds(own, other))?;
                }
            }
        }
        let edge = |(pair, log_odds): ([usize; 2], f32)| {
            let [a, b] = pair.map(|at| &tracklets[at]);
            let is_blind = a.track() == b.track() && a.sightings().is_empty();
            let log_odds = if is_blind { TRUST_WITHOUT_BOXES * log_odds } else { log_odds };
            let is_apart = are_apart_at_first_sight([a, b]);
            let ends = ordered(pair.map(|at| Node::Piece(pieces[at].id())));
            (ends, log_odds + if is_apart { FIRST_SIGHT_APART } else { 0.0 })
        };
        let edges = Vec::from_iter(found.into_iter().map(edge));
        self.edges.extend(edges);
        self.pieces_mut().for_each(|own| own.is_stale = false);
        Ok(())
    }

    /// Gives the edges of each node to what it `becomes`, and drops those of one that becomes nothing.
    /// Those that then lie between two people are taken out, and returned.
    pub(super) fn redirect(
        &mut self,
        becomes: impl Fn(Node) -> Option<Node>,
    ) -> Vec<([usize; 2], f32)> {
        let changes = |ends: &[Node; 2], _: &mut f32| ends.map(&becomes) != ends.map(Some);
        let mut between_people = Vec::new();
        for (ends, log_odds) in Vec::from_iter(self.edges.extract_if(.., changes)) {
            match ends.map(&becomes) {
                [a, b] if a == b => {}
                [Some(Node::Person(a)), Some(Node::Person(b))] => {
                    between_people.push(([a, b], log_odds));
                }
                [Some(a), Some(b)] => *self.edges.entry(ordered([a, b])).or_default() += log_odds,
                _ => {}
            }
        }
        between_people
    }
}

fn ordered([a, b]: [Node; 2]) -> [Node; 2] {
    [a.min(b), a.max(b)]
}

fn are_apart_at_first_sight([a, b]: [&Tracklet; 2]) -> bool {
    let is_first_sight = |own: &Tracklet| own.place() == 0 && own.sightings().len() == 1;
    let lasts = a.sightings().last().zip(b.sightings().last());
    a.camera_id() == b.camera_id()
        && (is_first_sight(a) || is_first_sight(b))
        && lasts.is_some_and(|(a, b)| {
            a.time() == b.time() && a.bounds().overlap(b.bounds()) < DUPLICATE_OVERLAP
        })
}
