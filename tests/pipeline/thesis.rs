//! The thesis's tables for the closed-form learners, on real images.

use std::path::PathBuf;

use reid::data::read_splits;
use reid::eval::{Evaluation, Outcome, Plan, Protocol, Trial};
use reid::features::Dense;
use reid::metric::Pca;
use reid::{
    Context, Dataset, Extractor, Matrix, MetricLearner, Options, Result, Samples, Side, TrainingSet,
};

use crate::{images, views};

/// A benchmark's trials, each with the principal components fitted on its training people.
struct Reduced {
    protocol: Protocol,
    trials: Vec<(Trial, Matrix)>,
}

impl Reduced {
    fn new(folder: &str, plan: &Plan, dense: &Dense, dim: usize) -> Result<Self> {
        let (dataset, cx) = (Dataset::open(data().join(folder))?, Context::new());
        let descriptors = dense.extract(&views(&images(&dataset)), &cx)?;
        let trials = plan.trials(dataset.labels(), &cx)?.into_iter().map(|trial| {
            let train = descriptors.view().select(trial.train().indices());
            let pca = Pca::new(dim).fit(&TrainingSet::unlabeled(Samples::new(&train))?, &cx)?;
            Ok((trial, pca.encode(&Samples::new(&descriptors), Side::Gallery, &cx)?))
        });
        Ok(Self { protocol: plan.protocol(), trials: trials.collect::<Result<_>>()? })
    }

    /// Evaluates `learner`, with the training labels changed by `relabel`.
    fn evaluate(&self, learner: &str, relabel: fn(&Trial) -> Vec<usize>) -> Result<Evaluation> {
        let (learner, cx) = (reid::registry().learner(learner, &Options::new())?, Context::new());
        let scores = self.trials.iter().map(|(trial, rows)| {
            let [train, queries, gallery] = [trial.train(), trial.queries(), trial.gallery()]
                .map(|part| rows.view().select(part.indices()));
            let samples = Samples::new(&train).with_cameras(trial.train().cameras())?;
            let metric = learner.fit(&TrainingSet::new(samples, &relabel(trial))?, &cx)?;
            let queries = metric.encode(&Samples::new(&queries), Side::Query, &cx)?;
            let gallery = metric.encode(&Samples::new(&gallery), Side::Gallery, &cx)?;
            trial.score(&Outcome::from_codes(metric, queries, gallery), &cx)
        });
        Evaluation::new(self.protocol, scores.collect::<Result<_>>()?)
    }

    /// In %, at ranks 1, 10 and 20.
    fn rates(&self, learner: &str, relabel: fn(&Trial) -> Vec<usize>) -> [f64; 3] {
        let evaluation = self.evaluate(learner, relabel).unwrap();
        let rates = [1, 10, 20].map(|rank| evaluation.matching_rate(rank).percent().mean());
        println!("{learner}: {rates:.1?}");
        rates
    }

    #[track_caller]
    fn assert_reaches(&self, learner: &str, floors: [f64; 3]) -> [f64; 3] {
        let rates = self.rates(learner, true_labels);
        assert!(
            (0..3).all(|rank| rates[rank] >= floors[rank]),
            "{learner}: {rates:?} < {floors:?}"
        );
        rates
    }
}

fn data() -> PathBuf {
    std::env::var_os("REID_DATA").expect("REID_DATA is set").into()
}

fn true_labels(trial: &Trial) -> Vec<usize> {
    trial.train().people().to_vec()
}

/// Each image of one camera gets the label of another person.
fn wrong_labels(trial: &Trial) -> Vec<usize> {
    let (mut people, cameras) = (true_labels(trial), trial.train().cameras());
    let rows: Vec<usize> = (0..people.len()).filter(|&row| cameras[row] == cameras[0]).collect();
    rows.windows(2).for_each(|rows| people.swap(rows[0], rows[1]));
    people
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn viper_reaches_its_floors_and_only_with_true_labels() {
    let plan = Plan::new(Protocol::Shuffled)
        .with_splits(read_splits(data().join("viper-splits.csv")).unwrap());
    let viper = Reduced::new("VIPeR", &plan, &Dense::new(), 80).unwrap();
    viper.assert_reaches("mahalanobis", [14.0, 51.0, 68.0]);
    viper.assert_reaches("lda", [17.0, 56.0, 72.0]);
    viper.assert_reaches("trace-difference", [19.0, 59.0, 75.0]);
    viper.assert_reaches("kissme", [17.0, 58.0, 73.0]);
    let eiml = viper.assert_reaches("eiml", [18.0, 56.0, 72.0]);
    viper.assert_reaches("eiml-qs", [eiml[0], eiml[1] + 2.0, eiml[2]]);

    let euclidean = viper.rates("euclidean", true_labels);
    for learner in ["eiml", "trace-difference"] {
        assert!(viper.rates(learner, wrong_labels)[1] < euclidean[1], "{learner}");
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn prid_2011_reaches_its_floor() {
    let prid =
        Reduced::new("prid_2011", &Plan::new(Protocol::Prid2011), &Dense::color(), 40).unwrap();
    prid.assert_reaches("eiml", [12.0, 33.0, 43.0]);
}
