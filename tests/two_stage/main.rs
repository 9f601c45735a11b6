//! The two-stage search. With `--nocapture`, the tests print the figures of
//! `docs/accuracy.md`, and some more.

mod feedback;
mod galleries;
mod never_hurts;
mod search;
mod tracks;
mod viper;

use std::path::PathBuf;

use reid::eval::Evaluation;
use reid::{Dataset, Model, Pipeline, Preset};

fn descriptive() -> Model {
    Pipeline::preset(Preset::Descriptive).untrained().unwrap()
}

fn data() -> PathBuf {
    std::env::var_os("REID_DATA").expect("REID_DATA is set").into()
}

fn open(benchmark: &str) -> Dataset {
    Dataset::open(data().join(benchmark)).unwrap()
}

/// Prints and gives the matching rates in % at ranks 1, 10 and 20.
fn rates(name: &str, evaluation: &Evaluation) -> [f64; 3] {
    let rates = [1, 10, 20].map(|rank| 100.0 * evaluation.matching_rate(rank).mean());
    println!("{name:32}{rates:5.1?}");
    rates
}
