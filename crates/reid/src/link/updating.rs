//! Keeps the files of a result's folder in line with its corrections.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use reid_core::{Error, Result, Time};
use reid_data::results::write_visits;
use reid_data::{KeptRecording, Reader, ResultFolder, write_questions};
use reid_track::review::{Leg, People, journeys};

use super::proposing::MOST_QUESTIONS;
use super::tracklets::numbered_track;
use crate::counts::{self, SiteLog};
use crate::saved::{self, Lock, PEOPLE, PROPOSAL, SavedResult, VISITS};

pub(super) const QUESTIONS: &str = "questions.csv";

/// Writes the tables and the rows of a result's `folder` anew, by its corrections and zones as they
/// are now. Nothing is linked again, so the model and marked videos stay as they are. So do the rows
/// of a camera whose recording was not kept.
pub fn update_folder(folder: impl AsRef<Path>) -> Result<()> {
    saved::check_is_result(folder.as_ref())?;
    update(folder.as_ref(), &Lock::tables(folder.as_ref())?)
}

pub(super) fn update(folder: &Path, _tables: &Lock) -> Result<()> {
    let (result, recordings) = (SavedResult::open(folder)?, KeptRecording::in_folder(folder)?);
    let corrections = result.corrections()?;
    let (people, has_manifest) =
        (Arc::new(result.corrected(&corrections)?), folder.join(PEOPLE).exists());
    let names =
        recordings.iter().map(KeptRecording::file_name).chain([VISITS, QUESTIONS, PROPOSAL]);
    let names =
        names.chain(counts::FILES).chain((has_manifest && recordings.is_empty()).then_some(PEOPLE));
    names.fold(ResultFolder::new(folder), ResultFolder::with_file).amend(|folder| {
        if !folder.join(PROPOSAL).exists() {
            result.save()?;
        }
        let was_interrupted = saved::note_pending(folder)?;
        let tracks = by_track(people.legs());
        if has_manifest && recordings.is_empty() {
            update_manifest(&result, &people, &tracks)?;
        }
        let before = saved::proposal_of_tables(folder)?;
        let before = if was_interrupted { &[][..] } else { before.legs() };
        let changed = changed_visits(before, people.legs());
        for (number, own) in recordings.iter().enumerate() {
            let is_in_it = |leg: &&&Leg| {
                leg.camera() == own.camera()
                    && leg.span().is_none_or(|span| span.overlaps(own.span()))
            };
            let concerned =
                HashSet::from_iter(changed.iter().filter(is_in_it).filter_map(|leg| leg.person()));
            if was_interrupted || !concerned.is_empty() {
                update_rows(folder, (&recordings, number), &tracks, &concerned)?;
            }
        }
        let legs = journeys(people.legs()).into_iter().flatten().map(|at| &people.legs()[at]);
        let rows = legs.map(|leg| {
            ([label(&people, leg), leg.camera().into(), leg.track().into()], leg.visit_span())
        });
        write_visits(&folder.join(VISITS), rows)?;
        let questions = people.questions().iter().take(MOST_QUESTIONS);
        let questions = questions
            .map(|own| (own.legs().map(|at| people.legs()[at].stretch()), own.probability()));
        write_questions(folder.join(QUESTIONS), &Vec::from_iter(questions))?;
        SiteLog::of_people(folder, people.clone())?.update(folder)?;
        saved::note_applied(folder, &corrections)
    })
}

type Tracks<'a> = HashMap<(&'a str, &'a str), &'a [Leg]>;

fn by_track(legs: &[Leg]) -> Tracks<'_> {
    let tracks = legs.chunk_by(|a, b| (a.track(), a.camera()) == (b.track(), b.camera()));
    tracks.map(|own| ((own[0].camera(), own[0].track()), own)).collect()
}

/// The visits that only one of two results has, or that they give to different people.
fn changed_visits<'a>(before: &'a [Leg], after: &'a [Leg]) -> Vec<&'a Leg> {
    let key = |leg: &'a Leg| (leg.visitor(), leg.camera(), leg.track(), leg.visit_span());
    let only_in = |own: &'a [Leg], other: &'a [Leg]| {
        let other = HashSet::<_>::from_iter(other.iter().map(key));
        own.iter().filter(move |leg| leg.visitor().is_some() && !other.contains(&key(leg)))
    };
    only_in(before, after).chain(only_in(after, before)).collect()
}

