//! Erases a person from the folder of a result.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use reid_core::{
    Context, Correction, Error, ErrorKind, Label, Result, Side, Span, Statement, Stretch, Time,
};
use reid_data::results::{read_visitors, read_visits, write_visits};
use reid_data::{Dataset, KeptRecording, Reader, ResultFolder, write_corrections};
use reid_track::review::Leg;

use super::footage::Footage;
use super::kept_looks::KeptLooks;
use super::updating::{people_in, update};
use crate::counts::{self, SiteLog};
use crate::model::Model;
use crate::saved::{
    self, CORRECTIONS, GIVEN, HISTORY, Lock, MODEL, PEOPLE, PROPOSAL, SavedResult, VISITS,
};

/// What the head of each of our reports holds.
const REPORT_MARK: &str = r#"<meta name="generator" content="reid">"#;

/// A row of `visits.csv`.
struct Visit {
    person: String,
    camera: String,
    track: String,
    span: Option<Span>,
}

impl Visit {
    fn meets(&self, camera: &str, track: &str, span: Span) -> bool {
        self.camera == camera
            && self.track == track
            && self.span.is_none_or(|own| own.overlaps(span))
    }

    fn stretch(&self) -> Stretch {
        Leg::new(&self.camera, &self.track, self.span, 0.0).stretch()
    }
}

/// Erases the person with this name or number from a result's `folder`, and gives the number of
/// their visits. If it is interrupted, call it again.
///
/// Their crops, their code in the model and the corrections about them go, and their rows become
/// nobody's, in later runs too. Files that cannot be mended are deleted: marked videos, reports, questions, and the model
/// if no crop of theirs is at hand. The recordings themselves, and copies elsewhere, are not reached.
pub fn erase_person(folder: impl AsRef<Path>, person: &str, cx: &Context) -> Result<usize> {
    let folder = folder.as_ref();
    let (recordings, manifest) = (KeptRecording::in_folder(folder)?, folder.join(PEOPLE));
    if recordings.is_empty() && !manifest.exists() {
        let problem =
            "this is no result that keeps its recordings or crops; delete it, or link anew";
        return Err(Error::input(problem).at(folder.display()));
    }
    let (_corrections, tables) = (Lock::corrections(folder)?, Lock::tables(folder)?);
    if !saved::is_up_to_date(folder)? {
        update(folder, &tables)?;
    }
    let (number, name) = number_and_name(folder, person)?;
    let all = read_visits(&folder.join(VISITS), |row| {
        let [person, camera, track] = [row.person, row.camera, row.track].map(str::to_owned);
        Visit { person, camera, track, span: row.span }
    })?;
    let (theirs, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|own| own.person == name);
    if theirs.is_empty() {
        let problem = format!("no visit has the person {person:?}");
        return Err(Error::new(ErrorKind::NotFound, problem).at(folder.display()));
    }

    let people = recordings.iter().map(|own| people_in(folder, own)).collect::<Result<Vec<_>>>()?;
    let is_theirs = |own: &Option<usize>| own.is_some() && *own == number;
    let has_crops = recordings.iter().any(KeptRecording::has_crops);
    let footage = has_crops.then(|| Footage::new(recordings.clone())).transpose()?;
    let crops =
        footage.as_ref().map(|own| own.crops().clone()).or_else(|| Dataset::open(&manifest).ok());
    let keeps_model = erase_from_model(&folder.join(MODEL), crops, &theirs, cx)?;
    let rows = people.concat();
    footage.map(|own| own.erase_crops(|row| is_theirs(&rows[row]))).transpose()?;
    KeptLooks::remove_from(folder)?;
    remove_reports(folder).map_err(|cause| Error::io(folder, cause))?;

    let names = recordings
        .iter()
        .map(KeptRecording::file_name)
        .chain([VISITS, PROPOSAL, GIVEN])
        .chain(counts::FILES);
    let names =
        names.chain(manifest.exists().then_some(PEOPLE)).chain(keeps_model.then_some(MODEL));
    names.fold(ResultFolder::new(folder), ResultFolder::with_file).write(|folder| {
        erase_corrections(folder, &name, &theirs)?;
        for (recording, people) in recordings.iter().zip(&people) {
            let people = Vec::from_iter(people.iter().map(|own| own.filter(|_| !is_theirs(own))));
            recording.write_rows(folder.join(recording.file_name()), &people)?;
        }
        if manifest.exists() {
            let (labels, _) = Reader::new().read_labels(&manifest)?;
            let people =
                labels.as_slice().iter().map(|own| own.known_person().filter(|own| *own != name));
            Reader::new().write_people(
                &manifest,
                &Vec::from_iter(people.map(Option::unwrap_or_default)),
                &manifest,
            )?;
        }
        let rows = others.into_iter().map(|own| ([own.person, own.camera, own.track], own.span));
        write_visits(&folder.join(VISITS), rows)?;
        SiteLog::open(folder)?.update(folder)
    })?;
    Ok(theirs.len())
}

