//! Turns a change into corrections.
//!
//! Corrections must not contradict each other, but an operator may think better of an earlier change.
//! So a change first rewrites the rows that it overrules, and then adds its own.

use std::ptr;

use reid::track::review::Leg;
use reid::{Correction, Error, Result, Statement, Stretch, Time};

use crate::change::{Change, checked_group, checked_name};
use crate::site::{Entry, Site};
use crate::visit_id::VisitId;

/// What must hold after a change, beyond what its rows say.
#[derive(Debug, Default)]
pub(crate) struct Goal {
    /// These are one person, who is the subject.
    pub(crate) together: Vec<Stretch>,
    /// And this is not.
    pub(crate) apart: Option<Stretch>,
    pub(crate) is_nameless: bool,
    pub(crate) is_in_no_group: bool,
}

pub(crate) struct Plan<'a> {
    site: &'a Site,
    /// All corrections, old and new.
    pub(crate) rows: Vec<Correction>,
    pub(crate) description: String,
    pub(crate) subject: Option<Stretch>,
    pub(crate) goal: Goal,
}

impl<'a> Plan<'a> {
    /// `neighbors` gives the legs that may hold a leg to its person.
    pub(crate) fn of(
        change: &Change,
        site: &'a Site,
        rows: Vec<Correction>,
        neighbors: impl Fn(usize) -> Vec<usize>,
    ) -> Result<Self> {
        let mut plan =
            Self { site, rows, description: String::new(), subject: None, goal: Goal::default() };
        let owner = |visit: &VisitId| site.locate(visit).map(|own| own.1);
        plan.description = match change {
            Change::Name { person, name } => plan.name(owner(person)?, checked_name(name)?)?,
            Change::Group { person, group } => {
                plan.group(owner(person)?, checked_group(group.as_deref())?)
            }
            Change::Merge { person, other } => plan.merge(owner(person)?, owner(other)?)?,
            Change::Detach { visit } => plan.detach(site.locate(visit)?, neighbors)?,
            Change::Split { visit, time } => plan.split(site.locate(visit)?, *time)?,
            Change::NotAPerson { person } => plan.deny(owner(person)?),
            Change::NotAPersonVisit { visit } => plan.deny_visit(site.locate(visit)?),
            Change::Same { visits } => plan.answer(visits, Correction::same, "one person")?,
            Change::Different { visits } => {
                plan.answer(visits, Correction::different, "two people")?
            }
        };
        Ok(plan)
    }

    pub(crate) fn add(&mut self, row: Correction) {
        let says_it = |own: &Correction| own.statement() == row.statement();
        if !self.rows.iter().any(|own| says_it(own) && own.group() == row.group()) {
            self.rows.push(row.with_origin("the change cannot be made"));
        }
    }

    fn stretch(&self, leg: usize) -> Stretch {
        self.site.legs[leg].stretch()
    }

    /// Makes `person` the subject, and gives their key.
    fn about(&mut self, person: &Entry) -> Stretch {
        self.subject.insert(self.stretch(person.key)).clone()
    }

    fn name(&mut self, person: &Entry, name: Option<String>) -> Result<String> {
        let key = self.about(person);
        let bearer = name.as_ref().and_then(|name| self.site.called(name));
        if let Some(other) = bearer.filter(|&own| !ptr::eq(own, person)).map(Entry::title) {
            return Err(Error::input(format!("somebody else is {other} already; merge the two")));
        }
        let has_rows = self.rename(person, name.as_deref());
        self.goal.is_nameless = name.is_none();
        let Some(name) = name else { return Ok(format!("Took the name off {}", person.title())) };
        if !has_rows {
            self.add(Correction::name(key, &name));
        }
        Ok(format!("Named {} {name}", person.title()))
    }

    /// Changes the rows that name `person`, and tells whether there were any. Without a name, those
    /// still say that their stretches are one.
    fn rename(&mut self, person: &Entry, name: Option<&str>) -> bool {
        let (key, mut has_rows) = (self.stretch(person.key), false);
        self.rows.retain_mut(|row| {
            if !names(row, person) {
                return true;
            }
            let stretch = &row.stretches()[0];
            has_rows = true;
            let statement = match name {
                Some(name) => Statement::Name(stretch.clone(), name.to_owned()),
                None => Statement::Same([key.clone(), stretch.clone()]),
            };
            *row = reworded(statement, row.group());
            says_something(row)
        });
        has_rows
    }

    fn group(&mut self, person: &Entry, group: Option<String>) -> String {
        let key = self.about(person);
        self.ungroup(person);
        self.goal.is_in_no_group = group.is_none();
        let Some(group) = group else {
            return format!("Took {} out of their group", person.title());
        };
        match self.rows.iter_mut().find(|row| names(row, person)) {
            Some(row) => *row = row.clone().with_group(&group),
            None => self.add(Correction::same(key.clone(), key).with_group(&group)),
        }
        format!("Put {} in {group}", person.title())
    }

    fn ungroup(&mut self, person: &Entry) {
        self.rows.retain_mut(|row| {
            if row.group().is_none() || !shows(self.site, &row.stretches()[0], person) {
                return true;
            }
            *row = reworded(row.statement().clone(), None);
            says_something(row)
        });
    }

