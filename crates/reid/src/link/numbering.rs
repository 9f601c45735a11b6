//! Numbers the people of a run as a gallery does.

use std::collections::{BTreeMap, HashMap, HashSet};

use reid_core::{Result, Span};
use reid_gallery::Edit;

use super::keeping::LAST_NUMBER;
use super::links::Links;
use super::relinking::Holdings;
use crate::gallery::{Batch, Gallery, number_named};

impl Gallery {
    /// A number for a new person, from `least` on, that no program has given out or will.
    pub fn take_number(&self, least: usize) -> Result<usize> {
        loop {
            let value = self.counter(LAST_NUMBER)?;
            let number = value.unwrap_or(0).saturating_add(1).max(least as i64);
            let batch = Batch::new().edit(Edit::ExpectCounter { name: LAST_NUMBER.into(), value });
            match self.write(batch.raise_counter(LAST_NUMBER, number)) {
                Err(_) if self.counter(LAST_NUMBER).is_ok_and(|now| now != value) => {}
                written => return written.map(|_| number as usize),
            }
        }
    }
}

impl Links {
    /// The number that each person has in the gallery, which has used those up to `last`.
    pub(super) fn gallery_numbers(
        &self,
        stored: &BTreeMap<usize, String>,
        holdings: &Holdings,
        last: usize,
    ) -> HashMap<usize, usize> {
        let people = Vec::from_iter(self.journeys().map(|legs| legs[0].person));
        let name_of = |person: &usize| stored.get(person).or(self.names.get(person));
        let (mut of_name, mut taken) = (HashMap::new(), HashSet::new());
        let mut names = Vec::from_iter(people.iter().filter_map(name_of));
        // A number that is somebody's name is theirs, though another may once have had it.
        names.sort_by_key(|name| number_named(name).is_none());
        for name in names {
            of_name.extend(
                holdings
                    .numbers
                    .get(name)
                    .filter(|&own| own > 0 && taken.insert(own))
                    .map(|own| (name, own)),
            );
        }
        let own_last = people.iter().copied().max().unwrap_or(0);
        let mut free =
            (1 + if last == 0 { own_last } else { last }..).filter(|own| !taken.contains(own));
        let mut new_number = |person: usize| match last == 0 && !taken.contains(&person) {
            true => person,
            false => free.next().unwrap_or(person),
        };
        let number = |&person: &usize| match name_of(&person) {
            Some(name) => (person, *of_name.entry(name).or_insert_with(|| new_number(person))),
            None => (person, new_number(person)),
        };
        people.iter().map(number).collect()
    }

    /// Gives each person their new number. Two with the same one become one person.
    pub(super) fn renumber(&mut self, numbers: &HashMap<usize, usize>) {
        let people = self.legs.iter_mut().map(|leg| &mut leg.person);
        people.chain(self.people.iter_mut().flatten()).for_each(|person| *person = numbers[person]);
        for told in [&mut self.names, &mut self.groups] {
            let old = std::mem::take(told).into_iter();
            *told = old.filter_map(|(person, text)| Some((*numbers.get(&person)?, text))).collect();
        }
        let mut firsts = HashMap::new();
        self.legs
            .iter()
            .enumerate()
            .for_each(|(at, leg)| _ = firsts.entry(leg.person).or_insert(at));
        let mut legs = Vec::from_iter(std::mem::take(&mut self.legs).into_iter().enumerate());
        legs.sort_by_key(|(_, leg)| (firsts[&leg.person], leg.span.map(Span::start)));
        let places =
            HashMap::<_, _>::from_iter(legs.iter().enumerate().map(|(new, (old, _))| (*old, new)));
        self.legs = legs.into_iter().map(|own| own.1).collect();
        for link in self.links.iter_mut().chain(&mut self.near_misses) {
            link.legs = link.legs.map(|at| places[&at]);
        }
        self.near_misses
            .retain(|own| self.legs[own.legs[0]].person != self.legs[own.legs[1]].person);
        self.count_range =
            self.count_range.take().map(|range| firsts.len().min(*range.start())..=*range.end());
    }
}