/// What the rows of cameras and `visits.csv` call `person`.
fn number_and_name(folder: &Path, person: &str) -> Result<(Option<usize>, String)> {
    let both = |number: &str, name: Option<&str>, _: Option<&str>, _| {
        (number.to_owned(), name.unwrap_or(number).to_owned())
    };
    let all = read_visitors(&folder.join(counts::FILES[0]), both)?;
    let found = all.iter().find(|own| own.1 == person).or(all.iter().find(|own| own.0 == person));
    let (number, name) = found.map_or((person, person), |own| (&own.0, &own.1));
    Ok((number.parse().ok(), name.to_owned()))
}

/// Whether there is a model that can stay.
fn erase_from_model(
    path: &Path,
    crops: Option<Dataset>,
    visits: &[Visit],
    cx: &Context,
) -> Result<bool> {
    let Some(crops) = crops.filter(|_| path.exists()) else { return Ok(false) };
    let is_theirs = |label: &Label| {
        let time = label.time().and_then(|own| Time::from_seconds(own).ok()).unwrap_or_default();
        let [camera, track] = [label.camera(), label.track()].map(Option::unwrap_or_default);
        label.known_person() == Some(&visits[0].person)
            || visits.iter().any(|own| own.meets(camera, track, time.into()))
    };
    let labels = crops.labels().as_slice();
    let theirs =
        crops.select(&Vec::from_iter((0..labels.len()).filter(|&at| is_theirs(&labels[at]))));
    let model = Model::load(path)?;
    if theirs.is_empty() || model.extractor().is_none() {
        return Ok(false);
    }
    let codes = model.embed_dataset(&theirs, Side::Gallery, cx)?;
    model.without_person(codes.view())?.map_or(Ok(()), |model| model.save(path))?;
    Ok(true)
}

/// Takes them out of the proposal and the corrections. Their boxes stay, so a later run must be told
/// that those are nobody.
fn erase_corrections(folder: &Path, name: &str, visits: &[Visit]) -> Result<()> {
    let (mut result, history) = (SavedResult::open(folder)?, folder.join(HISTORY));
    let mut corrections = result.corrections()?;
    let people = result.corrected(&corrections)?;
    let stretches = Vec::from_iter(visits.iter().map(Visit::stretch));
    let is_shown = |leg: &&Leg| stretches.iter().any(|own| leg.seconds_in(own).is_some());
    let numbers =
        HashSet::<_>::from_iter(people.legs().iter().filter(is_shown).filter_map(Leg::person));
    let is_theirs =
        |leg: &Leg| leg.person().map_or_else(|| is_shown(&leg), |own| numbers.contains(&own));
    let theirs = Vec::from_iter(people.legs().iter().filter(|leg| is_theirs(leg)));
    let stays = |correction: &Correction| match correction.statement() {
        Statement::Name(_, own) => own != name,
        Statement::Nobody(_) => true,
        Statement::Same(pair) | Statement::Different(pair) => {
            !pair.iter().any(|own| theirs.iter().any(|leg| leg.seconds_in(own).is_some()))
        }
    };
    corrections.retain(stays);
    corrections.extend(theirs.iter().map(|leg| Correction::nobody(leg.stretch())));
    result.given.retain(stays);
    result.proposal = result.proposal.without(&people, is_theirs);
    if history.exists() {
        fs::remove_file(&history).map_err(|cause| Error::io(&history, cause))?;
    }
    result.save()?;
    write_corrections(folder.join(CORRECTIONS), &corrections)?;
    saved::note_applied(folder, &corrections)
}

fn remove_reports(folder: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_page = path.is_file() && path.extension().is_some_and(|own| own == "html");
        if is_page && fs::read_to_string(&path).is_ok_and(|text| text.contains(REPORT_MARK)) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
