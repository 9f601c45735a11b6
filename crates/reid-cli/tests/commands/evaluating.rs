use std::fs;

use reid::Matrix;
use serde_json::json;

use crate::{Site, assert_has, column, numbers};

const QUICK: &str = "--features dense-color --pca 8 --trials 2 --learner";

#[test]
fn methods_come_in_order_before_the_baseline() {
    let site = Site::with_people(30);
    let scores = site.json(&format!("eval people.csv {QUICK} kissme,eiml"));
    assert_eq!(column(&scores["results"], "name"), ["kissme", "eiml", "euclidean"]);
    assert_eq!(column(&scores["results"], "kind"), ["method", "method", "baseline"]);
    assert_eq!(["people", "images", "cameras", "trials"].map(|key| &scores[key]), [30, 60, 2, 2]);
    for result in scores["results"].as_array().unwrap() {
        let (cmc, map) = (numbers(&result["cmc"]), result["map"].as_f64().unwrap());
        assert!(cmc.is_sorted() && cmc.len() == 15 && (cmc[14] - 1.0).abs() < 1e-9, "{cmc:?}");
        assert!(cmc[0] <= map && map <= 1.0 && result["train_seconds"].is_f64());
        assert_eq!([&result["queries"], &result["skipped_queries"]], [15, 0]);
    }

    let cmc = |more| {
        site.json(&format!("eval people.csv {QUICK} eiml {more}"))["results"][0]["cmc"].clone()
    };
    assert_eq!(cmc(""), scores["results"][1]["cmc"]);
    assert_ne!(cmc("--seed 1"), cmc(""));

    let reranked = site.json(&format!("eval people.csv {QUICK} eiml --rerank k-reciprocal"));
    assert_eq!(column(&reranked["results"], "name"), ["eiml + k-reciprocal", "eiml", "euclidean"]);
    let table = site.run(&format!("eval people.csv {QUICK} eiml --protocol shuffled")).out;
    assert_has(&table, &["People: 30, images: 60, cameras: 2", "Protocol: shuffled", " ± "]);
}

#[test]
fn embeddings_give_the_scores_worked_out_by_hand() {
    let site = Site::new();
    // Ann's match is her nearest, Bob's is his third, and nobody in the gallery is Eve.
    let rows = vec![0.0, 2.0, 5.0, 0.1, 9.0, 3.0];
    reid::data::write_npy(site.path("e.npy"), &Matrix::new(rows, 1).unwrap()).unwrap();
    let labels =
        "person,split\nann,query\nbob,query\neve,query\nann,gallery\nbob,gallery\nx,gallery";
    site.write("labels.csv", labels);
    let line = "eval labels.csv --embeddings e.npy --learner euclidean";
    let result = &site.json(&format!("{line} --report r.html"))["results"][0];
    assert_eq!(result["cmc"], json!([0.5, 0.5, 1.0]));
    assert!((result["map"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-9);
    assert_eq!([&result["queries"], &result["skipped_queries"]], [2, 1]);
    assert_has(&site.run(line).out, &["Queries skipped: 1"]);
    assert_has(&site.read("r.html"), &["Queries skipped: 1", "True match at rank 3<", "66.7"]);

    site.write("labels.csv", format!("{labels}\ny,gallery"));
    site.fails(1, line, &["6", "7"]);
}

#[test]
fn a_tree_and_a_messy_manifest_score_like_the_clean_one() {
    let site = Site::with_people(10);
    for person in 0..10 {
        site.draw(&format!("tree/p{person}/a/снимок.PNG"), person, 0);
        site.draw(&format!("tree/p{person}/b/wrong-extension.jpg"), person, 1);
    }
    for clutter in ["tree/.DS_Store", "tree/p0/Thumbs.db", "tree/p0/a/._x.png"] {
        site.write(clutter, "clutter");
    }
    let rows =
        site.read("people.csv").replace(',', ";").replace('/', "\\").replace('\n', "\r\n\r\n");
    site.write("messy.csv", format!("\u{feff}Lobby, March\r\n{}", rows.replace("path", "Path")));

    let cmc = |data| site.json(&format!("eval {data} {QUICK} eiml"))["results"][0]["cmc"].clone();
    assert_eq!([cmc("tree"), cmc("messy.csv")], [cmc("people.csv"), cmc("people.csv")]);
}

#[test]
fn a_users_split_is_followed_unless_it_tests_on_training_people() {
    let site = Site::with_people(12);
    let role = |person| format!("0,p{person},{}\n", if person < 8 { "train" } else { "test" });
    let splits = format!("trial,person,role\n{}", (0..12).map(role).collect::<String>());
    site.write("splits.csv", &splits);
    let line = "eval people.csv --preset thesis --splits splits.csv";
    assert_eq!(site.json(line)["results"][0]["queries"], 4);

    site.write("splits.csv", format!("{splits}0,p3,test"));
    site.fails(1, line, &["splits.csv, row 14", "p3"]);
    let rows = "a/00.png,p0,train\na/01.png,p1,train\nb/01.png,p1,query\nb/02.png,p1,gallery";
    site.write("fixed.csv", format!("path,person,split\n{rows}"));
    site.fails(1, "eval fixed.csv --preset thesis", &["p1"]);
}

#[test]
fn a_bad_image_stops_the_work_unless_it_is_skipped() {
    let site = Site::with_people(12);
    site.write("b/07.png", &fs::read(site.path("b/07.png")).unwrap()[..200]);
    fs::copy(site.path("a/02.png"), site.path("b/02.png")).unwrap();
    for line in ["eval people.csv --preset thesis", "train people.csv --preset thesis -o m"] {
        site.fails(1, line, &["people.csv, row 17", "b/07.png", "--skip-unreadable"]);
        assert!(!site.path("m").exists());
        let warnings = site.run(&format!("{line} --skip-unreadable")).err;
        assert_has(&warnings, &["skipped 1 of 24", "a/02.png and b/02.png are the same picture"]);
    }
}
