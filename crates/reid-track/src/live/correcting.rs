//! Takes in what a person says, and the people of an earlier run.

use reid_core::{Correction, Error, Result, Span, Statement, Time, Tracklet};

use super::linker::LiveLinker;
use super::look::Look;
use super::marks::{Mark, Rule};
use super::memory::{Leg, Person};
use super::news::{Ledger, Merge};
use super::presence::Presence;
use super::window::TrackKey;

impl LiveLinker {
    /// Takes in a correction, whose stretches may be past, in view or yet to come. `tracks` has the
    /// number of each one's track. Final answers are named and merged, but never parted.
    pub fn correct(
        &mut self,
        correction: &Correction,
        tracks: &[u64],
        ledger: &mut dyn Ledger,
    ) -> Result<()> {
        self.pin_count += 1;
        let pin = |side| Mark::Pin(self.pin_count, side);
        let marks = match correction.statement() {
            Statement::Name(_, name) => vec![Mark::Name(name.clone())],
            Statement::Nobody(_) => vec![Mark::Nobody],
            Statement::Same(_) => vec![pin(true), pin(true)],
            Statement::Different(_) => vec![pin(true), pin(false)],
        };
        for ((stretch, &track), mark) in correction.stretches().iter().zip(tracks).zip(marks) {
            let key = (self.camera(stretch.camera())?, track);
            let (start, end) =
                (stretch.start().unwrap_or(Time::MIN), stretch.end().unwrap_or(Time::MAX));
            self.mark(key, Rule { span: Span::between(start, end), mark }, ledger)?;
        }
        Ok(())
    }

    /// Names a person. Whoever has the name already is merged with them.
    pub fn name_person(
        &mut self,
        person: usize,
        name: &str,
        ledger: &mut dyn Ledger,
    ) -> Result<()> {
        self.check_known(person)?;
        if name.is_empty() {
            return Err(Error::input("a name cannot be empty"));
        }
        let mark = Mark::Name(name.to_owned());
        self.memory.people.get_mut(&person).into_iter().for_each(|own| own.marks.overrule(&mark));
        let pieces = self.window.pieces_mut().filter(|own| own.person == person);
        pieces.for_each(|own| own.marks.overrule(&mark));
        self.unite_marked(&mark, ledger)
    }

    /// The number of whoever has a name.
    pub fn person_named(&self, name: &str) -> Option<usize> {
        let remembered = self.memory.people.iter().map(|(&number, own)| (number, &own.marks));
        let mut all = remembered.chain(self.window.pieces().map(|own| (own.person, &own.marks)));
        all.find(|own| own.1.name() == Some(name)).map(|own| own.0)
    }

    /// Says that two people are one. The lower number stays.
    pub fn merge(&mut self, [a, b]: [usize; 2], ledger: &mut dyn Ledger) -> Result<()> {
        [a, b].into_iter().try_for_each(|own| self.check_known(own))?;
        if let (Some(own), Some(other)) = (self.name_of(a), self.name_of(b))
            && own != other
        {
            return Err(Error::input(format!(
                "the people {a} and {b} are named `{own}` and `{other}`"
            )));
        }
        if a != b {
            self.unite(Merge { retired: a.max(b), person: a.min(b) }, ledger)?;
            // The next solution of the window must not part them again.
            self.pin_count += 1;
            let (mark, person) = (Mark::Pin(self.pin_count, true), a.min(b));
            self.memory.people.get_mut(&person).into_iter().for_each(|own| own.marks.add(&mark));
            self.window
                .pieces_mut()
                .filter(|own| own.person == person)
                .for_each(|own| own.marks.add(&mark));
            self.tell();
        }
        Ok(())
    }

    /// Remembers a visit of an earlier run, with the `codes` of its views. Give them in order of time,
    /// after the [clocks' offsets](Self::set_clock_offsets) and the [corrections](Self::correct) that
    /// speak of them, and before the first frame.
    pub fn remember(
        &mut self,
        person: usize,
        (camera, track): (&str, u64),
        span: Span,
        codes: &[&[f32]],
    ) -> Result<()> {
        let (place, count) = (self.camera(camera)?, codes.len() as f32);
        let (seen, marks) =
            (self.clocks.recall(place, span.end()), self.marks_at((place, track), span.middle()));
        let span = span.shifted(-self.clocks.offsets(place).jumps);
        let tracklet = Tracklet::new(camera, self.track_count).with_span(Some(span));
        let mut look = Look::new(tracklet.with_code(Vec::new(), count));
        for (code, &given) in self.codes(place, codes)?.iter().zip(codes) {
            look.describe(code, if self.teacher.is_some() { given } else { &[] }, 1.0);
        }
        if look.is_described() {
            self.history.add(look.clone(), seen, self.most_history());
            self.history.assign(self.track_count, person);
            self.schedule.count_piece();
        }
        let leg = Leg { look, tail: None, origin: None };
        let new = Person::new(leg, Presence::of_person(seen), marks, true);
        self.memory.add(person, new, &self.knowledge);
        (self.track_count, self.last_number) = (self.track_count + 1, self.last_number.max(person));
        Ok(())
    }

    /// Whether it remembers a person, or has them in view.
    pub fn knows(&self, person: usize) -> bool {
        self.memory.people.contains_key(&person)
            || self.window.pieces().any(|own| own.person == person)
    }

    fn check_known(&self, person: usize) -> Result<()> {
        match self.knows(person) {
            true => Ok(()),
            false => Err(Error::input(format!("there is no person {person}"))),
        }
    }

    fn mark(&mut self, key: TrackKey, rule: Rule, ledger: &mut dyn Ledger) -> Result<()> {
        let Rule { span, mark } = rule.clone();
        if let Some(own) = self.window.tracks.get_mut(&key) {
            let is_meant = |time: Time| span.overlaps(time.shifted(own.jumps).into());
            let pieces = own.pieces.iter_mut().filter(|own| is_meant(own.span.middle()));
            pieces.for_each(|own| own.marks.overrule(&mark));
        }
        let is_meant = |leg: &Leg| {
            leg.origin.is_some_and(|own| own.0 == key && span.overlaps(own.1.middle().into()))
        };
        let people = self.memory.people.values_mut().filter(|own| own.legs.iter().any(is_meant));
        people.filter(|_| mark != Mark::Nobody).for_each(|own| own.marks.overrule(&mark));
        // Of two that hold for a moment, the one that starts later wins.
        let rules = self.rules.entry(key).or_default();
        rules.insert(rules.partition_point(|own| own.span.start() <= span.start()), rule);
        self.unite_marked(&mark, ledger)
    }

    /// Merges the earlier people who have `mark`, and solves the window anew.
    fn unite_marked(&mut self, mark: &Mark, ledger: &mut dyn Ledger) -> Result<()> {
        let marked = self.memory.people.iter().filter(|own| own.1.marks.has(mark));
        let marked = Vec::from_iter(marked.map(|own| *own.0));
        for &retired in marked.iter().skip(1) {
            self.unite(Merge { retired, person: marked[0] }, ledger)?;
        }
        self.has_changed = true;
        self.solve(ledger)
    }
}
