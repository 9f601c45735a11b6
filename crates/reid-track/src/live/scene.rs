//! The window as a problem for the solver. Its items are the pieces, and then some earlier people.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use reid_core::{Context, Result, Tracklet};

use super::linker::LiveLinker;
use super::look::pooled;
use super::marks::Marks;
use super::memory::Person;
use super::window::{Following, Node, Piece};
use crate::cues::Profile;
use crate::link::{Graph, SURE, joined};
use crate::solver::{Group, Odds, merged, moved, without};
use crate::statistics::{confidence, highest};

/// A track is tried with this many of the other tracks, those that look most like it.
const ALIKE_TRACKS: usize = 6;

/// A leg is tried with cuts at this many of its weakest joints.
const WEAKEST_JOINTS: usize = 2;

/// What joining two earlier people needs beyond a link, as it cannot be taken back.
const MERGE_CAUTION: f32 = 2.0;

/// Beyond all that cues can add up to.
const CERTAIN: f32 = 1e5;

pub(super) struct Scene<'a> {
    linker: &'a LiveLinker,
    pieces: Vec<(&'a Following, &'a Piece)>,
    people: Vec<(usize, &'a Person)>,
    near: Graph,
    neighbors: Vec<Vec<usize>>,
}

pub(super) struct Summary<'a> {
    items: Group,
    /// The clearest first.
    tracks: Vec<Cow<'a, Tracklet>>,
    profile: Cow<'a, Profile>,
    marks: Marks,
    /// If it holds earlier people, the share of the usual prior that they get.
    share: Option<f32>,
}

/// One person as the solver found them: places among the window's pieces, and earlier people.
#[derive(Debug)]
pub(super) struct Found {
    /// Each with the confidence of its leg.
    pub(super) pieces: Vec<(usize, Option<f32>)>,
    pub(super) people: Vec<usize>,
}

impl<'a> Scene<'a> {
    pub(super) fn of(linker: &'a LiveLinker) -> Result<Self> {
        let (window, memory) = (&linker.window, &linker.memory.people);
        let tracks = window.tracks.values();
        let pieces =
            Vec::from_iter(tracks.flat_map(|own| own.pieces.iter().map(move |piece| (own, piece))));
        let mut numbers = BTreeSet::from_iter(pieces.iter().map(|own| own.1.person));
        numbers.extend(window.tracks.values().flat_map(|own| &own.candidates));
        numbers.extend(window.edges.iter().filter_map(|(ends, &log_odds)| match ends[1] {
            Node::Person(number) if log_odds > 0.0 => Some(number),
            _ => None,
        }));
        if pieces.iter().any(|own| !own.1.marks.is_empty()) {
            numbers.extend(memory.iter().filter(|own| !own.1.marks.is_empty()).map(|own| own.0));
        }
        let people = numbers.into_iter().filter_map(|own| Some((own, memory.get(&own)?)));
        let people = Vec::from_iter(people);

        let nodes = pieces.iter().map(|own| Node::Piece(own.1.id()));
        let nodes = nodes.chain(people.iter().map(|own| Node::Person(own.0)));
        let items = HashMap::<_, _>::from_iter(nodes.zip(0..));
        let ties = people.iter().flat_map(|(number, own)| {
            let later = own.ties.range(number..);
            later.map(|(&other, log_odds)| ([*number, other].map(Node::Person), log_odds))
        });
        let edges = window.edges.iter().map(|(&ends, log_odds)| (ends, log_odds)).chain(ties);
        let edges =
            edges.filter_map(|([a, b], &own)| Some(([*items.get(&a)?, *items.get(&b)?], own)));
        let near = Graph::new(items.len(), edges);
        let mut scene = Self { linker, pieces, people, near, neighbors: Vec::new() };
        scene.neighbors = scene.find_neighbors(&items)?;
        Ok(scene)
    }

    /// Solves it anew.
    pub(super) fn solve(&self) -> Result<Vec<Found>> {
        let (least, cx) = (self.linker.caution, &Context::new());
        let groups = merged(self, self.joined_pieces(SURE, |_| true)?, least, |_| {}, cx)?;
        let shifted = moved(self, groups.clone(), &self.parts(&groups)?, least, cx)?;
        let groups =
            if shifted == groups { groups } else { merged(self, shifted, least, |_| {}, cx)? };
        groups.iter().map(|group| self.found(group, |_| true)).collect()
    }

