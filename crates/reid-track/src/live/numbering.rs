//! Solves the window, and gives its people numbers that change as little as they can.

use std::collections::{BTreeMap, HashSet};

use reid_core::Result;

use super::linker::LiveLinker;
use super::memory::Person;
use super::news::{Answer, Ledger, Merge};
use super::scene::{Found, Scene};
use super::window::{Following, Node};
use crate::statistics::highest;

/// The seconds between two solutions of the window.
const SOLVING_PAUSE: f64 = 0.5;

/// Of this many earlier people who look most like a track, it is tried with that many.
const ALIKE_PEOPLE: usize = 32;
pub(super) const CANDIDATES: usize = 6;

/// Nobody is a candidate with lower log odds, but a neighbor is tried all the same.
const LEAST_LOG_ODDS: f32 = -10.0;

/// In a crowd a newcomer always has a look-alike, and no track of their own yet that would fit better.
/// So a link needs these log odds more, and the rest is left to a later merge. This was chosen by
/// looking at Market-1501.
const CAUTION_IN_CROWD: f32 = 3.0;

/// Somebody keeps their number against a later one once they have had it for this many clear seconds.
const SETTLED_SECONDS: f32 = 3.0;

impl LiveLinker {
    /// Solves the window if that is due, and otherwise finds people for new tracks.
    pub(super) fn decide(&mut self, ledger: &mut dyn Ledger) -> Result<()> {
        if self.now() - self.solved >= SOLVING_PAUSE {
            self.solve(ledger)
        } else if self.window.pieces().any(|own| own.person == 0) {
            self.number(|scene| scene.place_newcomers(), ledger)
        } else {
            Ok(())
        }
    }

    pub(super) fn solve(&mut self, ledger: &mut dyn Ledger) -> Result<()> {
        if self.has_changed {
            self.number(|scene| scene.solve(), ledger)?;
            (self.has_changed, self.solved) = (false, self.now());
        }
        Ok(())
    }

    /// The share of the learned prior that an earlier person gets.
    pub(super) fn prior_share(&self, person: &Person) -> f32 {
        // The prior was learned among the people of the history. Those before it share as much again.
        let is_old = self.history.start.is_some_and(|start| person.last_seen() < start);
        let among = self.schedule.person_count as f32 / self.memory.people.len() as f32;
        let share = if is_old { among.clamp(1e-3, 1.0) } else { 1.0 };
        share * (-CAUTION_IN_CROWD * self.knowledge.judge.crowding()).exp()
    }

