//! Who is who after the corrections.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use reid_core::{Correction, Result, Span, Time};

use super::editor::Editor;
use super::forest::{Forest, Node};
use super::leg::{Leg, SLACK, Trim};
use super::proposal::{Known, Proposal};
use super::questions::Question;
use crate::link::{Evidence, count_range};

impl Proposal {
    /// Applies `corrections` in order. It fails, naming both, if one contradicts another.
    pub fn corrected(&self, corrections: &[Correction]) -> Result<People> {
        Ok(People::of(&Editor::apply(self, corrections, false)?))
    }

    /// The same, but corrections of stretches that no leg has are [skipped](People::skipped).
    pub fn corrected_where_known(&self, corrections: &[Correction]) -> Result<People> {
        Ok(People::of(&Editor::apply(self, corrections, true)?))
    }

    /// The prior and each cue's share in one of the questions about it.
    ///
    /// # Panics
    ///
    /// It may if the question is about another proposal.
    pub fn evidence(&self, question: &Question) -> &Evidence {
        &self.ties[question.tie].evidence
    }
}

/// A [`Proposal`] with its corrections.
#[derive(Debug, Clone, PartialEq)]
pub struct People {
    legs: Vec<Leg>,
    /// For each part of each of the proposal's legs: that leg, the part's start, and its leg here.
    parts: Vec<(usize, Time, usize)>,
    names: BTreeMap<usize, String>,
    groups: BTreeMap<usize, String>,
    pub(super) known: BTreeMap<usize, Known>,
    skipped: Vec<String>,
    questions: Vec<Question>,
    count_range: RangeInclusive<usize>,
    count: usize,
}

impl People {
    fn of(Editor { forest, named, groups, skipped, .. }: &Editor<'_>) -> Self {
        let (legs, leg_of) = legs_of(forest);
        let parts =
            forest.nodes.iter().zip(&leg_of).map(|(node, &leg)| {
                (node.leg, node.span.map_or(Time::MIN, |span| span.start()), leg)
            });
        let named = named.iter().filter_map(|own| Some((forest.nodes[own.node].person?, own)));
        let somebodys = leg_of.iter().map(|&leg| legs[leg].person.map(|_| leg));
        let questions = forest.questions(&Vec::from_iter(somebodys));
        let count = BTreeSet::from_iter(legs.iter().filter_map(Leg::visitor)).len();
        let links =
            questions.iter().filter(|own| own.is_linked && forest.proposal.ties[own.tie].is_whole);
        let misses = questions.iter().filter(|own| own.is_near_miss);
        let names =
            BTreeMap::from_iter(named.clone().map(|(person, own)| (person, own.name.to_owned())));
        let groups =
            groups.iter().filter_map(|&(node, group)| Some((forest.nodes[node].person?, group)));
        let groups = groups.chain(named.filter_map(|(person, own)| Some((person, own.group?.0))));
        Self {
            parts: parts.collect(),
            known: known_of(forest, &names),
            names,
            groups: groups.map(|(person, group)| (person, group.to_owned())).collect(),
            skipped: skipped.clone().unwrap_or_default(),
            count_range: count_range(
                count,
                links.map(|own| own.log_odds),
                misses.map(|own| own.log_odds),
            ),
            legs,
            questions,
            count,
        }
    }

    /// The legs of all tracks, nobody's included, track after track.
    pub fn legs(&self) -> &[Leg] {
        &self.legs
    }

    /// The place in [`legs`](Self::legs) of a moment of the proposal's leg at `proposed`.
    ///
    /// # Panics
    ///
    /// If the proposal has no such leg.
    pub fn leg_at(&self, proposed: usize, time: Time) -> usize {
        let first = self.parts.partition_point(|part| part.0 < proposed);
        let later = self.parts.partition_point(|part| (part.0, part.1) <= (proposed, time));
        self.parts[later.saturating_sub(1).max(first)].2
    }

    /// For each leg, the place of the proposal's leg that it starts in.
    pub(super) fn first_proposed(&self) -> impl Iterator<Item = usize> {
        self.parts.chunk_by(|a, b| a.2 == b.2).map(|parts| parts[0].0)
    }

    /// How many people there were.
    pub fn person_count(&self) -> usize {
        self.count
    }

