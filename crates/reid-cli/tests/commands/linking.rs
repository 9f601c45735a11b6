//! `reid link`, on manifests and on site files.

use std::collections::BTreeSet;

use reid::data::{Scene, write_png};
use reid::{Context, Image};

use crate::{Site, assert_has};

#[test]
fn a_manifest_is_linked_into_one_that_trains_and_a_model_that_runs_online() {
    let site = Site::new();
    reid::data::Site::new()
        .with_people(100)
        .with_frames(2)
        .write(site.path(""), &Context::new())
        .unwrap();
    let result =
        site.json("link tracks.csv --preset fast --truth truth.csv --gallery g -o out/day");
    assert!(result["idf1"].as_f64().unwrap() > 0.88, "{result}");
    let people = site.json("info out/day/people.csv");
    assert_eq!([&people["people"], &site.json("info g")["people"]], [&result["people"]; 2]);
    assert_eq!(people["images"], site.read("tracks.csv").lines().count() - 1);
    let visits = site.read("out/day/visits.csv");
    assert!(visits.starts_with("person,camera,track,start,end\n1,"));
    assert_eq!(site.json("info g")["visits"], visits.lines().count() - 1);
    site.run("index h out/day/people.csv --model out/day/site.model");

    let online =
        site.json("link tracks.csv --online --model out/day/site.model --truth truth.csv -o live");
    assert!(
        online["idf1"].as_f64().unwrap() > 0.8 && !site.path("live/site.model").exists(),
        "{online}"
    );

    site.run("embed out/day/site.model tracks.csv -o e.npy");
    let link = "link tracks.csv --embeddings e.npy --truth truth.csv";
    let learned = site.json(&format!("{link} --source mine -o e"));
    assert!(learned["idf1"].as_f64().unwrap() > 0.88, "{learned}");
    let again = site.json(&format!("{link} --model e/site.model -o f"));
    assert!(again["idf1"].as_f64().unwrap() > 0.87, "{again}");
    site.fails(1, &format!("{link} --model e/site.model --source other -o f"), &["mine"]);
    site.fails(2, "link tracks.csv --model e/site.model --preset fast -o f", &["already"]);
    site.fails(1, "link out/day/people.csv --preset fast -o out/day", &["input of the same call"]);
}

/// One camera, whose tracker loses the first of two walkers after frame 20 and calls them 9 from 24.
pub(crate) fn filmed(camera: &str) -> Site {
    let (site, mut rows) = (Site::new(), String::new());
    std::fs::create_dir(site.path("frames")).unwrap();
    let walkers = [1, 2].map(|person| Scene::new().draw(person, 0, 0).unwrap());
    for frame in 1..=45 {
        let lefts = [3 * frame, 250 + frame];
        let pixel = |x: usize, y: usize| {
            let inside = (0..2).find(|&at| (lefts[at]..lefts[at] + 48).contains(&x));
            inside.map_or([90; 3], |at| walkers[at].rgb().as_chunks().0[48 * y + x - lefts[at]])
        };
        write_png(
            site.path(&format!("frames/{frame}.png")),
            &Image::from_fn(360, 128, pixel).unwrap(),
        )
        .unwrap();
        let first = match frame {
            ..=20 => 4,
            21..24 => -1,
            _ => 9,
        };
        rows += &format!(
            "{frame},{first},{},0,48,128,1\n{frame},5,{},0,48,128,1\n",
            lefts[0], lefts[1]
        );
    }
    site.write("rows.txt", rows);
    site.write("site.csv", format!("camera,tracks,frames,fps\n{camera},rows.txt,frames,5\n"));
    site
}

#[test]
fn a_site_files_rows_keep_all_but_their_numbers() {
    let site = filmed("door");
    assert_has(&site.run("link site.csv --preset fast -o out").out, &["3 tracks are 2 people"]);
    let (before, after) = (site.read("rows.txt"), site.read("out/door.txt"));
    assert_eq!(before.lines().count(), after.lines().count());
    let numbers = before.lines().zip(after.lines()).map(|(before, after)| {
        let [mut before, mut after] = [before, after].map(|row| Vec::from_iter(row.split(',')));
        let numbers = (before.remove(1), after.remove(1));
        assert_eq!(before, after);
        numbers
    });
    assert_eq!(
        BTreeSet::from_iter(numbers),
        [("-1", "-1"), ("4", "1"), ("5", "2"), ("9", "1")].into()
    );
    assert_eq!(
        site.json("link site.csv --preset fast --different door 4 door 9 -o out")["people"],
        3
    );
    assert_eq!(site.json("link site.csv --online --model out/site.model -o live")["tracks"], 3);
}

#[test]
fn no_input_is_replaced_and_nothing_leaves_the_folder() {
    let site = filmed("rows");
    let rows = site.read("rows.txt");
    site.fails(1, "link site.csv --preset fast -o .", &["rows.txt", "input of the same call"]);
    site.fails(1, "link site.csv --preset fast --gallery x --report x -o out", &["two outputs"]);
    assert_eq!(site.read("rows.txt"), rows);

    site.write("site.csv", "camera,tracks,frames,fps\n../door,rows.txt,frames,5\n");
    site.run("link site.csv --preset fast -o out");
    assert!(!site.path("door.txt").exists() && site.path("out/_.._door.txt").exists());

    site.write("rows.txt", rows + "99,5,0,0,48,128,1\n");
    site.fails(1, "link site.csv --preset fast -o late", &["99"]);
    assert!(!site.path("late").exists());
}
