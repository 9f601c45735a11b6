//! Which rows each change has added and removed, so that it can be undone after a restart too.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::Path;
use std::time::SystemTime;

use reid::data::results::{correction_from_line, correction_to_line};
use reid::data::write_atomically;
use reid::saved::HISTORY;
use reid::{Correction, Error, ErrorKind, Result, Stretch, Time};
use serde::{Deserialize, Serialize};

use crate::site::not_found;
use crate::source::Done;
use crate::visit_id::VisitId;

const VERSION: u32 = 1;
const MOST_STEPS: usize = 500;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct History {
    version: u32,
    steps: Vec<Step>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Step {
    /// When it was made, in microseconds. So an id does not come again once the history is erased.
    id: i64,
    description: String,
    subject: Option<VisitId>,
    added: Vec<String>,
    /// Each with the place that it had, since corrections apply in order.
    removed: Vec<(usize, String)>,
}

impl History {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(HISTORY);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == NotFound => {
                return Ok(Self { version: VERSION, steps: Vec::new() });
            }
            read => read.map_err(|cause| Error::io(&path, cause))?,
        };
        let problem = "this list of changes is damaged, or from a later release; delete it, \
                       which loses only the means to undo";
        let history =
            serde_json::from_slice(&bytes).ok().filter(|own: &Self| own.version == VERSION);
        history.ok_or_else(|| Error::new(ErrorKind::Damaged, problem).at(path.display()))
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        write_atomically(&folder.join(HISTORY), |file| Ok(serde_json::to_writer(file, self)?))
    }

    pub(super) fn latest(mut self) -> Option<String> {
        self.steps.pop().map(|step| step.description)
    }

    /// Notes how the rows `after` a change differ from those `before`, and gives the change's id.
    pub(super) fn push(
        &mut self,
        description: &str,
        [before, after]: [&[Correction]; 2],
        subject: Option<Stretch>,
    ) -> String {
        let [before, after] = [before, after].map(lines);
        let [old, new] = [&before, &after].map(HashSet::<_>::from_iter);
        let id = Time::from(SystemTime::now())
            .micros()
            .max(self.steps.last().map_or(0, |last| last.id + 1));
        self.steps.push(Step {
            id,
            description: description.to_owned(),
            subject: subject.map(VisitId),
            added: after.iter().filter(|line| !old.contains(line)).cloned().collect(),
            removed: before
                .iter()
                .cloned()
                .enumerate()
                .filter(|(_, line)| !new.contains(line))
                .collect(),
        });
        self.steps.drain(..self.steps.len().saturating_sub(MOST_STEPS));
        id.to_string()
    }

    /// Takes out the step with this id or else the latest, and tells whether it was the latest.
    pub(super) fn take(&mut self, id: Option<&str>) -> Result<(Step, bool)> {
        let place =
            self.steps.iter().rposition(|step| id.is_none_or(|id| id == step.id.to_string()));
        let place = place.ok_or_else(|| not_found("there is nothing to undo"))?;
        Ok((self.steps.remove(place), place == self.steps.len()))
    }
}

impl Step {
    pub(super) fn description(&self) -> &str {
        &self.description
    }

    /// The `rows` without this step, unless some of its own are gone.
    pub(super) fn taken_off(&self, rows: &[Correction]) -> Option<Vec<Correction>> {
        let (lines, added) = (lines(rows), HashSet::<_>::from_iter(&self.added));
        if !added.is_subset(&HashSet::from_iter(&lines)) {
            return None;
        }
        let kept = rows.iter().zip(&lines).filter(|(_, line)| !added.contains(line));
        let mut rows = Vec::from_iter(kept.map(|(row, _)| row.clone()));
        for (place, line) in &self.removed {
            rows.insert(
                rows.len().min(*place),
                correction_from_line(line)?.with_origin("the change cannot be undone"),
            );
        }
        Some(rows)
    }

    pub(super) fn into_done(self) -> Done {
        Done {
            id: self.id.to_string(),
            description: self.description,
            subject: self.subject.map(|own| own.0),
        }
    }
}

fn lines(rows: &[Correction]) -> Vec<String> {
    rows.iter().map(correction_to_line).collect()
}
