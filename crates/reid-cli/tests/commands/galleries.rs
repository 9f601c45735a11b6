use std::collections::HashMap;

use serde_json::{Value, json};

use crate::{HOSTILE, Site, assert_has, column};

fn distances(result: &Value) -> Vec<f64> {
    result["hits"].as_array().unwrap().iter().map(|hit| hit["distance"].as_f64().unwrap()).collect()
}

/// Indexes, searches and empties the gallery `g`, which does not exist yet.
fn live_through(site: &Site, g: &str, model: &str) {
    let index = |images| site.run(&format!("index {g} {images} {model}")).out;
    assert_has(&index("a --camera door"), &["Added 12, replaced 0"]);
    assert_has(&index("b/00.png a/01.png"), &["Added 1, replaced 1"]);
    let info = site.json(&format!("info {g}"));
    assert_eq!((&info["items"], &info["cameras"]), (&json!(13), &json!({"door": 11})));

    let search = |more| site.json(&format!("search {g} a/04.png {more}"));
    let found = search("--camera hall");
    assert_eq!([&found["hits"][0]["key"], &found["hits"][0]["camera"]], ["a/04.png", "door"]);
    assert!(distances(&found).is_sorted() && distances(&found).len() == 10);
    assert_eq!(distances(&search("--top 99 --only-camera door")).len(), 11);
    assert_eq!(distances(&search("--exclude-camera door")).len(), 2);
    assert_eq!(search("--refine")["hits"][0]["key"], "a/04.png");

    assert_has(&site.run(&format!("remove {g} a/04.png a/04.png")).out, &["Removed 1."]);
    assert_ne!(search("")["hits"][0]["key"], "a/04.png");
    let partly = site.run_with(1, &format!("remove {g} a/04.png a/05.png"), &[]);
    assert_has(&format!("{}{}", partly.out, partly.err), &["11 items", "\"a/04.png\""]);

    let keys = site.run(&format!("info {g} --keys")).out;
    site.run(&format!("remove {g} {keys} --scrub"));
    assert_eq!([&search("")["hits"], &search("--refine")["hits"]], [&json!([]); 2]);
}

#[test]
fn a_gallery_file_is_created_searched_and_emptied() {
    let site = Site::with_people(12);
    live_through(&site, "g", "");
    assert_eq!(site.json("info g")["model"], "descriptive");
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server with pgvector")]
fn a_postgres_gallery_is_created_searched_and_emptied() {
    let (site, server) = (Site::with_people(12), std::env::var("REID_POSTGRES_URL").unwrap());
    let joint = if server.contains('?') { '&' } else { '?' };
    let unique = std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos();
    let url = format!("{server}{joint}gallery=commands_{unique}");
    site.run("train people.csv --preset thesis -o m");
    live_through(&site, &url, "--model m");
    assert!(!site.run(&format!("index {url} a/00.png")).out.contains('@'), "the user is shown");
}

#[test]
fn a_bad_image_is_named_and_the_others_are_indexed() {
    let site = Site::with_people(4);
    site.write("a/02.png", "no picture");
    let printed = site.run_with(1, "index g a absent.png", &[]);
    assert_has(&printed.out, &["Added 3, replaced 0, failed 2"]);
    assert_has(&printed.err, &["02.png", "absent.png"]);
    assert_eq!(site.json("info g")["items"], 3);
    site.fails(1, "search g a/02.png", &["02.png"]);
}

#[test]
fn a_gallery_refuses_another_model_and_other_files_are_left_alone() {
    let site = Site::with_people(6);
    site.run("train people.csv --preset thesis -o m");
    site.run("index g a");
    site.fails(1, "index g b --model m", &["model"]);
    assert_eq!(site.json("info g")["items"], 6);

    for name in ["m", "a/00.png", "people.csv"] {
        let before = std::fs::read(site.path(name)).unwrap();
        site.fails(1, &format!("index {name} b"), &[name]);
        assert!(before == std::fs::read(site.path(name)).unwrap());
    }
}

#[test]
fn the_distance_of_a_track_is_the_mean_of_its_frames() {
    let site = Site::with_people(5);
    site.run("index g b");
    let [first, second, track] = ["a/00.png", "a/01.png", "a/00.png a/01.png"].map(|query| {
        let found = site.json(&format!("search g {query}"));
        let keys = column(&found["hits"], "key").into_iter().map(str::to_owned);
        keys.zip(distances(&found)).collect::<HashMap<_, _>>()
    });
    assert_eq!(track.len(), 5);
    for (key, distance) in track {
        assert!((distance - first[&key].midpoint(second[&key])).abs() < 1e-4 * distance);
    }
}

#[test]
fn marks_move_hits_and_refining_needs_crops() {
    let site = Site::with_people(24);
    site.run("index g b");
    let ranking = |marks: &str| {
        let found = site.json(&format!("search g a/03.png --top 24 {marks}"));
        assert!(distances(&found).is_sorted() && found["refined"] == true);
        column(&found["hits"], "key").into_iter().map(str::to_owned).collect::<Vec<_>>()
    };
    let refined = ranking("--refine");
    let marked = ranking(&format!("--unlike {} --like {}", refined[0], refined[15]));
    assert_eq!(marked[23], refined[0]);
    assert!(marked[..10].contains(&refined[15]), "{refined:?} became {marked:?}");
    site.fails(1, "search g a/03.png --like nobody.png", &["nobody.png"]);

    site.run("index bare b --no-crops");
    site.fails(1, "search bare a/03.png --refine", &["crop"]);
    site.run("search bare a/03.png --top 3 --report r.html");
    assert_eq!(site.read("r.html").matches("no picture").count(), 3);
}

#[test]
fn hostile_names_stay_text() {
    let site = Site::with_hostile_names();
    site.draw("q.png", 0, 0);
    site.run("index g hostile.csv");
    let found = site.json("search g q.png --report r.html");
    let people = column(&found["hits"], "person");
    assert!(people.len() == 8 && HOSTILE.iter().all(|name| people.contains(name)), "{people:?}");
    let page = site.read("r.html");
    assert!(page.contains("alert(1)") && !page.contains("<script") && !page.contains("<img src=x"));

    site.run_with(0, "remove g --person", &[HOSTILE[1]]);
    site.run_with(0, "remove g", &column(&found["hits"], "key")[..1]);
    assert_eq!(site.json("info g")["items"], 5);
}

#[cfg(unix)]
#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    let site = Site::new();
    site.draw("crops/\u{1b}[2Jtwo\nlines.png", 0, 0);
    site.write("crops/\u{1b}[2Jbad.png", "");
    assert_has(&site.run_with(1, "index g crops", &[]).err, &[r"\u{1b}[2Jbad.png"]);
    assert_eq!(site.run("info g --keys").out, "crops/\\u{1b}[2Jtwo\\nlines.png\n");
    assert_eq!(site.json("info g --keys")["keys"][0], "crops/\u{1b}[2Jtwo\nlines.png");
}
