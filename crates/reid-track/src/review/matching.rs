//! Brings a proposal into line with the result that was written, and takes people out of it.

use std::collections::{BTreeMap, HashMap};

use reid_core::{Correction, Result, Span};

use super::leg::{Leg, Trim};
use super::numbering::Numbering;
use super::people::People;
use super::proposal::{Known, Proposal, Role, Tie};

impl Proposal {
    /// The proposal of a result of which only the `visits` are left. People keep their numbers.
    pub fn of_visits(mut visits: Vec<Leg>) -> Self {
        visits
            .sort_by(|a, b| (a.camera(), a.track(), a.span).cmp(&(b.camera(), b.track(), b.span)));
        Self { legs: visits, ..Self::default() }
    }

    /// The same proposal, such that `corrections` lead to just these `visits`: with the numbers that
    /// a gallery has given their people, and with the times of their first and last boxes.
    pub fn matching(mut self, corrections: &[Correction], visits: &[Leg]) -> Result<Self> {
        self.numbering = Numbering::default();
        let mut tracks = HashMap::<_, Vec<_>>::new();
        visits
            .iter()
            .for_each(|own| tracks.entry((own.camera(), own.track())).or_default().push(own));
        let visits_of = |leg: &Leg| {
            let own = tracks.get(&(leg.camera(), leg.track())).into_iter().flatten().copied();
            let stretch = leg.stretch();
            Vec::from_iter(own.filter(|visit| visit.seconds_in(&stretch).is_some()))
        };
        let (mut people, mut numbers) = (self.corrected(corrections)?, BTreeMap::new());
        for leg in people.legs() {
            if let (Some(own), [visit]) = (leg.person, &visits_of(leg)[..]) {
                numbers.extend(visit.person.map(|number| (own, number)));
            }
        }
        if numbers.iter().any(|(old, new)| old != new) {
            self.renumber(numbers);
            people = self.corrected(corrections)?;
        }
        for (leg, proposed) in people.legs().iter().zip(people.first_proposed()) {
            let Some(span) = leg.span.filter(|_| leg.person.is_some()) else { continue };
            let seen = visits_of(leg).iter().filter_map(|own| own.span).reduce(Span::with);
            if seen != Some(span) {
                self.trims.insert((proposed, span), seen.map_or(Trim::Duplicate, Trim::To));
            }
        }
        Ok(self)
    }

    /// Two people who get one number become one. Whoever gets none is numbered after all others.
    fn renumber(&mut self, mut numbers: BTreeMap<usize, usize>) {
        let own_last = self.legs.iter().filter_map(Leg::person).max().unwrap_or(0);
        let made = numbers.range(own_last + 1..).map(|(old, &new)| (old - own_last - 1, new));
        self.numbering = Numbering::ByLeg(made.collect());
        let mut last = numbers.values().copied().max().unwrap_or(0);
        let mut number = |old: usize| {
            *numbers.entry(old).or_insert_with(|| {
                last += 1;
                last
            })
        };
        self.legs.iter_mut().for_each(|leg| leg.person = leg.person.map(&mut number));
    }

    /// A proposal that starts from `people`, which were made of this one, and knows nothing of whose
    /// the erased legs were. All others keep their numbers, though corrections are taken back.
    pub fn without(&self, people: &People, is_erased: impl Fn(&Leg) -> bool) -> Self {
        let (mut legs, mut trims) = (people.legs().to_vec(), BTreeMap::new());
        let mut known: BTreeMap<usize, Known> = people.known.clone();
        for (place, leg) in legs.iter_mut().enumerate() {
            if is_erased(leg) {
                leg.person.take().map(|person| known.remove(&person));
                (leg.name, leg.trim) = (None, None);
            }
            trims.extend(leg.span.map(|span| (place, span)).zip(leg.trim.take()));
            leg.is_certain = false;
        }
        let (mut ties, mut places) = (Vec::new(), HashMap::new());
        for (place, tie) in self.ties.iter().enumerate() {
            let ends = [0, 1].map(|side| people.leg_at(tie.legs[side], tie.moments[side]));
            let role = match tie.role {
                Role::Alternative(link) => places.get(&link).copied().map(Role::Alternative),
                role => Some(role),
            };
            if let Some(role) = role.filter(|_| ends.iter().all(|&at| legs[at].person.is_some())) {
                places.insert(place, ties.len());
                ties.push(Tie { legs: ends, role, ..tie.clone() });
            }
        }
        Self { legs, ties, known, trims, numbering: Numbering::default() }
    }
}