    fn number(
        &mut self,
        find: impl Fn(&Scene<'_>) -> Result<Vec<Found>>,
        ledger: &mut dyn Ledger,
    ) -> Result<()> {
        self.window.weigh(&self.knowledge.fittings.near_cues())?;
        let found = loop {
            self.rank()?;
            let found = find(&Scene::of(self)?)?;
            match self.erased_among(&found, ledger)? {
                Some(person) => self.forget(person),
                None => break found,
            }
        };
        let numbers = self.numbers(&found, ledger)?;
        let mut pieces = Vec::from_iter(self.window.pieces_mut());
        for (own, number) in found.iter().zip(numbers) {
            for &(at, confidence) in &own.pieces {
                (pieces[at].person, pieces[at].confidence) = (number, confidence);
            }
        }
        self.tell();
        Ok(())
    }

    /// Finds the rivals and the candidates of each track whose code has changed.
    fn rank(&mut self) -> Result<()> {
        let unranked = self.window.tracks.iter().filter(|own| !own.1.is_ranked);
        for key in Vec::from_iter(unranked.map(|own| *own.0)) {
            let (knowledge, track) = (&self.knowledge, self.window.tracks[&key].pooled());
            let tail = knowledge.judge.tail(knowledge.likeness(), &track)?;
            let (profile, people) =
                (knowledge.profile(&[(&track, tail)]), Vec::from_iter(&self.memory.people));
            let scores =
                people.iter().map(|own| knowledge.likeness().of_means(&profile, &own.1.profile));
            let alike = highest(&scores.collect::<Result<Vec<_>>>()?, ALIKE_PEOPLE);
            let log_odds = alike.iter().map(|&(at, _)| {
                let (person, tracks) = (people[at].1, people[at].1.tracks());
                let pair = [(&[&track][..], &profile), (&tracks[..], &person.profile)];
                knowledge.log_odds(pair, 0.0, self.prior_share(person))
            });
            let best = highest(&log_odds.collect::<Result<Vec<_>>>()?, CANDIDATES).into_iter();
            let best = best.filter(|own| own.1 > LEAST_LOG_ODDS + self.caution.min(0.0));
            let candidates = best.map(|(at, _)| *people[alike[at].0].0).collect();
            if let Some(own) = self.window.tracks.get_mut(&key) {
                (own.tail, own.candidates, own.is_ranked) = (tail, candidates, true);
            }
        }
        Ok(())
    }

    /// Somebody who is about to be given to a piece, but whom the ledger has erased.
    fn erased_among(&self, found: &[Found], ledger: &mut dyn Ledger) -> Result<Option<usize>> {
        let pieces = Vec::from_iter(self.window.pieces());
        for own in found {
            for &person in &own.people {
                let is_new = own.pieces.iter().any(|&(at, _)| pieces[at].person != person);
                if is_new && self.memory.people[&person].is_somebody && ledger.has_erased(person)? {
                    return Ok(Some(person));
                }
            }
        }
        Ok(None)
    }

    /// The number of each of `found`. Earlier people who are now one are merged.
    fn numbers(&mut self, found: &[Found], ledger: &mut dyn Ledger) -> Result<Vec<usize>> {
        let tracks = self.window.tracks.values();
        let pieces = tracks.flat_map(|own| own.pieces.iter().map(|piece| (piece, own.own_number)));
        let pieces = Vec::from_iter(pieces.map(|(piece, own_number)| {
            (piece.person, piece.look.tracklet.clear_seconds(), own_number)
        }));
        // A provisional number goes to whoever has most of what had it.
        let mut shares = BTreeMap::<_, BTreeMap<_, f32>>::new();
        for (group, own) in found.iter().enumerate() {
            for (number, seconds, _) in own.pieces.iter().map(|own| pieces[own.0]) {
                if number != 0 && !self.memory.people.contains_key(&number) {
                    *shares.entry(number).or_default().entry(group).or_default() += seconds;
                }
            }
        }
        let mut numbers = Vec::from_iter(found.iter().map(|own| own.people.first().copied()));
        for (number, mut shares) in shares {
            let may_take = |group: usize, seconds: f32| {
                numbers[group].is_none_or(|own| own > number && seconds >= SETTLED_SECONDS)
            };
            shares.retain(|&group, seconds| may_take(group, *seconds));
            if let Some((group, _)) = shares.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
                numbers[group] = Some(number);
            }
        }
        let mut taken = HashSet::<_>::from_iter(numbers.iter().flatten().copied());
        let number = |(own, number): (&Found, Option<usize>)| {
            let mut former = own.pieces.iter().filter_map(|own| pieces[own.0].2);
            let number = match number.or_else(|| former.find(|&own| taken.insert(own))) {
                Some(number) => number,
                None => self.new_number(ledger)?,
            };
            for &retired in own.people.iter().filter(|&&own| own != number) {
                self.unite(Merge { retired, person: number }, ledger)?;
            }
            Ok(number)
        };
        found.iter().zip(numbers).map(number).collect()
    }

    pub(super) fn new_number(&mut self, ledger: &mut dyn Ledger) -> Result<usize> {
        self.last_number = ledger.take_number(self.last_number + 1)?;
        Ok(self.last_number)
    }

    pub(super) fn unite(&mut self, merge: Merge, ledger: &mut dyn Ledger) -> Result<()> {
        let Merge { retired, person } = merge;
        ledger.merge(merge)?;
        if let Some(own) = self.memory.remove(retired) {
            self.memory.add(person, own, &self.knowledge);
        }
        let renumber = |own: &mut usize| *own = if *own == retired { person } else { *own };
        self.window.redirect(|own| {
            Some(if own == Node::Person(retired) { Node::Person(person) } else { own })
        });
        self.window.pieces_mut().for_each(|own| renumber(&mut own.person));
        for own in self.window.tracks.values_mut() {
            own.candidates.iter_mut().for_each(renumber);
            own.own_number.take_if(|own| [retired, person].contains(own));
        }
        self.history.pieces.values_mut().filter_map(|own| own.person.as_mut()).for_each(renumber);
        self.merges.push(merge);
        Ok(())
    }

    /// Answers for each track whose person has changed.
    pub(super) fn tell(&mut self) {
        let has_changed = |own: &Following| own.told != 0 && own.told != own.last().person;
        let answers =
            self.window.tracks.iter().filter(|own| has_changed(own.1)).map(|(&key, own)| {
                let before = own.pieces.iter().rposition(|piece| piece.person != own.last().person);
                let run = [before.map_or(0, |at| at + 1), own.pieces.len() - 1];
                Answer { previous: own.told, ..self.answer(key, own, run) }
            });
        let answers = Vec::from_iter(answers);
        self.answers.extend(answers);
        for own in self.window.tracks.values_mut() {
            own.told = own.last().person;
            if own.last().confidence.is_none() && !self.memory.people.contains_key(&own.told) {
                own.own_number = Some(own.told);
            }
        }
    }
}
