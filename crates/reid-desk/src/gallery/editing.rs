//! Changes as edits of a gallery, each in one write with its corrections and the means to undo it.

use reid::data::results::{correction_from_line, correction_to_line};
use reid::{Batch, Context, Correction, Error, Result};
use reid_gallery::Edit;

use super::Stored;
use super::draft::{Draft, forgetting};
use super::moves::Step;
use super::reading::CHANGES;
use crate::change::Change;
use crate::planning::Plan;
use crate::site::{Entry, Site, not_found};
use crate::source::{Done, Source, lock};
use crate::visit_id::VisitId;

const MOST_STEPS: usize = 100;

/// A visit that is taken off is said to be none of this many others, which are the nearest in time.
const MOST_NEIGHBORS: usize = 24;

/// The count of changes that a write expects.
#[derive(Clone, Copy)]
pub(super) struct Turn(Option<i64>);

impl Turn {
    fn number(self) -> i64 {
        self.0.unwrap_or(0) + 1
    }

    fn batch(self, edits: Vec<Edit>) -> Batch<'static> {
        let expectation = Edit::ExpectCounter { name: CHANGES.into(), value: self.0 };
        Batch::from_iter([expectation].into_iter().chain(edits))
            .raise_counter(CHANGES, self.number())
    }
}

impl Stored {
    /// Does `work` again if another desk has changed the gallery meanwhile.
    pub(super) fn in_turn(&self, work: impl Fn(Turn) -> Result<Done>) -> Result<Done> {
        let _turn = lock(&self.turn);
        loop {
            let count = self.gallery.counter(CHANGES)?;
            match work(Turn(count)) {
                Err(_) if self.gallery.counter(CHANGES).is_ok_and(|now| now != count) => {
                    lock(&self.reading).outdate(&[], &self.gallery)?
                }
                done => return done,
            }
        }
    }

    pub(super) fn make(&self, change: &Change, turn: Turn) -> Result<Done> {
        let (site, rows) = (self.site()?, self.gallery.corrections()?);
        let change = match change {
            Change::Same { visits: [person, other] } => {
                Change::Merge { person: person.clone(), other: other.clone() }
            }
            change => change.clone(),
        };
        let plan = Plan::of(&change, &site, rows.clone(), |leg| nearest(&site, leg))?;
        let draft = Draft::of(&change, &site, &self.gallery);
        let Draft { mut edits, mut step, earliest, .. } =
            draft.inspect_err(|_| _ = lock(&self.reading).outdate(&[], &self.gallery))?;

        // The gallery itself holds names and groups.
        if !matches!(change, Change::Name { .. } | Change::Group { .. }) {
            let [before, after] =
                [&rows, &plan.rows].map(|own| Vec::from_iter(own.iter().map(correction_to_line)));
            step.corrections = [[&before, &after], [&after, &before]].map(|[own, other]| {
                own.iter().filter(|line| !other.contains(line)).cloned().collect()
            });
        }
        (step.description, step.subject) =
            (plan.description.clone(), plan.subject.clone().map(VisitId));
        let (people, [removed, added]) = (step.people(), step.corrections.clone());
        let history = self.gallery.history()?;
        edits.extend(
            history.iter().rev().skip(MOST_STEPS - 1).map(|note| Edit::RemoveNote(note.id())),
        );
        edits.push(Edit::Note(step.into_note(turn.number(), earliest)?));
        self.write(with_corrections(turn.batch(edits), &removed, &added), &people)?;
        Ok(Done {
            id: turn.number().to_string(),
            description: plan.description,
            subject: plan.subject,
        })
    }

    pub(super) fn take_back(&self, id: Option<&str>, turn: Turn) -> Result<Done> {
        let history = self.gallery.history()?;
        let place =
            history.iter().rposition(|note| id.is_none_or(|id| id == note.id().to_string()));
        let note = match place.ok_or_else(|| not_found("there is nothing to undo"))? {
            place if place + 1 == history.len() => &history[place],
            _ => return Err(Error::input("other changes were made since; undo those first")),
        };
        let (step, removal) = (Step::of(note)?, Edit::RemoveNote(note.id()));
        let Some(mut edits) = step.reversal(&self.gallery)? else {
            // It must not stand in the way of earlier changes.
            self.write(Batch::from_iter([removal]), &[])?;
            return Err(Error::input(format!(
                "\"{}\" cannot be undone, since linking has changed those people",
                step.description
            )));
        };
        edits.push(removal);
        let [removed, added] = &step.corrections;
        self.write(with_corrections(turn.batch(edits), added, removed), &step.people())?;
        Ok(Done {
            id: note.id().to_string(),
            description: step.description,
            subject: step.subject.map(|own| own.0),
        })
    }

    pub(super) fn remove(&self, person: &str, cx: &Context) -> Result<()> {
        let _turn = lock(&self.turn);
        // Erasure goes by former names too, and must not reach somebody else who once had this one.
        let batch = Batch::from_iter(forgetting(person, &self.gallery)?).remove_person(person);
        let erased = self.gallery.clone().with_context(cx.clone()).write(batch);
        lock(&self.reading).outdate(&[person.to_owned()], &self.gallery)?;
        erased.map(drop)
    }

    fn write(&self, batch: Batch<'_>, people: &[String]) -> Result<()> {
        self.gallery.write(batch)?;
        lock(&self.reading).outdate(people, &self.gallery)
    }
}

fn with_corrections<'a>(batch: Batch<'a>, removed: &[String], added: &[String]) -> Batch<'a> {
    let rows = |lines: &[String]| {
        Vec::<Correction>::from_iter(lines.iter().filter_map(|line| correction_from_line(line)))
    };
    rows(added)
        .iter()
        .fold(rows(removed).iter().fold(batch, Batch::remove_correction), Batch::add_correction)
}

/// The other visits of a leg's person that come just before and after it.
fn nearest(site: &Site, leg: usize) -> Vec<usize> {
    let visits = site.owner(leg).map_or(&[][..], |person: &Entry| &person.visits);
    let first =
        visits.iter().position(|&at| at == leg).unwrap_or(0).saturating_sub(MOST_NEIGHBORS / 2);
    visits[first..].iter().copied().filter(|&at| at != leg).take(MOST_NEIGHBORS).collect()
}
