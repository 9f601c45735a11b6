//! The visits and items that a change moves.

use reid::track::review::Leg;
use reid::{Error, Filter, Gallery, Item, Result, Span, Time, Visit};
use reid_gallery::Edit;

use super::moves::{Step, given, is_held};
use crate::change::{Change, checked_group, checked_name};
use crate::site::Site;
use crate::source::stretch_of;
use crate::visit_id::VisitId;

/// All that the gallery holds of one person at this moment.
struct Holding {
    label: String,
    visits: Vec<Visit>,
    items: Vec<Item>,
    former_names: Vec<String>,
}

pub(super) struct Draft<'a> {
    gallery: &'a Gallery,
    site: &'a Site,
    pub(super) edits: Vec<Edit>,
    pub(super) step: Step,
    /// When the first thing ended that is held of the people concerned.
    pub(super) earliest: Option<Time>,
}

impl<'a> Draft<'a> {
    pub(super) fn of(change: &Change, site: &'a Site, gallery: &'a Gallery) -> Result<Self> {
        let mut draft =
            Self { gallery, site, edits: Vec::new(), step: Step::default(), earliest: None };
        draft.add(change).map(|()| draft)
    }

    fn add(&mut self, change: &Change) -> Result<()> {
        let site = self.site;
        let leg = |visit: &VisitId| site.locate(visit).map(|own| &site.legs[own.0]);
        match change {
            Change::Name { person, name } => self.rename(person, checked_name(name)?),
            Change::Group { person, group } => {
                let person = self.holding(person)?.label;
                self.edits.push(Edit::SetGroup { person, group: checked_group(group.as_deref())? });
                Ok(())
            }
            Change::Merge { person, other } => self.merge(person, other),
            Change::Detach { visit } => {
                self.give(visit, Some(leg(visit)?), None, Some(self.new_label()?))
            }
            Change::Split { visit, time } => {
                self.give(visit, Some(leg(visit)?), Some(*time), Some(self.new_label()?))
            }
            Change::NotAPerson { person } => self.give(person, None, None, None),
            Change::NotAPersonVisit { visit } => self.give(visit, Some(leg(visit)?), None, None),
            Change::Same { visits: [a, b] } | Change::Different { visits: [a, b] } => {
                match self.holding(a)?.label == self.holding(b)?.label {
                    true => Err(Error::input(
                        "the two are one person now; take one of the visits off them",
                    )),
                    false => Ok(()),
                }
            }
        }
    }

    /// Also notes their group and former names, which go when they lose their last visit.
    fn holding(&mut self, visit: &VisitId) -> Result<Holding> {
        let (at, person) = self.site.locate(visit)?;
        let (label, leg) = (person.who.id.clone(), &self.site.legs[at]);
        let theirs = Filter::new().with_person(&label);
        let (visits, items) = (self.gallery.visits(&theirs)?, self.gallery.items(&theirs)?);
        if !visits.iter().any(|own| is_of(own, leg))
            && !items.iter().any(|own| leg.seconds_in(&stretch_of(own)).is_some())
        {
            return Err(Error::input("linking has changed this person meanwhile; look again"));
        }
        let ends = visits.iter().map(Visit::end).chain(items.iter().filter_map(Item::time));
        self.earliest = ends.chain(self.earliest).min();
        let former = self.gallery.former_names()?.into_iter().filter(|own| own.1 == label);
        let former = Vec::from_iter(former);
        self.step.groups.push((label.clone(), person.who.group.clone()));
        self.step.former_names[0].extend(former.iter().cloned());
        Ok(Holding {
            label,
            visits,
            items,
            former_names: former.into_iter().map(|own| own.0).collect(),
        })
    }

    fn new_label(&self) -> Result<String> {
        let numbers = self.site.people.iter().filter_map(|own| own.who.id.parse::<u32>().ok());
        Ok(self.gallery.take_number(numbers.max().unwrap_or(0) as usize + 1)?.to_string())
    }

