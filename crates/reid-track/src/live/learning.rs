//! Hands out refits, and takes in what they have learned.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use reid_core::Result;

use super::knowledge::Fittings;
use super::linker::LiveLinker;
use super::look::Look;
use super::news::{Ledger, Merge};
use super::refit::{Lesson, Refit, encoded};
use super::window::PieceId;

/// A refit speaks for a person if it put this share of them in one group.
const MAIN_SHARE: f32 = 0.7;

/// Two whom a refit has joined are merged if all that is known of them gives positive log odds. In a
/// crowd this much less will do, as a few look-alikes on each side blur both.
const LENIENCE_IN_CROWD: f32 = 3.0;

impl LiveLinker {
    /// A refit, if one is due. They come at growing intervals. Adopt its lesson before you ask again.
    pub fn refit(&mut self) -> Option<Refit> {
        let has_floors = self.cameras.iter().filter(|own| own.step.is_some()).count() > 1;
        self.schedule.is_due(self.now(), has_floors).then(|| self.start_refit())?
    }

    /// A refit, unless hardly anything has happened since the last. It suits the end of a recording.
    pub fn last_refit(&mut self) -> Option<Refit> {
        self.schedule.has_news().then(|| self.start_refit())?
    }

    /// Judges by what a refit has learned from now on, and merges the people whom it shows to be one.
    pub fn adopt(&mut self, lesson: Lesson, ledger: &mut dyn Ledger) -> Result<()> {
        let Lesson { knowledge, groups, codes, is_last_teaching } = lesson;
        if let Some(codes) = codes {
            self.recode(&knowledge.fittings, codes, is_last_teaching)?;
        }
        (self.knowledge, self.schedule.groups, self.has_changed) = (knowledge, groups, true);
        self.forget_rivals();
        for person in self.memory.people.values_mut() {
            for leg in &mut person.legs {
                leg.tail = self
                    .knowledge
                    .judge
                    .known_tail(leg.look.id().0)
                    .or(leg.tail.filter(|_| self.history.start.is_some()));
            }
            person.portray(&self.knowledge);
        }
        self.window.tracks.values_mut().for_each(|own| own.is_ranked = false);
        self.window.pieces_mut().for_each(|own| own.is_stale = true);
        self.reconsider(ledger)
    }

    fn start_refit(&mut self) -> Option<Refit> {
        let in_window = self.window.pieces().filter(|own| !own.has_left);
        let mut pieces = Vec::from_iter(in_window.map(|own| Arc::new(own.look.clone())));
        pieces.extend(self.history.pieces.values().map(|own| own.look.clone()));
        pieces.sort_by_key(|own| own.id());
        let people = self.history.pieces.values().filter_map(|own| own.person);
        let people = people.filter(|own| self.memory.people.contains_key(own));
        self.schedule.person_count = HashSet::<_>::from_iter(people).len();
        let teaches = self.schedule.start(self.now(), pieces.len());
        let is_last_teaching = pieces.len() >= self.most_history();
        let teacher = self.teacher.clone().filter(|_| teaches || is_last_teaching);
        let legs = self.memory.people.values().flat_map(|own| &own.legs);
        (!pieces.is_empty()).then(|| Refit {
            pieces,
            legs: if teacher.is_some() {
                legs.map(|own| own.look.clone()).collect()
            } else {
                vec![]
            },
            fittings: self.knowledge.fittings.clone(),
            teacher,
            is_last_teaching,
            caution: self.caution,
        })
    }

    /// Gives everything the codes of a new metric. The refit has made most of them.
    fn recode(
        &mut self,
        fittings: &Fittings,
        [mut of_pieces, mut of_legs]: [HashMap<PieceId, Vec<f32>>; 2],
        is_last: bool,
    ) -> Result<()> {
        let past = self.history.pieces.values().map(|own| &*own.look);
        of_pieces.extend(encoded(fittings, past.filter(|own| !of_pieces.contains_key(&own.id())))?);
        let legs = self.memory.people.values().flat_map(|own| &own.legs).map(|own| &own.look);
        of_legs.extend(encoded(fittings, legs.filter(|own| !of_legs.contains_key(&own.id())))?);
        let mut of_window = encoded(fittings, self.window.pieces().map(|own| &own.look))?;

        let recode = |look: &mut Look, codes: &mut HashMap<_, _>| {
            look.set_code(codes.remove(&look.id()).unwrap_or_default());
            if is_last {
                look.descriptor = Arc::new([]);
            }
        };
        for own in self.history.pieces.values_mut() {
            recode(Arc::make_mut(&mut own.look), &mut of_pieces);
        }
        for leg in self.memory.people.values_mut().flat_map(|own| &mut own.legs) {
            recode(&mut leg.look, &mut of_legs);
            leg.tail = None;
        }
        self.window.pieces_mut().for_each(|own| recode(&mut own.look, &mut of_window));
        self.teacher.take_if(|_| is_last);
        Ok(())
    }

    /// Merges the people whom the last refit put in one group.
    pub(super) fn reconsider(&mut self, ledger: &mut dyn Ledger) -> Result<()> {
        let mut seconds = BTreeMap::<_, BTreeMap<_, f32>>::new();
        for (id, own) in &self.history.pieces {
            if let (Some(person), Some(group)) = (own.person, self.schedule.groups.get(id)) {
                *seconds.entry(person).or_default().entry(*group).or_default() +=
                    own.look.tracklet.clear_seconds();
            }
        }
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for (person, groups) in seconds.iter().filter(|own| self.memory.people.contains_key(own.0))
        {
            let total: f32 = groups.values().sum();
            let main = groups.iter().find(|own| *own.1 > MAIN_SHARE * total);
            main.into_iter()
                .for_each(|(&group, _)| members.entry(group).or_default().push(*person));
        }
        for mut people in members.into_values() {
            while let Some(merge) = self.likeliest_merge(&people)? {
                let mut gone = None;
                for person in [merge.retired, merge.person] {
                    if self.memory.people[&person].is_somebody && ledger.has_erased(person)? {
                        gone = Some(person);
                    }
                }
                match gone {
                    Some(person) => self.forget(person),
                    None => self.unite(merge, ledger)?,
                }
                people.retain(|&own| own != gone.unwrap_or(merge.retired));
            }
        }
        if self.window.pieces().any(|own| own.person == 0) {
            return self.solve(ledger);
        }
        self.tell();
        Ok(())
    }

    /// The two among `people`, who are in ascending order, that are likeliest one.
    fn likeliest_merge(&self, people: &[usize]) -> Result<Option<Merge>> {
        let mut best = (self.caution - LENIENCE_IN_CROWD * self.knowledge.judge.crowding(), None);
        for (place, &retired) in people.iter().enumerate() {
            for &person in &people[..place] {
                let [a, b] = [retired, person].map(|own| &self.memory.people[&own]);
                let (near, tracks) = (a.ties.get(&person).copied(), [a.tracks(), b.tracks()]);
                let pair = [(&tracks[0][..], &a.profile), (&tracks[1][..], &b.profile)];
                let log_odds = self.knowledge.log_odds(pair, near.unwrap_or(0.0), 1.0)?;
                if log_odds > best.0 && a.marks.are_one(&b.marks) != Some(false) {
                    best = (log_odds, Some(Merge { retired, person }));
                }
            }
        }
        Ok(best.1)
    }
}
