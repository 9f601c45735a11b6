//! Every experiment of the `reproduce` example runs, on drawn people in the benchmarks' layouts.

#[allow(unreachable_pub)]
#[path = "../../examples/reproduce/experiments/mod.rs"]
mod experiments;
mod folders;

use experiments::{Data, EXPERIMENTS, Experiment};

/// The matching rates of each row of `report` that gives some.
fn curves(report: &str) -> Vec<Vec<f64>> {
    let cells = report.lines().filter_map(|line| line.split(" | ").nth(1));
    let rates = cells.filter(|cell| !cell.starts_with(['+', '-']));
    rates.filter_map(|cell| cell.split(" / ").map(|rate| rate.parse().ok()).collect()).collect()
}

#[test]
fn every_experiment_fills_its_tables() {
    let root = tempfile::tempdir().unwrap();
    folders::write_all(root.path());
    let data = Data::find(root.path(), Some(1)).unwrap();
    let expected_rows = [3, 3, 11, 10, 10, 1, 10, 2 * 10, 3 * 10, 8, 8 * 6, 6];
    assert_eq!(EXPERIMENTS.len(), expected_rows.len());
    for (experiment, rows) in EXPERIMENTS.iter().zip(expected_rows) {
        let report = (experiment.run)(&data).unwrap();
        let curves = curves(&report);
        assert_eq!(curves.len(), rows, "{}\n{report}", experiment.title);
        assert!(curves.iter().all(|curve| curve.is_sorted() && curve[curve.len() - 1] <= 100.0));
        assert_eq!(report.contains("same people"), experiment.name == "table-5.7");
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
