//! Who is who after the corrections.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use reid_core::{Correction, Result, Span, Time};

use super::editor::Editor;
use super::forest::Forest;
use super::proposal::{Leg, Proposal};
use super::questions::Question;
use crate::link::{Evidence, count_range};

impl Proposal {
    /// Applies `corrections` in order. It fails, naming both, if one contradicts another.
    pub fn corrected(&self, corrections: &[Correction]) -> Result<People> {
        Ok(People::of(&Editor::apply(self, corrections)?))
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
    questions: Vec<Question>,
    count_range: RangeInclusive<usize>,
    count: usize,
}

impl People {
    fn of(Editor { forest, named, .. }: &Editor<'_>) -> Self {
        let (legs, leg_of) = legs_of(forest);
        let parts =
            forest.nodes.iter().zip(&leg_of).map(|(node, &leg)| {
                (node.leg, node.span.map_or(Time::MIN, |span| span.start()), leg)
            });
        let named = named.iter().filter_map(|own| Some((forest.nodes[own.node].person?, own)));
        let somebodys = leg_of.iter().map(|&leg| legs[leg].person.map(|_| leg));
        let questions = forest.questions(&Vec::from_iter(somebodys));
        let count = BTreeSet::from_iter(legs.iter().filter_map(Leg::person)).len();
        let links =
            questions.iter().filter(|own| own.is_linked && forest.proposal.ties[own.tie].is_whole);
        let misses = questions.iter().filter(|own| own.is_near_miss);
        Self {
            parts: parts.collect(),
            names: named.clone().map(|(person, own)| (person, own.name.to_owned())).collect(),
            groups: named
                .filter_map(|(person, own)| Some((person, own.group?.0.to_owned())))
                .collect(),
            count_range: count_range(
                count,
                links.map(Question::probability),
                misses.map(Question::probability),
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

    /// How many people there were.
    pub fn person_count(&self) -> usize {
        self.count
    }

    /// How many there may have been, if doubtful links are wrong or near misses are right.
    pub fn count_range(&self) -> RangeInclusive<usize> {
        self.count_range.clone()
    }

    /// The name that the data or a correction gave this person.
    pub fn name_of(&self, person: usize) -> Option<&str> {
        self.names.get(&person).map(String::as_str)
    }

    /// The group, such as `staff`, that a correction gave this person.
    pub fn group_of(&self, person: usize) -> Option<&str> {
        self.groups.get(&person).map(String::as_str)
    }

    /// Links that may be wrong and merges that may have been missed, the most rewarding first.
    pub fn questions(&self) -> &[Question] {
        &self.questions
    }
}

/// Joins the neighboring nodes of a track that are one person. This also gives the leg of each node.
fn legs_of(forest: &Forest<'_>) -> (Vec<Leg>, Vec<usize>) {
    let (mut legs, mut leg_of) = (Vec::<Leg>::new(), Vec::new());
    for (at, node) in forest.nodes.iter().enumerate() {
        let (whole, person) = (forest.leg(at), node.person.filter(|_| node.denied_by.is_none()));
        let is_certain = node.name.is_some() || node.joined_by.is_some();
        let goes_on = |last: &&mut Leg| {
            (last.person, last.track(), last.camera()) == (person, whole.track(), whole.camera())
        };
        match legs.last_mut().filter(goes_on) {
            Some(last) => {
                last.span = last.span().into_iter().chain(node.span).reduce(Span::with);
                last.clear_seconds += node.clear_seconds;
                last.is_certain |= is_certain;
            }
            None => {
                let leg = Leg::new(whole.camera(), whole.track(), node.span, node.clear_seconds);
                legs.push(Leg { person, is_certain, ..leg });
            }
        }
        leg_of.push(legs.len() - 1);
    }
    (legs, leg_of)
}
