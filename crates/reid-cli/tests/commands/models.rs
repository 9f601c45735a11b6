use std::fs;

use reid::data::read_npy;

use crate::{Site, assert_has, column};

#[test]
fn exported_codes_give_the_distances_of_a_search() {
    let site = Site::with_people(12);
    site.run("train people.csv --features dense-color --pca 6 --learner eiml -o m");
    let info = site.json("info m");
    assert_eq!([&info["kind"], &info["model"], &info["input"]], ["model", "eiml", "images"]);
    assert_has(&site.run("info m").out, &[info["fingerprint"].as_str().unwrap()]);

    site.run("embed m a/05.png b -o e.npy");
    let codes = read_npy(site.path("e.npy")).unwrap();
    assert_eq!((codes.nrows(), &info["code_dim"]), (13, &codes.ncols().into()));

    site.run("index g b --model m");
    let hits = &site.json("search g a/05.png --top 12")["hits"];
    assert_eq!(column(hits, "key").len(), 12);
    for (rank, key) in column(hits, "key").into_iter().enumerate() {
        let code = codes.row(1 + key[2..4].parse::<usize>().unwrap());
        let expected: f32 = codes.row(0).iter().zip(code).map(|(a, b)| (a - b).powi(2)).sum();
        let distance = hits[rank]["distance"].as_f64().unwrap() as f32;
        assert!((distance - expected).abs() <= 1e-3 * expected, "{distance} for {expected}");
    }
}

#[test]
fn training_twice_gives_one_file_and_damage_is_refused() {
    let site = Site::with_people(8);
    let [mut first, second] = ["m1", "m2"].map(|name| {
        site.run(&format!("train people.csv --preset thesis --seed 3 -o {name}"));
        fs::read(site.path(name)).unwrap()
    });
    assert!(first == second);

    let middle = first.len() / 2;
    first[middle] ^= 1;
    site.write("damaged.model", first);
    for line in
        ["info damaged.model", "embed damaged.model a -o e", "index g a --model damaged.model"]
    {
        site.fails(1, line, &["damaged.model"]);
    }
    site.write("a/03.png", "no picture");
    site.fails(1, "embed m1 a -o e", &["03.png"]);
    assert!(!site.path("e").exists() && !site.path("g").exists());
}

#[test]
fn calibration_changes_no_code_and_says_when_it_is_skipped() {
    let train = "train people.csv --features dense-color --pca 6 --learner eiml";
    let few = Site::with_people(8);
    assert_has(&few.run(&format!("{train} -o m")).err, &["calibrat", "60 people"]);
    assert!(!few.run(&format!("{train} --no-calibration -o m")).err.contains("calibrat"));

    let site = Site::with_people(60);
    let [with, without] = ["", "--no-calibration"].map(|flag| {
        site.run(&format!("{train} {flag} -o m"));
        site.json("info m")
    });
    assert_eq!([&with["calibrated"], &without["calibrated"]], [true, false]);
    assert_eq!(with["fingerprint"], without["fingerprint"]);
}

#[test]
fn a_model_of_embeddings_takes_embeddings_only() {
    let site = Site::with_people(12);
    site.run("train people.csv --features dense-color --pca 6 --learner euclidean -o network");
    site.run("embed network people.csv -o e.npy");
    site.run("train people.csv --embeddings e.npy --pca 3 --learner kissme -o m");
    assert_eq!(site.json("info m")["input"], "embeddings");
    site.run("embed m e.npy -o codes.npy");
    assert_eq!(read_npy(site.path("codes.npy")).unwrap().nrows(), 24);
    site.fails(1, "index g a --model m", &["embeddings"]);
    site.fails(1, "embed m a -o codes.npy", &["embeddings"]);
}
