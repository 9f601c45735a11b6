//! Every experiment of the `reproduce` example runs, on drawn people in the benchmarks' layouts.
//! `real` holds floors on real images.

#[allow(unreachable_pub)]
#[path = "../../examples/reproduce/experiments/mod.rs"]
mod experiments;
mod folders;
mod real;

use experiments::{Data, EXPERIMENTS, Experiment};
use reid::eval::{Plan, Protocol};
use reid::{Context, Dataset, Image, Pipeline, Preset};

/// The matching rates of each row of `report` that gives some.
fn curves(report: &str) -> Vec<Vec<f64>> {
    let cells = report.lines().filter_map(|line| line.split(" | ").nth(1));
    let rates = cells.filter(|cell| !cell.starts_with(['+', '-']));
    rates.filter_map(|cell| cell.split(" / ").map(|rate| rate.parse().ok()).collect()).collect()
}

#[test]
fn every_method_of_every_table_finds_the_plainest_matches() {
    let root = tempfile::tempdir().unwrap();
    folders::write_all(root.path());
    let data = Data::find(root.path(), Some(1)).unwrap();
    let expected_rows = [3, 3, 11, 10, 10, 1, 10, 2 * 10, 3 * 10, 8, 8 * 6, 2 * 3, 6];
    assert_eq!(EXPERIMENTS.len(), expected_rows.len());
    for (experiment, rows) in EXPERIMENTS.iter().zip(expected_rows) {
        let report = (experiment.run)(&data).unwrap();
        let curves = curves(&report);
        assert_eq!(curves.len(), rows, "{}\n{report}", experiment.title);
        assert!(curves.iter().all(|curve| curve[0] == 100.0), "{}\n{report}", experiment.title);
        assert_eq!(report.contains("same people"), experiment.name == "table-5.7");
    }
}

#[test]
fn a_printed_curve_is_the_count_of_matches_within_each_rank() {
    let (root, cx) = (tempfile::tempdir().unwrap(), Context::new());
    folders::write_viper(root.path(), 160);
    let data = Data::find(root.path(), Some(1)).unwrap();
    let report = (EXPERIMENTS[0].run)(&data).unwrap();
    let row = report.lines().find(|line| line.contains("`descriptive`")).unwrap();

    let people = Dataset::open(root.path().join("viper")).unwrap();
    let plan = Plan::new(Protocol::Shuffled).with_trials(1);
    let trial = &plan.trials(people.labels(), &cx).unwrap()[0];
    let crops = people.load(trial.gallery().indices(), &cx).unwrap();
    let crops: Vec<_> = crops.iter().map(Image::view).collect();
    let model = Pipeline::preset(Preset::Descriptive).untrained().unwrap();
    let place = |(&query, person): (&usize, &usize)| {
        let ranking = model.rank(people.image(query).unwrap().view(), &crops).unwrap();
        ranking.iter().position(|&(item, _)| trial.gallery().people()[item] == *person).unwrap()
    };
    let queries = trial.queries().indices().iter().zip(trial.queries().people());
    let places: Vec<usize> = queries.map(place).collect();
    let rate = |rank| 100.0 * places.iter().filter(|&&at| at < rank).count() as f64 / 80.0;
    assert!(rate(1) < rate(10) && rate(10) < rate(20), "the people are too easy to tell apart");

    let printed = &curves(row)[0];
    assert_eq!(printed.len(), 5);
    for (printed, rank) in printed.iter().zip([1, 10, 20, 50, 100]) {
        assert!((printed - rate(rank)).abs() < 0.06, "rank {rank} is {}\n{report}", rate(rank));
    }
}

#[test]
fn experiments_without_data_say_so() {
    let root = tempfile::tempdir().unwrap();
    let data = Data::find(root.path(), None).unwrap();
    for experiment in EXPERIMENTS {
        let report = (experiment.run)(&data).unwrap();
        assert!(report.starts_with("Not run: the data folder has no "), "{report}");
    }
    assert!(Data::find(&root.path().join("missing"), None).is_err());
    assert!(Experiment::named("table-5.3").is_ok() && Experiment::named("table-9").is_err());
}