/// The name of the leg's person, or else their number. Nobody's is empty.
fn label(people: &People, leg: &Leg) -> String {
    let label = |person| people.name_of(person).map_or_else(|| person.to_string(), str::to_owned);
    leg.visitor().map(label).unwrap_or_default()
}

/// As in linking, each of those who are `concerned` has one box in a frame: that of their clearest
/// leg. The others keep the boxes that they have.
fn update_rows(
    folder: &Path,
    (recordings, number): (&[KeptRecording], usize),
    tracks: &Tracks<'_>,
    concerned: &HashSet<usize>,
) -> Result<()> {
    let (recording, cameras) = (&recordings[number], recordings.iter().map(KeptRecording::camera));
    let (name_of, mut legs_of) = (numbered_track(cameras, number), HashMap::new());
    let (mut people, mut claims) = (people_in(folder, recording)?, Vec::new());
    for (at, (time, row)) in recording.rows()?.into_iter().enumerate() {
        let Some(track) = row.track() else { continue };
        let legs: &Vec<Leg> = legs_of.entry(track).or_insert_with(|| {
            tracks
                .get(&(recording.camera(), &*name_of(track)))
                .map_or(Vec::new(), |own| own.to_vec())
        });
        let leg = legs.iter().find(|leg| leg.has(time));
        match leg.and_then(|leg| Some((leg.visitor()?, leg.clear_seconds()))) {
            Some((person, _)) if !concerned.contains(&person) => {}
            claim => {
                claims.extend(claim.map(|(person, clarity)| (clarity, person, row.frame(), at)));
                people[at] = None;
            }
        }
    }
    claims.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut boxed = HashSet::new();
    for (_, person, frame, at) in claims {
        people[at] = boxed.insert((person, frame)).then_some(person);
    }
    recording.write_rows(folder.join(recording.file_name()), &people)
}

/// A row keeps its person where the legs cannot tell.
fn update_manifest(result: &SavedResult, people: &People, tracks: &Tracks<'_>) -> Result<()> {
    let path = result.folder.join(PEOPLE);
    let (labels, _) = Reader::new().read_labels(&path)?;
    let is_junk = |person: &str| person.replace(',', ".").parse() == Ok(-1.0);
    let rows = labels.as_slice().iter().filter(|own| !is_junk(own.person())).enumerate();
    let names = rows.map(|(row, own)| {
        let track =
            result.track_of(row, own).map(|track| (own.camera().unwrap_or_default(), track));
        let Some(legs) = track.and_then(|track| tracks.get(&track)) else {
            return own.person().to_owned();
        };
        let time = own.time().and_then(|seconds| Time::from_seconds(seconds).ok());
        let legs = legs.iter().filter(|leg| time.is_none_or(|time| leg.has(time)));
        let names = Vec::from_iter(legs.map(|leg| label(people, leg)));
        names
            .iter()
            .find(|name| *name == own.person())
            .or(names.first())
            .cloned()
            .unwrap_or_default()
    });
    Reader::new().write_people(&path, &Vec::from_iter(names), &path)
}

/// The second column of a recording's file.
pub(super) fn people_in(folder: &Path, recording: &KeptRecording) -> Result<Vec<Option<usize>>> {
    let path = folder.join(recording.file_name());
    let text = fs::read_to_string(&path).map_err(|cause| Error::io(&path, cause))?;
    let person = |line: &str| {
        let mut cells = line.split([',', ';', '\t', ' ']).filter(|cell| !cell.is_empty());
        cells.nth(1)?.parse::<i64>().ok().map(|number| usize::try_from(number).ok())
    };
    let people = Vec::from_iter(text.lines().filter_map(person));
    match people.len() == recording.row_count() {
        true => Ok(people),
        false => Err(Error::io(&path, "it no longer has the rows of its recording; link anew")),
    }
}
