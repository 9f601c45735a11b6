//! Writers in other processes.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::thread;
use std::time::Duration;

use reid::{Batch, Filter, Gallery, Item, Visit};

use crate::copies::{copy, told};
use crate::support::{Dice, Place, euclidean, second};

const BATCH: usize = 5;

fn start_writer(place: &Place, name: usize) -> Child {
    copy(&format!("{name} {}", place.location())).spawn().unwrap()
}

/// In a copy, writes `batches` and prints the name of each once it is acknowledged.
fn acted_as_writer(batches: usize) -> bool {
    let Some(told) = told() else { return false };
    let (name, location) = told.split_once(' ').unwrap();
    println!("\nstarted");
    let gallery = Gallery::open_or_create(location, euclidean(64)).unwrap();
    for number in 0..batches {
        let batch = format!("{name}/{number}");
        let item = |index| Item::new(format!("{batch}/{index}")).with_person(&batch);
        let visit =
            Batch::new().add_visit(Visit::new(&batch, "door", &batch, second(0), second(1)));
        gallery
            .write((0..BATCH).fold(visit, |all, index| all.add(item(index), &[1.0; 64])))
            .unwrap();
        println!("wrote {batch}");
        if number == 3 {
            gallery.scrub().unwrap();
        }
    }
    true
}

#[test]
fn a_killed_writer_loses_nothing_in_sqlite() {
    if !acted_as_writer(100_000) {
        kill_writers(&Place::file());
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_killed_writer_loses_nothing_in_postgres() {
    if !acted_as_writer(100_000) {
        kill_writers(&Place::server());
    }
}

#[test]
#[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
fn a_killed_writer_loses_nothing_on_citus() {
    if !acted_as_writer(100_000) {
        kill_writers(&Place::cluster());
    }
}

fn kill_writers(place: &Place) {
    drop(place.create(euclidean(64)));
    let (mut dice, mut acknowledged) = (Dice::new(2), Vec::new());
    for name in 0..100 {
        let mut writer = start_writer(place, name);
        let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        lines.find(|line| line == "started").unwrap();
        // The moment falls anywhere from opening the gallery to some writes after the scrub.
        let mut printed = Vec::from_iter(lines.by_ref().take(dice.below(6)));
        thread::sleep(Duration::from_micros(dice.below(4000) as u64));
        assert!(writer.try_wait().unwrap().is_none(), "the writer failed by itself");
        writer.kill().unwrap();
        writer.wait().unwrap();
        printed.extend(lines);
        acknowledged
            .extend(printed.iter().filter_map(|l| l.strip_prefix("wrote ")).map(String::from));

        let gallery = Gallery::open(place.location()).unwrap();
        // A server may still be at the last commit, and this waits for it.
        gallery.merge("nobody", "nobody else").unwrap();
        let items = gallery.items(&Filter::new()).unwrap();
        let batches = Vec::from_iter(items.chunk_by(|a, b| a.person() == b.person()));
        assert!(batches.iter().all(|batch| batch.len() == BATCH), "a write was cut in two");
        assert_eq!(gallery.visits(&Filter::new()).unwrap().len(), batches.len());
        for name in &acknowledged {
            assert!(batches.iter().any(|batch| batch[0].person() == Some(name)), "lost {name}");
        }
    }
    assert!(acknowledged.len() > 100);
}

#[test]
fn two_processes_write_at_once_in_sqlite() {
    if !acted_as_writer(100) {
        race_writers(&Place::file());
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn two_processes_write_at_once_in_postgres() {
    if !acted_as_writer(100) {
        race_writers(&Place::server());
    }
}

/// The writers also race to create the gallery.
fn race_writers(place: &Place) {
    for writer in [0, 1].map(|name| start_writer(place, name)) {
        assert!(writer.wait_with_output().unwrap().status.success());
    }
    let gallery = Gallery::open(place.location()).unwrap();
    assert_eq!(gallery.len().unwrap(), 2 * 100 * BATCH);
    assert_eq!(gallery.search(&[0.0; 64], 5000).unwrap().len(), 2 * 100 * BATCH);
}
