//! The time that each registered learner takes to fit 632 rows of 80 numbers, on one thread.
//!
//! With `REID_DATA` set, the rows are half of VIPeR's people, as dense descriptors after PCA.
//! Otherwise they come from generated people, on whom iterative learners may stop sooner.

use std::path::Path;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use reid::data::Scene;
use reid::eval::{Plan, Protocol, Subset};
use reid::features::Dense;
use reid::metric::Pca;
use reid::{
    Context, Dataset, Extractor, Matrix, MetricLearner, Options, Result, Samples, Side, TrainingSet,
};

fn training_rows(cx: &Context) -> Result<(Subset, Matrix)> {
    let dataset = match std::env::var_os("REID_DATA") {
        Some(root) => Dataset::open(Path::new(&root).join("VIPeR"))?,
        None => Scene::new().with_people(632).dataset()?,
    };
    let trials = Plan::new(Protocol::Shuffled).with_trials(1).trials(dataset.labels(), cx)?;
    let images = dataset.load(trials[0].train().indices(), cx)?;
    let views: Vec<_> = images.iter().map(|image| image.view()).collect();
    let descriptors = Dense::new().extract(&views, cx)?;
    let samples = Samples::new(&descriptors);
    let pca = Pca::new(80).fit(&TrainingSet::unlabeled(samples.clone())?, cx)?;
    Ok((trials[0].train().clone(), pca.encode(&samples, Side::Gallery, cx)?))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (registry, cx) = (reid::registry(), Context::new());
    let (subset, rows) = training_rows(&cx)?;
    let data =
        TrainingSet::new(Samples::new(&rows).with_cameras(subset.cameras())?, subset.people())?;

    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    let mut group = criterion.benchmark_group(format!("fit {}x{}", rows.nrows(), rows.ncols()));
    group.sampling_mode(SamplingMode::Flat);
    for name in registry.learner_names() {
        let learner = registry.learner(name, &Options::new())?;
        // Some distances are only for histograms or covariance matrices.
        if let Err(refusal) = learner.fit(&data, &cx) {
            eprintln!("skipping {name}: {refusal}");
            continue;
        }
        group.bench_function(name, |bencher| bencher.iter(|| learner.fit(&data, &cx)));
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
