//! `migrate`, `backup`, `info --check` and erasure.

use std::fs;

use reid::{Batch, CancelToken, Context, Gallery, Visit, time_at};
use serde_json::json;

use crate::{Site, assert_has};

#[test]
fn a_migrated_gallery_answers_like_one_indexed_anew() {
    let site = Site::with_people(6);
    site.run("train people.csv --preset thesis -o m");
    site.run("index anew people.csv --model m");
    site.run("index old people.csv");
    site.draw("bare.png", 9, 0);
    site.run("index old bare.png --no-crops");
    let printed = site.run_with(1, "migrate old --model m -o new", &[]);
    assert_has(&printed.out, &["Moved 12, already there 0, left behind 1"]);
    assert_has(&printed.err, &["bare.png has no crop"]);
    assert_eq!(site.json("search new a/02.png"), site.json("search anew a/02.png"));

    site.run("remove old bare.png");
    assert_has(&site.run("migrate old --model m -o new").out, &["Moved 0, already there 12"]);
    site.fails(1, "migrate old -o new", &["model"]);
    site.fails(2, "migrate old --model m -o ./old", &["another"]);
    site.fails(1, "migrate old -o m", &["not a gallery"]);
}

#[test]
fn a_backup_is_a_gallery_and_replaces_nothing() {
    let site = Site::with_people(2);
    site.run("index g people.csv");
    assert_has(&site.run("backup g -o copy").out, &["Copied 4 items"]);
    assert_eq!(site.json("search copy a/00.png"), site.json("search g a/00.png"));
    site.fails(1, "backup g people.csv", &["people.csv", "exists"]);
    site.fails(2, "backup g -o postgres://localhost/people", &["migrate"]);
}

#[test]
fn a_check_names_the_damaged_item_which_can_then_be_removed() {
    let site = Site::with_people(2);
    site.run("index g a/01.png");
    assert_eq!(site.json("info g --check")["faults"], json!([]));
    let mut bytes = fs::read(site.path("g")).unwrap();
    let pixels = bytes.windows(4).position(|word| word == b"IDAT").unwrap();
    bytes[pixels + 20] ^= 4;
    site.write("g", bytes);
    assert_has(&site.run_with(1, "info g --check", &[]).out, &["crop", "a/01.png"]);
    site.run("remove g a/01.png");
    assert_has(&site.run("info g --check").out, &["No damage"]);
}

#[test]
fn a_former_name_erases_items_and_visits() {
    let site = Site::with_people(3);
    site.run("index g people.csv");
    let visit = Visit::new("p0", "a", "1", time_at(0.0).unwrap(), time_at(1.0).unwrap());
    Gallery::open(site.path("g"))
        .unwrap()
        .write(Batch::new().add_visit(visit).merge("p0", "p1"))
        .unwrap();
    assert_eq!(site.json("info g")["visits"], 1);
    assert_has(&site.run("remove g --person p0").out, &["Removed 4, and 1 visit."]);
    assert_has(&site.run_with(1, "remove g --person p0", &[]).err, &["p0"]);
}

#[test]
fn an_interrupted_erasure_is_reported_and_finished() {
    let site = Site::with_people(2);
    site.run("index g people.csv");
    // A reader of the old state holds the erasure up between its write and the end of its scrub.
    let reader = rusqlite::Connection::open(site.path("g")).unwrap();
    reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT id FROM items").unwrap();
    let (gallery, token) = (Gallery::open(site.path("g")).unwrap(), CancelToken::new());
    let eraser = gallery.clone().with_context(Context::new().with_cancel_token(token.clone()));
    let eraser = std::thread::spawn(move || eraser.remove_person("p0"));
    while gallery.len().unwrap() == 4 {
        std::thread::yield_now();
    }
    token.cancel();
    eraser.join().unwrap().unwrap_err();
    drop((reader, gallery));

    assert_has(&site.run("info g").err, &["erasure has not finished"]);
    assert_has(&site.run("remove g --person p0").err, &["Finished an erasure"]);
    assert_eq!(site.run("info g").err, "");
}
