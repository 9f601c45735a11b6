//! The folders of results of release 0.3, whose videos are gone.

use std::fs;
use std::path::Path;

use reid::counts::{SiteLog, TimeZone};
use reid::data::{Film, SiteFile};
use reid::features::Dense;
use reid::link::{Footage, Origin, Output, corrections_for, update_folder};
use reid::metric::Xqda;
use reid::{Context, Correction, ErrorKind, Linking, Pipeline, Result, Stretch};
use reid_desk::{Change, Desk, PeopleFilter, SearchOptions, Sought, Zone};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{assert_same, fixture, stored_answer};

/// With proposals of version 1 and 2.
const RESULTS: [&str; 2] = ["../v3/result", "../v3/result-2"];

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

fn restored(result: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    copy(&fixture(result), folder.path());
    folder
}

/// The counts by camera and zone, and everybody's visits with their boxes.
fn answer(folder: &Path) -> Value {
    let (log, desk) = (SiteLog::open(folder).unwrap(), Desk::open(folder).unwrap());
    let counts = log.count(&log.counting()).unwrap();
    let places =
        counts.places().iter().map(|own| json!([own.name(), own.visitor_count(), own.dwells()]));
    let people = desk.people(&PeopleFilter::default()).unwrap().people.into_iter().map(|person| {
        let visits = desk.journey(&person.id).unwrap().visits.into_iter().map(|visit| {
            let boxes = desk.playback(&visit.id).unwrap().boxes;
            json!([visit.id, boxes.len(), boxes[0].bounds])
        });
        json!([person.id, person.name, person.group, Value::from_iter(visits)])
    });
    json!([Value::from_iter(places), Value::from_iter(people)])
}

#[test]
fn its_counts_and_people_are_as_stored() {
    for result in RESULTS {
        let folder = restored(result);
        assert_same(&answer(folder.path()), &stored_answer(result), result);
        update_folder(&folder).unwrap();
        for name in ["visits.csv", "visitors.csv", "cam00.txt", "cam01.txt"] {
            let [now, then] = [folder.path(), &fixture(result)]
                .map(|own| fs::read_to_string(own.join(name)).unwrap());
            assert_eq!(now, then, "{name}");
        }
    }
}

#[test]
fn the_desk_has_its_pictures_questions_and_history() {
    for result in RESULTS {
        let folder = restored(result);
        let desk = Desk::open(folder.path()).unwrap();
        let (summary, anna) = (desk.summary().unwrap(), desk.journey("anna").unwrap().person);
        assert!(
            summary.has_pictures && !summary.has_videos && summary.notices[0].contains("videos")
        );
        assert!(desk.picture(&anna.key).is_ok() && desk.frame("cam00", None).is_ok());
        let hits =
            desk.search(&Sought::Visit(&anna.key), &SearchOptions::default(), &Context::new());
        assert_eq!(hits.unwrap()[0].person, anna);
        assert!(!desk.review(&[]).unwrap().question.unwrap().shares.is_empty());
        desk.undo(None).and_then(|_| desk.undo(None)).unwrap();
        assert_eq!(desk.journey("anna").unwrap_err().kind(), ErrorKind::NotFound);
    }
}

#[test]
fn it_links_again_without_its_videos_and_its_corrections_hold() {
    for result in RESULTS {
        let folder = restored(result);
        let footage = Footage::open(&folder).unwrap();
        let linking = Linking::resuming(&footage).unwrap();
        let links = linking
            .with_corrections(corrections_for(Some(folder.path()), None).unwrap())
            .link_footage(&footage);
        Output::new(folder.path(), Origin::Footage(&footage), true).write(&links.unwrap()).unwrap();
        let anna = Desk::open(folder.path()).unwrap().journey("anna").unwrap().person;
        assert_eq!(anna.group.as_deref(), Some("staff"));
    }
}

#[test]
#[ignore = "writes the stored files that are missing"]
fn missing_files() -> Result<()> {
    let stored = &fixture(RESULTS[RESULTS.len() - 1]);
    if stored.exists() {
        return Ok(());
    }
    let (film, cx) = (tempfile::tempdir().unwrap(), Context::new());
    Film::new().with_people(4).with_seconds(18.0).write(film.path(), &cx)?;
    let mut footage = Footage::read(&SiteFile::open(film.path().join("site.csv"))?, &cx)?;
    footage.keep_in(stored)?;
    let linking = Linking::learning(Pipeline::new(Dense::color(), Xqda::new()).with_pca(8));
    let last = linking.link_footage(&footage)?.legs().last().cloned().unwrap();
    let given = Correction::name(Stretch::new(last.camera(), last.track()), "ben");
    let output =
        Output::new(stored, Origin::Footage(&footage), true).with_time_zone(Some(TimeZone::UTC));
    output.write(&linking.with_corrections([given]).link_footage(&footage)?)?;

    let desk = Desk::open(stored)?;
    let visit = desk.journey("1")?.person.key;
    let time = desk.playback(&visit)?.visit.span.unwrap().middle();
    desk.change(&Change::Split { visit, time })?;
    let person = desk.journey("2")?.person.key;
    desk.change(&Change::Name { person: person.clone(), name: "anna".into() })?;
    desk.change(&Change::Group { person, group: Some("staff".into()) })?;
    let corners = vec![[0.0, 0.0], [160.0, 0.0], [160.0, 240.0], [0.0, 240.0]];
    desk.set_zones("cam00", &[Zone { name: "left".into(), corners, is_ignored: false }], &[])?;
    desk.flush()?;
    fs::write(stored.with_extension("json"), format!("{}\n", answer(stored))).unwrap();
    Ok(())
}
