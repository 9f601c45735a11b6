//! Rank 1 on real images, under each benchmark's own protocol and number of trials.

use std::path::Path;

use reid::eval::{Hubness, Protocol};
use reid::features::{Gog, Lomo};
use reid::metric::Xqda;
use reid::{Comparison, Dataset, Pipeline, Preset};

use crate::{PRESETS, map, rank_1, twenty_train};

/// The least rank 1 of each row, on VIPeR and on PRID 2011.
const FLOORS: [(&str, [f64; 2]); 7] = [
    ("lomo xqda", [38.0, 24.5]),
    ("gog xqda", [49.0, 34.5]),
    ("fast", [47.5, 39.0]),
    ("balanced", [52.5, 42.5]),
    ("no labels", [31.5, 35.5]),
    ("accurate + hubness", [59.0, 51.0]),
    ("accurate", [56.0, 48.0]),
];

fn open(folder: &str) -> Dataset {
    let root = std::env::var_os("REID_DATA").expect("REID_DATA names the benchmarks' folder");
    Dataset::open(Path::new(&root).join(folder)).unwrap()
}

fn check(folder: &str, column: usize) {
    let dataset = open(folder);
    let comparison = Comparison::new(&dataset).without_baseline();
    let plain = comparison.run(&[
        Pipeline::new(Lomo::new(), Xqda::new()).with_name("lomo xqda"),
        Pipeline::new(Gog::new(), Xqda::new()).with_name("gog xqda"),
        Pipeline::preset(Preset::Fast),
        Pipeline::preset(Preset::Balanced),
        Pipeline::preset(Preset::Balanced).without_labels().with_name("no labels"),
    ]);
    let reranked =
        comparison.with_reranker(Hubness::new()).run(&[Pipeline::preset(Preset::Accurate)]);
    let (plain, reranked) = (plain.unwrap(), reranked.unwrap());
    println!("{plain}\n{reranked}");

    let entries: Vec<_> = plain.entries().iter().chain(reranked.entries()).collect();
    assert_eq!(entries.len(), FLOORS.len());
    for (entry, (name, floors)) in entries.into_iter().zip(FLOORS) {
        assert_eq!(entry.name(), name);
        assert!(rank_1(entry) >= floors[column], "{name} reaches {:.1}", rank_1(entry));
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn viper() {
    check("VIPeR", 0);
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn prid_2011() {
    check("prid_2011", 1);
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn twenty_real_people_beat_no_training() {
    let viper = twenty_train(&open("VIPeR"));
    for preset in PRESETS {
        let scores = Comparison::new(&viper).run(&[Pipeline::preset(preset)]).unwrap();
        println!("{scores}");
        let [trained, untrained] = scores.entries() else { panic!("{scores}") };
        assert_eq!(trained.evaluation().protocol(), Protocol::Fixed);
        assert!(map(trained) > map(untrained), "{preset}");
    }
}
