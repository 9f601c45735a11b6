//! Times, tracks, keys and embeddings in `index` and `search`.

use reid::data::{write_npy, write_png};
use reid::features::Dense;
use reid::metric::Euclidean;
use reid::{Dataset, Gallery, Image, Matrix, Pipeline};
use serde_json::json;

use crate::{Site, assert_has, column};

/// The gallery `g`, of six crops a minute apart from 2026-03-01 08:00 UTC.
fn timed_site() -> Site {
    let site = Site::with_people(3);
    let rows = [
        "a/00.png,Ann,a,1",
        "b/00.png,Ann,b,1",
        "a/01.png,,a,2",
        "a/02.png,,a,2",
        "b/01.png,,b,2",
        "b/02.png,,b,",
    ];
    let rows = rows
        .iter()
        .enumerate()
        .map(|(minute, row)| format!("{row},2026-03-01T08:0{minute}:00.25Z\n"));
    site.write("timed.csv", format!("path,person,camera,track,time\n{}", String::from_iter(rows)));
    site.run("index g timed.csv");
    site
}

fn sorted_keys(site: &Site, line: &str) -> Vec<String> {
    let found = site.json(line);
    let mut keys = Vec::from_iter(column(&found["hits"], "key").into_iter().map(str::to_owned));
    keys.sort();
    keys
}

#[test]
fn hits_carry_their_time_and_track_and_can_be_narrowed_by_time() {
    let site = timed_site();
    let hit = &site.json("search g b/00.png")["hits"][0];
    assert_eq!([&hit["track"], &hit["time"]], [&json!("1"), &json!(1_772_352_060.25)]);
    assert_has(
        &site.run("search g b/00.png --top 1 --zone +01:00").out,
        &["track 1  time 2026-03-01T09:01:00.25+01:00"],
    );
    let span = "--since 2026-03-01T09:01:00.25+01:00 --before 1772352180.25";
    assert_eq!(sorted_keys(&site, &format!("search g b/00.png {span}")), ["a/01.png", "b/00.png"]);
    assert_has(&site.run("search g b/00.png --before -5").err, &["those times"]);
    site.run("index untimed a");
    assert_has(&site.run("search untimed b/00.png --since 5").err, &["no item has a time"]);
}

#[test]
fn a_group_is_a_person_or_else_a_track_of_one_camera() {
    let site = timed_site();
    for refine in ["", "--refine"] {
        let keys = sorted_keys(&site, &format!("search g a/01.png --group {refine}"));
        let others = Vec::from_iter(keys.iter().filter(|key| !key.contains("00")));
        assert_eq!(others, ["a/01.png", "b/01.png", "b/02.png"]);
        assert_eq!(keys.len(), 4);
    }
}

#[test]
fn a_key_finds_what_its_image_finds_but_itself() {
    let site = timed_site();
    site.run("index bare timed.csv --no-crops");
    let by_image = site.json("search g a/01.png");
    for gallery in ["g", "bare"] {
        let by_key = site.json(&format!("search {gallery} --key a/01.png --report r.html"));
        assert_eq!(column(&by_key["hits"], "key"), column(&by_image["hits"], "key")[1..]);
    }
    assert_eq!(sorted_keys(&site, "search g --key a/01.png --refine").len(), 5);
    site.fails(1, "search bare --key a/01.png --refine", &["crop"]);
    site.fails(1, "search g --key nobody.png", &["nobody.png"]);
}

#[test]
fn embeddings_are_indexed_and_searched_under_their_networks_name() {
    let site = Site::with_people(1);
    let save = |name, rows, dim| {
        write_npy(site.path(name), &Matrix::from_fn(rows, dim, |row, _| row as f32)).unwrap()
    };
    for (name, rows, dim) in [("e.npy", 3, 2), ("q.npy", 2, 2), ("wide.npy", 3, 5)] {
        save(name, rows, dim);
    }
    site.write("paths.csv", "path,person,time\nx.jpg,Ann,1\ny.jpg,Bob,2\nz.jpg,Cy,3\n");
    site.write("labels.csv", "person,camera,track\nAnn,a,1\n-1,a,2\nCy,b,7\n");
    site.fails(1, "index g paths.csv --embeddings q.npy", &["2 embeddings for 3 images"]);
    assert!(!site.path("g").exists());
    site.run("index g paths.csv --embeddings e.npy --source osnet");
    site.run("index g labels.csv --embeddings e.npy");
    let hits = &site.json("search g --embeddings q.npy --source osnet")["hits"];
    assert_eq!(column(hits, "key"), ["e.npy:0", "x.jpg", "y.jpg", "e.npy:2", "z.jpg"]);
    assert_eq!(
        [&hits[3]["distance"], &hits[3]["track"], &hits[4]["time"]],
        [&json!(5.0), &json!("7"), &json!(3.0)]
    );

    let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }\n";
    let numbers = 2_f32.to_le_bytes().repeat(2);
    site.write(
        "flat.npy",
        [&b"\x93NUMPY\x01\0"[..], &[header.len() as u8, 0], header.as_bytes(), &numbers].concat(),
    );
    assert_eq!(site.json("search g --embeddings flat.npy")["hits"][1]["key"], "z.jpg");

    site.fails(1, "index g paths.csv --embeddings e.npy --source resnet", &["another network"]);
    site.fails(1, "search g --embeddings q.npy --source resnet", &["another network"]);
    site.fails(1, "index g paths.csv --embeddings wide.npy", &["2 numbers, not 5"]);
    site.fails(1, "index g a", &["cannot describe images"]);
    site.run("index pictures a");
    site.fails(1, "index pictures paths.csv --embeddings e.npy", &["cannot take embeddings"]);

    site.write("train.csv", "person\nAnn\nAnn\nBob\n");
    site.run("train train.csv --embeddings e.npy --learner euclidean -o m");
    site.run("index named paths.csv --embeddings e.npy --model m --source osnet");
    site.run("search named --embeddings q.npy --source osnet");
    site.fails(1, "index named paths.csv --embeddings e.npy --model m --source resnet", &["model"]);
}

#[test]
fn an_oversized_crop_is_kept_scaled_down() {
    let site = Site::new();
    write_png(site.path("tall.png"), &Image::new(vec![90; 300 * 1024 * 3], 300, 1024).unwrap())
        .unwrap();
    site.run("index g tall.png");
    let kept = Gallery::open(site.path("g")).unwrap().get("tall.png").unwrap().unwrap();
    assert_eq!(kept.crop().map(|crop| (crop.width(), crop.height())), Some((150, 512)));
}

#[test]
fn a_camera_that_the_model_has_no_mean_for_is_named() {
    let site = Site::with_people(6);
    let pipeline = Pipeline::new(Dense::color(), Euclidean::new()).with_camera_means();
    pipeline
        .train(&Dataset::open(site.path("people.csv")).unwrap())
        .unwrap()
        .save(site.path("m"))
        .unwrap();
    assert!(!site.run("index g people.csv --model m").err.contains("has not seen"));
    for line in ["index g a --camera roof", "migrate g -o new"] {
        assert_has(&site.run(line).err, &["has not seen the camera `roof`"]);
    }
}