    /// Leaves all as it is, but finds a person for each piece that has none.
    pub(super) fn place_newcomers(&self) -> Result<Vec<Found>> {
        let numbers = self.pieces.iter().map(|own| own.1.person);
        let (mut known, mut newcomers) = (BTreeMap::<_, Group>::new(), Vec::new());
        for (item, number) in numbers.chain(self.people.iter().map(|own| own.0)).enumerate() {
            match number {
                0 => newcomers.push(vec![item]),
                _ => known.entry(number).or_default().push(item),
            }
        }
        let groups = known.into_values().chain(newcomers.iter().cloned()).collect();
        let groups = moved(self, groups, &newcomers, self.linker.caution, &Context::new())?;
        groups.iter().map(|group| self.found(group, |piece| piece.person == 0)).collect()
    }

    fn find_neighbors(&self, items: &HashMap<Node, usize>) -> Result<Vec<Vec<usize>>> {
        let all = Vec::from_iter(0..items.len());
        let mut neighbors =
            Vec::from_iter(all.iter().map(|&at| self.near.friends(at).collect::<Vec<_>>()));
        let (knowledge, tracks) = (&self.linker.knowledge, Vec::from_iter(self.by_track(&all)));
        let profile = |own: &&[usize]| knowledge.profile(&[(&self.pool(own), None)]);
        let profiles = Vec::from_iter(tracks.iter().map(profile));
        for (own, profile) in tracks.iter().zip(&profiles) {
            let scores = profiles.iter().map(|other| knowledge.likeness().of_means(profile, other));
            let alike = highest(&scores.collect::<Result<Vec<_>>>()?, ALIKE_TRACKS + 1);
            let alike =
                alike.iter().flat_map(|&(at, _)| [tracks[at][0], tracks[at][tracks[at].len() - 1]]);
            let numbers = own.iter().map(|&at| &self.pieces[at].1.person);
            let numbers = numbers.chain(&self.pieces[own[0]].0.candidates);
            let people = numbers.filter_map(|&number| items.get(&Node::Person(number)).copied());
            let others = BTreeSet::from_iter(alike.chain(people));
            own.iter().for_each(|&at| neighbors[at].extend(&others));
        }
        let marked = Vec::from_iter(all.into_iter().filter(|&at| !self.marks(at).is_empty()));
        for &at in &marked {
            let is_one = |other: &&usize| self.marks(at).are_one(self.marks(**other)) == Some(true);
            neighbors[at].extend(marked.iter().filter(is_one));
        }
        Ok(neighbors)
    }

    /// The pieces that the edges that it `takes` join with over `least` log odds, and each person.
    fn joined_pieces(&self, least: f32, takes: impl Fn([usize; 2]) -> bool) -> Result<Vec<Group>> {
        let edges = self.near.edges().filter(|&([a, b], log_odds)| {
            let are_alike = || log_odds < 0.0 || self.marks(a) == self.marks(b);
            b < self.pieces.len() && takes([a, b]) && are_alike()
        });
        joined(&Graph::new(self.item_count(), edges), least, &Context::new())
    }

    /// What may change sides: each visit, each leg, and the start or the end of each leg.
    fn parts(&self, groups: &[Group]) -> Result<Vec<Group>> {
        let owners = crate::solver::owners(groups, self.item_count());
        let mut parts = self.joined_pieces(0.0, |[a, b]| owners[a] == owners[b])?;
        parts.retain(|part| part[0] < self.pieces.len());
        for leg in groups.iter().flat_map(|group| self.by_track(group)) {
            let weakness = leg.array_windows().map(|&[a, b]| -self.near.total(&[a], &[b]));
            let mut cuts = highest(&Vec::from_iter(weakness), WEAKEST_JOINTS);
            cuts.extend(highest(&self.unlikeness(leg)?, 1));
            let sides = cuts.iter().flat_map(|&(at, _)| [&leg[..=at], &leg[at + 1..]]);
            parts.extend(sides.chain([leg]).map(<[_]>::to_vec));
        }
        parts.sort_unstable();
        parts.dedup();
        Ok(parts)
    }

    /// How little the two sides of each of a leg's joints look alike.
    fn unlikeness(&self, leg: &[usize]) -> Result<Vec<f32>> {
        let knowledge = &self.linker.knowledge;
        let at_joint = |at: usize| {
            let [a, b] =
                [&leg[..at], &leg[at..]].map(|side| knowledge.profile(&[(&self.pool(side), None)]));
            let likeness = knowledge.likeness().of_means(&a, &b)?;
            Ok(if likeness.is_finite() { -likeness } else { f32::NEG_INFINITY })
        };
        (1..leg.len()).map(at_joint).collect()
    }

