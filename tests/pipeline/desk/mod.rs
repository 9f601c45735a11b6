//! An operator's desk on the folder of a result.

mod changes;
mod folders;
mod looking;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use reid::counts::SiteLog;
use reid::data::{Film, SiteFile};
use reid::link::{Footage, Origin, Output, corrections_for};
use reid::{Context, Linking, Links, Model, Pipeline, Preset};
use reid_desk::{Desk, Journey, PeopleFilter, Period};
use tempfile::TempDir;

struct Filmed {
    film: TempDir,
    footage: Footage,
    links: Links,
}

static FILMED: LazyLock<Filmed> = LazyLock::new(|| {
    let (film, cx) = (tempfile::tempdir().unwrap(), Context::new());
    Film::new().with_people(6).with_seconds(30.0).write(film.path(), &cx).unwrap();
    let footage =
        Footage::read(&SiteFile::open(film.path().join("site.csv")).unwrap(), &cx).unwrap();
    let links = Linking::learning(Pipeline::preset(Preset::Fast)).link_footage(&footage).unwrap();
    Filmed { film, footage, links }
});

fn write(links: &Links, folder: &Path) {
    Output::new(folder, Origin::Footage(&FILMED.footage), true).write(links).unwrap();
}

/// A result of its own for each test.
fn linked() -> (TempDir, Desk) {
    let folder = tempfile::tempdir().unwrap();
    write(&FILMED.links, folder.path());
    let desk = Desk::open(folder.path()).unwrap();
    (folder, desk)
}

/// Links the film again by its model, with the folder's corrections.
fn relinked(folder: &Path) -> Links {
    let model: Model = FILMED.links.model().clone();
    let linking =
        Linking::new(model).with_corrections(corrections_for(Some(folder), None).unwrap());
    linking.link_footage(&FILMED.footage).unwrap()
}

/// Everybody, those with the most visits first.
fn journeys(desk: &Desk) -> Vec<Journey> {
    let people =
        desk.people(&PeopleFilter { limit: Some(500), ..PeopleFilter::default() }).unwrap().people;
    let mut journeys = Vec::from_iter(people.iter().map(|own| desk.journey(&own.id).unwrap()));
    journeys.sort_by_key(|own| std::cmp::Reverse(own.visits.len()));
    journeys
}

fn visits_of(journey: &Journey) -> BTreeSet<String> {
    journey.visits.iter().map(|own| own.id.to_string()).collect()
}

fn read(folder: impl AsRef<Path>, name: &str) -> String {
    fs::read_to_string(folder.as_ref().join(name)).unwrap()
}

#[track_caller]
fn assert_counts_agree(desk: &Desk, folder: impl AsRef<Path>) {
    let log = SiteLog::open(folder).unwrap();
    assert_eq!(desk.counts(&Period::default()).unwrap(), log.count(&log.counting()).unwrap());
}
