//! CAVIAR4REID and i-LIDS on their real images. Few trials are run, so the floors are wide.

use std::path::{Path, PathBuf};

use reid::eval::{Plan, Protocol, Subset, Trial};
use reid::features::Dch;
use reid::metric::Mcml;
use reid::{Context, Dataset, Extractor, Image, MetricLearner, Result, Samples, Side, TrainingSet};

use crate::curves;
use crate::experiments::{Data, Experiment};

fn folder(benchmark: &str) -> PathBuf {
    let root = std::env::var_os("REID_DATA").expect("REID_DATA names the benchmarks' folder");
    Path::new(&root).join(benchmark)
}

/// Checks each method's mean matching rate over the printed ranks, which is steadier than rank 1.
fn check_floors(experiment: &str, benchmark: &str, trials: usize, floors: &[(&str, f64)]) {
    let data = Data::find(&folder(benchmark), Some(trials)).unwrap();
    let report = (Experiment::named(experiment).unwrap().run)(&data).unwrap();
    println!("{report}");
    assert_eq!(curves(&report).len(), floors.len());
    for (method, floor) in floors {
        let row = report.lines().find(|line| line.starts_with(&format!("| `{method}` |")));
        let rates = &curves(row.unwrap())[0];
        let mean = rates.iter().sum::<f64>() / rates.len() as f64;
        assert!(mean >= *floor, "{method} reaches {mean:.1} on {benchmark}");
    }
}

fn first_trial(dataset: &Dataset, protocol: Protocol) -> Result<Trial> {
    Ok(Plan::new(protocol).with_trials(1).trials(dataset.labels(), &Context::new())?.remove(0))
}

fn sizes(trial: &Trial) -> [usize; 3] {
    [trial.train(), trial.queries(), trial.gallery()].map(Subset::len)
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs REID_DATA")]
fn the_learners_of_table_5_8_reach_their_floors() {
    let learned = ["eiml", "trace-difference", "lmnn", "itml", "ldml", "mahalanobis", "lda"];
    let mut floors = learned.map(|name| (name, 80.0)).to_vec();
    floors.push(("euclidean", 60.0));
    check_floors("table-5.8", "CAVIAR4REID", 2, &floors);
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs REID_DATA")]
fn cml_and_its_rivals_reach_their_floors() {
    let methods = ["bhattacharyya", "prdc", "mcml", "mlr", "mlr, then mcml", "cml"];
    for (benchmark, floor) in [("CAVIAR4REID", 60.0), ("i-LIDS", 52.0)] {
        check_floors("cml", benchmark, 3, &methods.map(|name| (name, floor)));
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs REID_DATA")]
fn caviar_is_divided_as_the_papers_say() -> Result<()> {
    let caviar = Dataset::open(folder("CAVIAR4REID"))?;
    assert_eq!((caviar.len(), caviar.labels().person_count()), (1220, 72));
    assert_eq!(sizes(&first_trial(&caviar, Protocol::Caviar4Reid)?), [42 * 20, 8 * 10, 8 * 10]);
    assert_eq!(sizes(&first_trial(&caviar, Protocol::TwoImages)?), [36 * 2, 36, 36]);
    Ok(())
}

#[test]
#[cfg_attr(not(real_data), ignore = "needs REID_DATA")]
fn only_the_119_people_of_ilids_take_part() -> Result<()> {
    let ilids = Dataset::open(folder("i-LIDS"))?;
    let trial = first_trial(&ilids, Protocol::TwoImages)?;
    assert_eq!(sizes(&trial), [59 * 2, 60, 60]);
    let used = [trial.train(), trial.queries(), trial.gallery()].map(Subset::indices).concat();
    assert!(used.iter().all(|&image| ilids.labels().as_slice()[image].person() != "0120"));
    Ok(())
}

/// The reason that the manual gives for coupling's lack of gain.
#[test]
#[cfg_attr(not(real_data), ignore = "needs REID_DATA")]
fn mcml_leaves_no_training_error_for_mlr_and_no_directions_to_cut() -> Result<()> {
    let cx = Context::new();
    for benchmark in ["CAVIAR4REID", "i-LIDS"] {
        let dataset = Dataset::open(folder(benchmark))?;
        let trial = first_trial(&dataset, Protocol::TwoImages)?;
        let (train, dch) = (trial.train(), Dch::new());
        let images = dataset.load(train.indices(), &cx)?;
        let rows = dch.extract(&images.iter().map(Image::view).collect::<Vec<_>>(), &cx)?;
        let data = TrainingSet::new(train.samples(&rows, dch.layout())?, train.people())?;
        let metric = Mcml::new().with_kept_share(1.0).fit(&data, &cx)?;
        let kept_share = metric.code_layout().dim() as f64 / train.len() as f64;
        assert!(kept_share < 0.6, "{benchmark} keeps {kept_share}");

        let codes = metric.encode(data.samples(), Side::Gallery, &cx)?;
        let (codes, mut distances) = (Samples::new(&codes), vec![0.0; train.len()]);
        for query in 0..train.len() {
            metric.distances(codes.sample(query), &codes, &mut distances)?;
            let across =
                (0..train.len()).filter(|&at| train.cameras()[at] != train.cameras()[query]);
            let nearest = across.min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap();
            assert_eq!(train.people()[nearest], train.people()[query], "{benchmark}");
        }
    }
    Ok(())
}
