//! The accuracy of the iterative learners on VIPeR, under the shuffled protocol.

use std::path::PathBuf;

use reid::eval::{Evaluation, LearnerMethod, Method, Plan, Protocol};
use reid::metric::Pca;
use reid::{
    Comparison, Context, Dataset, MetricLearner, Options, Pipeline, Result, Samples, Side,
    TrainingSet,
};

const RANKS: [usize; 3] = [1, 10, 20];

fn data_path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("REID_DATA").expect("REID_DATA is set")).join(name)
}

/// Prints the rates, and says whether each reaches its floor.
fn reaches(name: &str, evaluation: &Evaluation, floors: [f64; 3]) -> bool {
    let rates = RANKS.map(|rank| evaluation.matching_rate(rank).percent());
    let shown = rates.map(|rate| format!("{:.1} ± {:.1}", rate.mean(), rate.spread()));
    let trials = evaluation.trials().len();
    println!("{name}, {trials} trials: {}; the floors are {floors:?}", shown.join(" / "));
    rates.iter().zip(floors).all(|(rate, floor)| rate.mean() >= floor)
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn each_learner_reaches_its_floor_on_dense_features_after_pca() -> Result<()> {
    let floors = [
        ("lmnn", [16.0, 57.0, 73.0]),
        ("lmnn-r", [11.0, 48.0, 64.0]),
        ("itml", [12.0, 53.0, 70.0]),
        ("ldml", [14.0, 52.0, 67.0]),
        ("pcca", [15.0, 57.0, 72.0]),
        ("mcml", [17.0, 58.0, 73.0]),
        ("mlr", [17.0, 58.0, 73.0]),
        ("cml", [17.0, 58.0, 73.0]),
    ];
    let (registry, cx, viper) =
        (reid::registry(), Context::new(), Dataset::open(data_path("VIPeR"))?);
    let images = viper.load(&Vec::from_iter(0..viper.len()), &cx)?;
    let views: Vec<_> = images.iter().map(|image| image.view()).collect();
    let descriptors = registry.extractor("dense", &Options::new())?.extract(&views, &cx)?;

    let splits = reid::data::read_splits(data_path("viper-splits.csv"))?;
    let trials = Plan::new(Protocol::Shuffled).with_splits(splits).trials(viper.labels(), &cx)?;
    let mut scores = floors.map(|_| Vec::new());
    for trial in &trials {
        let training = descriptors.view().select(trial.train().indices());
        let pca = Pca::new(80).fit(&TrainingSet::unlabeled(Samples::new(&training))?, &cx)?;
        let reduced = pca.encode(&Samples::new(&descriptors), Side::Gallery, &cx)?;
        for ((name, _), scores) in floors.iter().zip(&mut scores) {
            let learner = registry.learner(name, &Options::new())?;
            let outcome = LearnerMethod::new(Samples::new(&reduced), &*learner).run(trial, &cx)?;
            scores.push(trial.score(&outcome, &cx)?);
        }
    }

    let mut missed = Vec::new();
    for ((name, floors), scores) in floors.into_iter().zip(scores) {
        if !reaches(name, &Evaluation::new(Protocol::Shuffled, scores)?, floors) {
            missed.push(name);
        }
    }
    assert!(missed.is_empty(), "{missed:?} fell under their floors");
    Ok(())
}

/// These fits are slow, so only the first `trials` of the ten splits are used.
fn check_without_pca(features: &str, learner: &str, trials: usize, floors: [f64; 3]) -> Result<()> {
    let viper = Dataset::open(data_path("VIPeR"))?;
    let mut splits = reid::data::read_splits(data_path("viper-splits.csv"))?;
    splits.truncate(trials);
    let pipelines =
        Pipeline::named(&reid::registry(), Some(features), &[(learner, Options::new())])?;
    let comparison = Comparison::new(&viper).with_protocol(Protocol::Shuffled).with_splits(splits);
    let scoreboard = comparison.without_baseline().run(&pipelines)?;
    assert!(reaches(&format!("{learner} on {features}"), scoreboard.first(), floors));
    Ok(())
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn prdc_reaches_its_floor_on_raw_histograms_in_three_trials() -> Result<()> {
    check_without_pca("zheng", "prdc", 3, [8.0, 43.0, 61.0])
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn cml_reaches_its_floor_on_its_own_descriptor_in_three_trials() -> Result<()> {
    check_without_pca("dch+whsv", "cml", 3, [20.0, 63.0, 78.0])
}