    /// Whoever loses their name is their number again.
    fn rename(&mut self, visit: &VisitId, name: Option<String>) -> Result<()> {
        let Holding { label, former_names, .. } = self.holding(visit)?;
        let numbers = former_names.iter().chain([&label]).filter_map(|own| own.parse::<u32>().ok());
        let number = label.parse().ok().or(numbers.min()).map(|own| own.to_string());
        let name = name.or(number).map_or_else(|| self.new_label(), Ok)?;
        if name == label {
            return Ok(());
        }
        if is_held(&name, self.gallery)? {
            return Err(Error::input(format!("somebody else is {name} already; merge the two")));
        }
        self.edits.extend(forgetting(&name, self.gallery)?);
        self.edits.push(Edit::Merge { from: label.clone(), into: name.clone() });
        // A name that was a mistake must not lead to them when its true bearer is erased.
        let retired = |name: &String, person: &String| {
            name.parse::<u32>().is_err().then(|| (name.clone(), person.clone()))
        };
        self.edits
            .extend(retired(&label, &name).map(|(name, person)| Edit::ForgetName { name, person }));
        self.step.former_names[1].extend(retired(&name, &label));
        self.step.renamed = Some([label, name]);
        Ok(())
    }

    fn merge(&mut self, person: &VisitId, other: &VisitId) -> Result<()> {
        let is_named = |visit| self.site.locate(visit).map(|own| own.1.who.name.is_some());
        let [into, from] =
            if is_named(other)? && !is_named(person)? { [other, person] } else { [person, other] };
        let (into, from) = (self.holding(into)?, self.holding(from)?);
        let moved =
            Vec::from_iter(from.visits.iter().map(|own| part_of(own, &into.label, own.span())));
        self.step.note_visits(&from.visits, &moved);
        self.step.note_items(&from.items, Some(&into.label));
        let retired = from.former_names.into_iter().chain([from.label.clone()]);
        self.step.former_names[1].extend(retired.map(|name| (name, into.label.clone())));
        self.edits.push(Edit::Merge { from: from.label, into: into.label });
        Ok(())
    }

    /// Gives a person's `leg` or else all that is theirs, `since` a time or whole, to somebody else or
    /// to nobody. Nobody's visits go, and their items stay without a person.
    fn give(
        &mut self,
        person: &VisitId,
        leg: Option<&Leg>,
        since: Option<Time>,
        to: Option<String>,
    ) -> Result<()> {
        let Holding { label, mut visits, mut items, .. } = self.holding(person)?;
        visits.retain(|own| leg.is_none_or(|leg| is_of(own, leg)));
        items.retain(|own| {
            leg.is_none_or(|leg| leg.seconds_in(&stretch_of(own)).is_some()) && own.time() >= since
        });
        let mut after = Vec::new();
        for visit in &visits {
            after.extend(since.map(|time| {
                part_of(visit, &label, Span::between(visit.start(), time.shifted(-0.001)))
            }));
            let span = Span::between(since.unwrap_or(visit.start()), visit.end());
            after.extend(to.as_ref().map(|to| part_of(visit, to, span)));
        }
        self.step.note_visits(&visits, &after);
        self.step.note_items(&items, to.as_deref());
        self.edits.extend(
            visits.into_iter().map(Edit::RemoveVisit).chain(after.into_iter().map(Edit::Visit)),
        );
        for item in &items {
            self.edits
                .extend(self.gallery.get(item.key())?.map(|record| given(record, to.as_deref())));
        }
        Ok(())
    }
}

fn is_of(visit: &Visit, leg: &Leg) -> bool {
    (visit.camera(), visit.track(), Some(visit.start()))
        == (leg.camera(), leg.track(), leg.span().map(Span::start))
}

fn part_of(visit: &Visit, person: &str, span: Span) -> Visit {
    Visit::new(person, visit.camera(), visit.track(), span.start(), span.end())
}

/// The edits by which nobody has had this name before.
pub(super) fn forgetting(name: &str, gallery: &Gallery) -> Result<Vec<Edit>> {
    let former = gallery.former_names()?.into_iter().filter(|own| own.0 == name);
    Ok(former.map(|(name, person)| Edit::ForgetName { name, person }).collect())
}