    /// Legs are judged anew if one of their pieces `is_new`.
    fn found(&self, group: &[usize], is_new: impl Fn(&Piece) -> bool) -> Result<Found> {
        let people = group.iter().filter_map(|&at| at.checked_sub(self.pieces.len()));
        let people = Vec::from_iter(people.map(|at| self.people[at].0));
        let first = self.by_track(group).map(|leg| self.pieces[leg[0]].1.id()).min();
        let mut pieces = Vec::new();
        for leg in self.by_track(group) {
            let (own, was_seen) = (self.pieces[leg[0]].1, !people.is_empty());
            let stated = if !leg.iter().any(|&at| is_new(self.pieces[at].1)) {
                own.confidence
            } else if was_seen || first != Some(own.id()) {
                let rest = self.summary(&without(group, leg));
                Some(confidence(self.log_odds(&self.summary(leg), &rest)?).max(0.5))
            } else {
                None
            };
            pieces.extend(leg.iter().map(|&at| (at, stated)));
        }
        Ok(Found { pieces, people })
    }

    /// The pieces of each track among `items`.
    fn by_track<'s>(&'s self, items: &'s [usize]) -> impl Iterator<Item = &'s [usize]> {
        let pieces = &items[..items.partition_point(|&at| at < self.pieces.len())];
        pieces.chunk_by(|&a, &b| self.pieces[a].1.id().0 == self.pieces[b].1.id().0)
    }

    fn pool(&self, pieces: &[usize]) -> Tracklet {
        pooled(&Vec::from_iter(pieces.iter().map(|&at| &self.pieces[at].1.look.tracklet)))
    }

    fn marks(&self, item: usize) -> &'a Marks {
        match item.checked_sub(self.pieces.len()) {
            Some(at) => &self.people[at].1.marks,
            None => &self.pieces[item].1.marks,
        }
    }
}

impl<'a> Odds for Scene<'a> {
    type Summary = Summary<'a>;

    fn item_count(&self) -> usize {
        self.pieces.len() + self.people.len()
    }

    fn neighbors(&self, item: usize) -> &[usize] {
        &self.neighbors[item]
    }

    fn summary(&self, group: &[usize]) -> Summary<'a> {
        let people = group.iter().filter_map(|&at| at.checked_sub(self.pieces.len()));
        let people = Vec::from_iter(people.map(|at| self.people[at].1));
        let in_view = self
            .by_track(group)
            .map(|own| (Cow::Owned(self.pool(own)), self.pieces[own[0]].0.tail));
        let legs = people.iter().flat_map(|own| &own.legs);
        let mut tracks = Vec::from_iter(
            in_view.chain(legs.map(|leg| (Cow::Borrowed(&leg.look.tracklet), leg.tail))),
        );
        tracks.sort_by(|a, b| b.0.clear_seconds().total_cmp(&a.0.clear_seconds()));
        let profile = match (group, &people[..]) {
            ([_], [person]) => Cow::Borrowed(&person.profile),
            _ => Cow::Owned(
                self.linker
                    .knowledge
                    .profile(&Vec::from_iter(tracks.iter().map(|own| (&*own.0, own.1)))),
            ),
        };
        let mut marks = Marks::default();
        group.iter().for_each(|&at| marks.absorb(self.marks(at)));
        Summary {
            items: group.to_vec(),
            tracks: tracks.into_iter().map(|own| own.0).collect(),
            profile,
            marks,
            share: people.iter().map(|own| self.linker.prior_share(own)).reduce(f32::max),
        }
    }

    fn log_odds(&self, a: &Summary<'a>, b: &Summary<'a>) -> Result<f32> {
        if let Some(are_one) = a.marks.are_one(&b.marks) {
            return Ok(if are_one { CERTAIN } else { f32::NEG_INFINITY });
        }
        let tracks = [a, b].map(|own| Vec::from_iter(own.tracks.iter().map(|track| &**track)));
        let portraits = [(&tracks[0][..], &*a.profile), (&tracks[1][..], &*b.profile)];
        let share = a.share.unwrap_or(1.0).min(b.share.unwrap_or(1.0));
        let near = self.near.total(&a.items, &b.items);
        let caution = if a.share.is_some() && b.share.is_some() { MERGE_CAUTION } else { 0.0 };
        Ok(self.linker.knowledge.log_odds(portraits, near, share)? - caution)
    }
}
