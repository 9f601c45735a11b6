//! Changes as rows of `corrections.csv`.

use std::collections::HashSet;
use std::ptr;

use reid::data::write_corrections;
use reid::saved::{CORRECTIONS, Lock};
use reid::track::review::People;
use reid::{Correction, Error, Result, Stretch};

use super::Folder;
use super::history::History;
use super::watching::{Snapshot, site_of};
use crate::change::Change;
use crate::planning::{Plan, shows};
use crate::site::Site;
use crate::source::Done;

/// How often rows are added for what a change has yet to achieve. The last time leaves nothing open.
const MOST_ROUNDS: usize = 4;

impl Folder {
    pub(super) fn make(&self, change: &Change) -> Result<Done> {
        let (_turn, now) = (Lock::corrections(&self.path)?, self.snapshot()?);
        let change = on_a_box(change, &now)?;
        let mut plan =
            Plan::of(&change, &now.site, now.rows.clone(), |leg| linked_to(leg, &now.people))?;
        let outcome = achieve(&mut plan, &now)?;
        let mut history = History::read(&self.path)?;
        let id = history.push(&plan.description, [&now.rows, &plan.rows], plan.subject.clone());
        self.save(&now, &plan.rows, outcome, &history)?;
        Ok(Done { id, description: plan.description, subject: plan.subject })
    }

    pub(super) fn take_back(&self, id: Option<&str>) -> Result<Done> {
        let (_turn, now) = (Lock::corrections(&self.path)?, self.snapshot()?);
        let mut history = History::read(&self.path)?;
        let (step, was_latest) = history.take(id)?;
        let Some(rows) = step.taken_off(&now.rows) else {
            // Its rows were edited by hand. It must not stand in the way of earlier changes.
            if was_latest {
                history.write(&self.path)?;
            }
            return Err(Error::input(format!(
                "\"{}\" cannot be undone, since its corrections have been changed",
                step.description()
            )));
        };
        let people = now.result.saved.corrected(&rows)?;
        let site = site_of(&people);
        self.save(&now, &rows, (people, site), &history)?;
        Ok(step.into_done())
    }

    fn save(
        &self,
        now: &Snapshot,
        rows: &[Correction],
        outcome: (People, Site),
        history: &History,
    ) -> Result<()> {
        self.commit(now.result.clone(), outcome, || {
            write_corrections(self.path.join(CORRECTIONS), rows)?;
            history.write(&self.path)
        })
    }
}

/// A track is split where the next box is, so that each half has one.
fn on_a_box(change: &Change, now: &Snapshot) -> Result<Change> {
    let Change::Split { visit, time } = change else { return Ok(change.clone()) };
    let boxes = now.result.media.boxes(&now.site.legs[now.site.locate(visit)?.0])?;
    let next = boxes.iter().map(|own| own.time).find(|&own| own - *time > -0.001);
    Ok(Change::Split { visit: visit.clone(), time: next.unwrap_or(*time) })
}

fn linked_to(leg: usize, people: &People) -> Vec<usize> {
    let links =
        people.questions().iter().filter(|own| own.is_linked() && own.legs().contains(&leg));
    links.flat_map(|own| own.legs()).filter(|&other| other != leg).collect()
}

/// Applies a plan's rows, and adds more until its goal holds. A correction is about two stretches,
/// and what hangs on those may go either way.
fn achieve(plan: &mut Plan<'_>, now: &Snapshot) -> Result<(People, Site)> {
    for round in 1..=MOST_ROUNDS + 1 {
        let people = now.result.saved.corrected(&plan.rows)?;
        let site = site_of(&people);
        let missing = missing_rows(plan, &site, round == MOST_ROUNDS);
        if !missing.is_empty() {
            missing.into_iter().for_each(|row| plan.add(row));
            continue;
        }
        let who = plan.subject.as_ref().and_then(|own| site.find(own)).map(|own| &own.1.who);
        if who.is_some_and(|who| {
            plan.goal.is_nameless && who.name.is_some()
                || plan.goal.is_in_no_group && who.group.is_some()
        }) {
            return Err(Error::input(
                "that was not said here, but by a gallery, the data or another file of \
                 corrections; change it there",
            ));
        }
        return Ok((people, site));
    }
    Err(Error::input("the change cannot be made, since other corrections go against it"))
}

/// Unless it `is_thorough`, one row speaks for all the visits that one other person has.
fn missing_rows(plan: &Plan<'_>, site: &Site, is_thorough: bool) -> Vec<Correction> {
    let (together, Some(key)) = (&plan.goal.together, &plan.subject) else { return Vec::new() };
    let owner = |stretch: &Stretch| site.find(stretch).map(|own| own.1);
    if let Some((visit, stranger)) =
        plan.goal.apart.as_ref().and_then(|own| Some((own, owner(own)?)))
    {
        let followers = together.iter().filter(|own| shows(site, own, stranger));
        let rows =
            Vec::from_iter(followers.map(|own| Correction::different(visit.clone(), own.clone())));
        if !rows.is_empty() {
            return rows;
        }
    }
    let mut seen = HashSet::new();
    let strays = Vec::from_iter(together.iter().filter(|own| match owner(own) {
        Some(person) => !shows(site, key, person) && seen.insert(ptr::from_ref(person)),
        None => true,
    }));
    let joined = if is_thorough && !strays.is_empty() { together.iter().collect() } else { strays };
    joined.into_iter().map(|own| Correction::same(key.clone(), own.clone())).collect()
}