    fn merge(&mut self, person: &Entry, other: &Entry) -> Result<String> {
        if ptr::eq(person, other) {
            return Err(Error::input("the two are one person already"));
        }
        self.rows.retain(|row| {
            let Statement::Different([a, b]) = row.statement() else { return true };
            ![[a, b], [b, a]]
                .into_iter()
                .any(|[a, b]| shows(self.site, a, person) && shows(self.site, b, other))
        });
        if person.who.group.is_some() {
            self.ungroup(other);
        }
        if let Some(name) = &person.who.name {
            self.rename(other, Some(name));
        }
        let key = self.about(person);
        self.add(Correction::same(key, self.stretch(other.key)));
        self.goal.together =
            person.visits.iter().chain(&other.visits).map(|&at| self.stretch(at)).collect();
        Ok(format!("Merged {} with {}", other.title(), person.title()))
    }

    fn detach(
        &mut self,
        (leg, person): (usize, &Entry),
        neighbors: impl Fn(usize) -> Vec<usize>,
    ) -> Result<String> {
        let only = || Error::input(format!("this is the only visit of {}", person.title()));
        let (visit, rest) = (self.stretch(leg), self.clearest_but(leg, person).ok_or_else(only)?);
        self.release(&[leg], person, Some(&rest));
        let others = neighbors(leg).into_iter().map(|at| self.stretch(at));
        for other in [vec![rest.clone()], others.collect()].concat() {
            self.add(Correction::different(visit.clone(), other));
        }
        self.goal.together =
            person.visits.iter().filter(|&&at| at != leg).map(|&at| self.stretch(at)).collect();
        (self.goal.apart, self.subject) = (Some(visit), Some(rest));
        Ok(format!("Took a visit off {}", person.title()))
    }

    fn split(&mut self, (leg, person): (usize, &Entry), time: Time) -> Result<String> {
        let [earlier, later] = halves(&self.site.legs[leg], time)?;
        self.release(&[leg], person, Some(&earlier));
        self.add(Correction::different(earlier.clone(), later));
        self.subject = Some(earlier);
        Ok(format!("Split a visit of {}", person.title()))
    }

    fn deny(&mut self, person: &Entry) -> String {
        let number = self.site.legs[person.key].person();
        let legs = Vec::from_iter(
            (0..self.site.legs.len()).filter(|&at| self.site.legs[at].person() == number),
        );
        self.release(&legs, person, None);
        legs.iter().for_each(|&at| self.add(Correction::nobody(self.stretch(at))));
        format!("Marked {} as not a person", person.title())
    }

    fn deny_visit(&mut self, (leg, person): (usize, &Entry)) -> String {
        self.subject = self.clearest_but(leg, person);
        self.release(&[leg], person, self.subject.clone().as_ref());
        self.add(Correction::nobody(self.stretch(leg)));
        format!("Marked a visit of {} as not a person", person.title())
    }

    fn answer(
        &mut self,
        visits: &[VisitId; 2],
        row: fn(Stretch, Stretch) -> Correction,
        verdict: &str,
    ) -> Result<String> {
        let [(a, first), (b, second)] =
            [self.site.locate(&visits[0])?, self.site.locate(&visits[1])?];
        self.add(row(self.stretch(a), self.stretch(b)));
        self.subject = Some(self.stretch(a));
        Ok(match ptr::eq(first, second) {
            true => format!("Said that two visits of {} are {verdict}", first.title()),
            false => format!("Said that {} and {} are {verdict}", first.title(), second.title()),
        })
    }

    fn clearest_but(&self, leg: usize, person: &Entry) -> Option<Stretch> {
        let others = person.visits.iter().filter(|&&at| at != leg).map(|&at| &self.site.legs[at]);
        others.max_by(|a, b| a.clear_seconds().total_cmp(&b.clear_seconds())).map(Leg::stretch)
    }

    /// Frees some legs of the rows that hold them to their `person`. Those then speak of `heir`, or go.
    fn release(&mut self, legs: &[usize], person: &Entry, heir: Option<&Stretch>) {
        let site = self.site;
        let meets = |stretch: &Stretch| site.legs_in(stretch).any(|(at, _)| legs.contains(&at));
        let holds = |stretch: &Stretch| meets(stretch) && shows(site, stretch, person);
        self.rows.retain_mut(|row| {
            let statement = match row.statement() {
                Statement::Name(own, name) if meets(own) => {
                    heir.map(|heir| Statement::Name(heir.clone(), name.clone()))
                }
                Statement::Same(pair) if pair.iter().any(holds) => heir.map(|heir| {
                    Statement::Same(
                        pair.each_ref().map(|own| if holds(own) { heir } else { own }.clone()),
                    )
                }),
                _ => return true,
            };
            let Some(statement) = statement else { return false };
            *row = reworded(statement, row.group());
            says_something(row)
        });
    }
}

/// A visit up to `time`, and from then on.
fn halves(leg: &Leg, time: Time) -> Result<[Stretch; 2]> {
    // Corrections tell times apart to the millisecond.
    if !leg.visit_span().is_some_and(|span| time - span.start() > 0.002 && time <= span.end()) {
        return Err(Error::input("a visit can be split only at a time within it, after its start"));
    }
    Ok([leg.stretch().until(time), leg.stretch().since(time)])
}

pub(crate) fn shows(site: &Site, stretch: &Stretch, person: &Entry) -> bool {
    site.find(stretch).is_some_and(|own| ptr::eq(own.1, person))
}

fn names(row: &Correction, person: &Entry) -> bool {
    matches!(row.statement(), Statement::Name(_, name) if Some(name) == person.who.name.as_ref())
}

fn reworded(statement: Statement, group: Option<&str>) -> Correction {
    group
        .into_iter()
        .fold(Correction::from(statement).with_origin("an earlier change"), Correction::with_group)
}

fn says_something(row: &Correction) -> bool {
    row.group().is_some() || !matches!(row.statement(), Statement::Same([a, b]) if a == b)
}
