//! Long jobs that are killed at any moment, and started again.

use std::io::{BufRead, BufReader};
use std::time::Instant;
use std::{fs, thread};

use reid::{Batch, Context, Filter, Gallery, Item, Visit};

use crate::copies::{copy, told};
use crate::support::{Dice, Place, Sql, by_color, euclidean, is_on_disk, keys, second};
use crate::upgrade::restore_version_1;

const KILLS: usize = 100;

/// In a copy, does `job` at the location that it was told.
fn did_as_told(job: impl FnOnce(&str)) -> bool {
    let Some(location) = told() else { return false };
    println!("\nstarted");
    job(&location);
    println!("done");
    true
}

/// Kills copies until `KILLS` of them had not finished. `examine` is told whether one had.
fn kill_copies(prepare: impl Fn() -> Place, examine: impl Fn(&Place, bool)) {
    let (mut dice, mut kills, mut duration) = (Dice::new(10), 0, None);
    while kills < KILLS {
        let place = prepare();
        let mut child = copy(&place.location()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        lines.find(|line| line == "started").unwrap();
        let start = Instant::now();
        let pause =
            duration.map(|whole: std::time::Duration| whole * dice.below(1000) as u32 / 1000);
        if let Some(pause) = pause {
            thread::sleep(pause);
            child.kill().unwrap();
        }
        let is_done = lines.any(|line| line == "done");
        // The first copy runs to its end, to show how long the job takes.
        duration = if is_done { Some(start.elapsed()) } else { duration };
        drop(lines.last());
        assert_ne!(child.wait().unwrap().code(), Some(101), "the job failed by itself");
        kills += usize::from(!is_done);
        examine(&place, is_done);
    }
}

fn copy_of(original: &Place) -> Place {
    let place = Place::file();
    fs::copy(original.location(), place.location()).unwrap();
    place
}

#[test]
fn a_killed_migration_resumes() {
    let migrate = |location: &str| {
        let old = Gallery::open(location).unwrap();
        let new = Gallery::open_or_create(format!("{location}.new"), old.model().clone()).unwrap();
        (old.migrate(&new, &Context::new()).unwrap(), old, new)
    };
    if did_as_told(|location| drop(migrate(location))) {
        return;
    }
    let (original, mut dice, all) = (Place::file(), Dice::new(11), Filter::new());
    let gallery = original.create(euclidean(8));
    let codes = Vec::from_iter((0..600).map(|_| dice.code(8, 100)));
    let item = |key: usize| {
        Item::new(key.to_string()).with_person((key % 50).to_string()).with_time(second(key))
    };
    gallery.add_all((0..).map(item).zip(&codes)).unwrap();
    let visit = Visit::new("3", "door", "1", second(0), second(1));
    gallery.write(Batch::new().add_visit(visit).merge("48", "49")).unwrap();
    let whole = |gallery: &Gallery| {
        (
            gallery.records(&all).unwrap(),
            gallery.visits(&all).unwrap(),
            gallery.former_names().unwrap(),
        )
    };
    let expected = whole(&gallery);
    drop(gallery);
    kill_copies(
        || copy_of(&original),
        |place, is_done| {
            let (migration, old, new) = migrate(&place.location());
            assert_eq!(migration.moved() + migration.already_moved(), 600);
            assert!(!is_done || migration.moved() == 0);
            assert!(whole(&old) == expected && whole(&new) == expected);
        },
    );
}

#[test]
fn a_killed_erasure_loses_nobody_else_and_is_finished_later() {
    let erase =
        |location: &str| Gallery::open(location).unwrap().remove_person("Ada Secret").unwrap();
    if did_as_told(|location| assert_eq!(erase(location).removed(), 10)) {
        return;
    }
    let (original, mut dice) = (Place::file(), Dice::new(12));
    let gallery = original.create(by_color()).with_crops(true);
    for key in 0..30 {
        let person = if key % 3 == 0 { "Ada Secret" } else { "Bob" };
        gallery.add(Item::new(key.to_string()).with_person(person), &dice.crop()).unwrap();
    }
    let others = gallery.records(&Filter::new().with_person("Bob")).unwrap();
    drop(gallery);
    kill_copies(
        || copy_of(&original),
        |place, is_done| {
            let gallery = Gallery::open(place.location()).unwrap();
            let is_erased = keys(&gallery).len() == 20 && !gallery.needs_scrub().unwrap();
            assert!(is_erased || !is_done);
            if !is_erased {
                assert!(matches!(erase(&place.location()).removed(), 0 | 10));
            }
            assert!(!is_on_disk(place.folder(), b"Ada Secret"));
            assert!(gallery.records(&Filter::new()).unwrap() == others);
            assert!(gallery.check(&Context::new()).unwrap().is_empty());
        },
    );
}

fn kill_upgrades(prepare: impl Fn() -> Place) {
    kill_copies(prepare, |place, _| {
        let gallery = Gallery::open(place.location()).unwrap();
        let crop = |key| gallery.get(key).unwrap().unwrap().into_crop().unwrap();
        assert!(keys(&gallery).len() == 25 && crop("copy 20") == crop("1.png"));
        assert_eq!(gallery.visits(&Filter::new()).unwrap(), []);
        assert!(gallery.check(&Context::new()).unwrap().is_empty());
        assert!(gallery.remove("copy 1").unwrap());
        if let Place::Server { url, .. } = place {
            let mut sql = Sql::at(url);
            sql.run(&format!("DROP SCHEMA {} CASCADE", sql.schema));
        }
    });
}

fn upgrade(location: &str) {
    Gallery::open(location).unwrap().write(Batch::new()).unwrap();
}

fn version_1_at(place: Place) -> Place {
    restore_version_1(&place, 20);
    place
}

#[test]
fn a_killed_upgrade_loses_nothing_in_sqlite() {
    if !did_as_told(upgrade) {
        let original = version_1_at(Place::file());
        kill_upgrades(|| copy_of(&original));
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_killed_upgrade_loses_nothing_in_postgres() {
    if !did_as_told(upgrade) {
        kill_upgrades(|| version_1_at(Place::server()));
    }
}
