//! What a person has said about who is who.

use std::collections::HashMap;

use reid_core::Tracklet;

use super::graph::Edge;
use super::pieces::Pieces;
use crate::Track;
use crate::people::People;
use crate::solver::Group;

pub(super) const CORRECTIONS: &str = "corrections";

/// Beyond all that cues can add up to, and a veto beyond that.
const CERTAIN: f32 = 1e6;
pub(super) const VETO: f32 = -1e12;

/// Names and pins, by the numbers of tracks.
#[derive(Debug, Clone, Default)]
pub struct Corrections {
    names: HashMap<usize, usize>,
    same: Vec<[usize; 2]>,
    different: Vec<[usize; 2]>,
}

impl Corrections {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says who a whole track is. One number is one person, and two are two.
    #[must_use]
    pub fn with_name(mut self, track: usize, person: usize) -> Self {
        self.names.insert(track, person);
        self
    }

    /// Pins two tracks as one person. If the tracker jumped within one, the pin holds for the person
    /// whom it shows most.
    #[must_use]
    pub fn with_same(mut self, tracks: [usize; 2]) -> Self {
        self.same.push(tracks);
        self
    }

    /// Pins two tracks as having nobody in common.
    #[must_use]
    pub fn with_different(mut self, tracks: [usize; 2]) -> Self {
        self.different.push(tracks);
        self
    }

    /// The number of the first [pin as one person](Self::with_same) that goes against the other pins,
    /// the people of `tracks`, or one camera seeing two of them at once.
    pub fn contradiction(&self, tracks: &[Track]) -> Option<usize> {
        let are_pinned_apart =
            |a, b| self.different.iter().any(|pair| *pair == [a, b] || *pair == [b, a]);
        let excludes =
            |a: usize, b: usize| tracks[a].is_beside(&tracks[b]) || are_pinned_apart(a, b);
        let mut people = People::new(tracks);
        self.same.iter().position(|&[a, b]| {
            if people.can_join(a, b, excludes) {
                people.join(a, b);
            }
            people.of(a) != people.of(b)
        })
    }

    pub(super) fn name(&self, tracklet: &Tracklet) -> Option<usize> {
        self.names.get(&tracklet.track()).copied()
    }

    /// Whether somebody has said that it shows a person.
    pub(super) fn vouches_for(&self, tracklet: &Tracklet) -> bool {
        self.name(tracklet).is_some() || self.same.as_flattened().contains(&tracklet.track())
    }

    /// Whether anything has been said of its track.
    pub(super) fn speaks_of(&self, tracklet: &Tracklet) -> bool {
        self.vouches_for(tracklet) || self.different.as_flattened().contains(&tracklet.track())
    }

    /// The edges of names, and of pins as two people.
    pub(super) fn edges(&self, pieces: &Pieces) -> Vec<Edge> {
        let mut last_of = HashMap::new();
        let named = pieces.pooled.iter().enumerate().filter_map(|(piece, own)| {
            Some(([last_of.insert(self.name(own)?, piece)?, piece], CERTAIN))
        });
        let mut edges = Vec::from_iter(named);
        for pair in &self.different {
            let [own, others] = pair.map(|track| of_track(pieces, track));
            edges.extend(own.iter().flat_map(|&a| others.iter().map(move |&b| ([a, b], VETO))));
        }
        edges
    }

    /// The edges of pins as one person, given the `people` that were found without them.
    pub(super) fn same_edges(&self, pieces: &Pieces, people: &[Group]) -> Vec<Edge> {
        let main_part = |track: usize| {
            let parts = people.iter().flat_map(|person| pieces.by_track(person));
            let parts = parts.filter(|own| pieces.pooled[own[0]].track() == track);
            let seen = |own: &&[usize]| pieces.clear_seconds(own);
            parts.max_by(|a, b| seen(a).total_cmp(&seen(b))).unwrap_or_default()
        };
        let chains = self.same.iter().map(|pair| pair.map(main_part).concat());
        chains
            .flat_map(|chain| Vec::from_iter(chain.array_windows().map(|&pair| (pair, CERTAIN))))
            .collect()
    }
}

fn of_track(pieces: &Pieces, track: usize) -> Vec<usize> {
    (0..pieces.len()).filter(|&piece| pieces.pooled[piece].track() == track).collect()
}