    /// How many there may have been, if doubtful links are wrong or near misses are right.
    pub fn count_range(&self) -> RangeInclusive<usize> {
        self.count_range.clone()
    }

    /// The name that the data or a correction gave this person, or else the one that is [known](Known).
    pub fn name_of(&self, person: usize) -> Option<&str> {
        self.names
            .get(&person)
            .map(String::as_str)
            .or_else(|| self.known.get(&person)?.name.as_deref())
    }

    /// The group, such as `staff`, that a correction gave this person, or else the one that is known.
    pub fn group_of(&self, person: usize) -> Option<&str> {
        self.groups
            .get(&person)
            .map(String::as_str)
            .or_else(|| self.known.get(&person)?.group.as_deref())
    }

    /// Whether this person is known to have been seen before.
    pub fn is_returning(&self, person: usize) -> bool {
        self.known.get(&person).is_some_and(|known| known.is_returning)
    }

    /// For each correction that was passed over, why.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// Links that may be wrong and merges that may have been missed, the most rewarding first.
    pub fn questions(&self) -> &[Question] {
        &self.questions
    }
}

/// Joins the neighboring nodes of a track that are one person. This also gives the leg of each node.
fn legs_of(forest: &Forest<'_>) -> (Vec<Leg>, Vec<usize>) {
    let (mut legs, mut leg_of, mut firsts) = (Vec::<Leg>::new(), Vec::new(), Vec::new());
    for (at, node) in forest.nodes.iter().enumerate() {
        let (whole, person) = (forest.leg(at), node.person.filter(|_| node.denied_by.is_none()));
        let span = nameable_span(node, whole);
        let is_certain = node.name.is_some() || node.joined_by.is_some();
        let goes_on = |last: &&mut Leg| {
            (last.person, last.track(), last.camera()) == (person, whole.track(), whole.camera())
        };
        match legs.last_mut().filter(goes_on) {
            Some(last) => {
                last.span = last.span().into_iter().chain(span).reduce(Span::with);
                last.clear_seconds += node.clear_seconds;
                last.is_certain |= is_certain;
            }
            None => {
                let clear_seconds = node.clear_seconds;
                legs.push(Leg { span, clear_seconds, person, is_certain, ..whole.clone() });
                firsts.push(node.leg);
            }
        }
        leg_of.push(legs.len() - 1);
    }
    for (leg, first) in legs.iter_mut().zip(firsts) {
        let trim = leg.span.and_then(|span| forest.proposal.trims.get(&(first, span)));
        leg.trim = trim.copied().filter(|&trim| trim != Trim::Duplicate || !leg.is_certain);
    }
    (legs, leg_of)
}

/// The span under which a correction names just this part of a leg, given the slack of its times.
fn nameable_span(part: &Node, whole: &Leg) -> Option<Span> {
    let (part, whole) = part.span.zip(whole.span)?;
    let start = part.start().shifted(if part.start() > whole.start() { SLACK } else { 0.0 });
    let end = part.end().shifted(if part.end() < whole.end() { -SLACK } else { 0.0 });
    Some(if start <= end { Span::between(start, end) } else { part.middle().into() })
}

/// What is known goes with a person's number, or with their legs if a merge has retired that. A name
/// that a correction has given to somebody is theirs alone.
fn known_of(forest: &Forest<'_>, names: &BTreeMap<usize, String>) -> BTreeMap<usize, Known> {
    let (all, taken) = (&forest.proposal.known, BTreeSet::from_iter(names.values()));
    let mut heirs = BTreeMap::from_iter(
        all.keys().filter(|own| forest.members.contains_key(own)).map(|&own| (own, own)),
    );
    for (at, node) in forest.nodes.iter().enumerate() {
        if let Some((old, new)) =
            forest.leg(at).person.filter(|own| all.contains_key(own)).zip(node.person)
        {
            heirs.entry(old).or_insert(new);
        }
    }
    let mut known = BTreeMap::<_, Known>::new();
    for (old, heir) in heirs {
        let (own, Known { name, group, is_returning }) =
            (known.entry(heir).or_default(), all[&old].clone());
        own.name = own.name.take().or(name.filter(|name| !taken.contains(name)));
        own.group = own.group.take().or(group);
        own.is_returning |= is_returning;
    }
    known
}
