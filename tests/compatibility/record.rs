//! Saves a model for each component that has none yet. It never replaces a file.

use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use reid::data::{Scene, write_npy, write_png};
use reid::features::{Dense, FeatureKind, Pool};
use reid::metric::{
    BandedXqda, CameraPairs, Chain, Ensemble, Euclidean, Kissme, Pca, PerBand, Prdc, UnitLength,
    Xqda,
};
use reid::{
    Context, Dataset, Extractor, Gallery, Image, Item, Label, Labels, Matrix, Model, Options,
    Pipeline, Preset, Result,
};

use crate::{CROPS, crops, fixture, galleries, models};

const FOR_COVARIANCES: [&str; 2] = ["forstner", "log-euclidean"];

pub(crate) fn people(count: usize) -> Result<Dataset> {
    let dataset = Scene::new().with_people(count).with_cameras(2).with_shots(1).dataset()?;
    let label =
        |index: usize| Label::new((index / 2).to_string()).with_camera(["a", "b"][index % 2]);
    dataset.with_labels((0..2 * count).map(label).collect())
}

/// Twelve numbers for each image, from the middle of the body.
fn embeddings(images: &[Image]) -> Result<Matrix> {
    let views: Vec<_> = images.iter().map(Image::view).collect();
    let dense = Dense::color().extract(&views, &Context::new())?;
    Ok(Matrix::from_fn(images.len(), 12, |row, column| {
        dense.row(row)[30 * (10 + 10 * (column / 6)) + 12 + column % 6].abs()
    }))
}

fn record(name: &str, make: impl FnOnce() -> Result<Model>) -> Result<()> {
    let path = fixture(&format!("models/{name}.model"));
    if !path.exists() {
        let model = make()?;
        model.save(&path)?;
        fs::write(path.with_extension("json"), format!("{}\n", models::answer(&model))).unwrap();
    }
    Ok(())
}

fn record_crops() -> Result<()> {
    if !fixture("crops").exists() {
        fs::create_dir_all(fixture("crops")).unwrap();
        for index in 0..CROPS {
            let crop = Scene::new().draw(1000 + index / 2, index % 2, 0)?;
            write_png(fixture(&format!("crops/{index}.png")), &crop)?;
        }
        write_npy(fixture("crops/embeddings.npy"), embeddings(&crops())?.view())?;
    }
    Ok(())
}

fn record_learners(rows: &Matrix, labels: &Labels) -> Result<()> {
    let (registry, train) =
        (reid::registry(), |pipeline: &Pipeline| pipeline.train_embeddings(rows, labels));
    for name in registry.learner_names().filter(|name| !FOR_COVARIANCES.contains(name)) {
        record(&format!("learner-{name}"), || {
            train(&Pipeline::named(&registry, None, &[(name, Options::new())])?[0])
        })?;
    }
    let mixed = Ensemble::new().with_member(Kissme::new(), 1.0).with_member(Prdc::new(), 0.5);
    record("ensemble", || train(&Pipeline::for_embeddings(mixed)))?;
    record("unit-length", || {
        train(&Pipeline::for_embeddings(Chain::new(Xqda::new(), UnitLength::new())))
    })?;
    record("cohort", || train(&Pipeline::for_embeddings(BandedXqda::new().with_cohort(true))))?;
    record("camera-pairs", || train(&Pipeline::for_embeddings(CameraPairs::new(Xqda::new()))))?;
    record("untrained-embeddings", || Model::for_embeddings("network", 12))
}

fn record_descriptors(few: &Dataset) -> Result<()> {
    let registry = reid::registry();
    let train = |features, learner| {
        Pipeline::named(&registry, Some(features), &[(learner, Options::new())])?[0].train(few)
    };
    for name in registry.extractor_names().chain(["dch+whsv"]) {
        record(&format!("features-{name}"), || train(name, "euclidean"))?;
    }
    for name in FOR_COVARIANCES {
        record(&format!("learner-{name}"), || train("covariance", name))?;
    }
    record("per-band", || Pipeline::new(Dense::color(), PerBand::new(Pca::new(2))).train(few))?;
    record("pool", || {
        let kinds =
            [FeatureKind::Haar, FeatureKind::SigmaPoints, FeatureKind::Lbp, FeatureKind::Hog];
        let pool =
            kinds.into_iter().try_fold(Pool::random(FeatureKind::Haar, 1, 1)?, |pool, kind| {
                pool.join(Pool::random(kind, 3, 0)?)
            })?;
        Pipeline::new(pool, Euclidean::new()).untrained()
    })?;
    Preset::ALL.iter().try_for_each(|&preset| {
        record(&format!("preset-{preset}"), || Pipeline::preset(preset).train(few))
    })
}

fn record_gallery(location: &str, model: Model) -> Result<Gallery> {
    let gallery = Gallery::create(location, model)?;
    for (index, crop) in crops().iter().enumerate().skip(1) {
        let item = Item::new(format!("{index}.png"));
        let time = UNIX_EPOCH + Duration::from_secs(1_700_000_000 + index as u64);
        let item = match index {
            5 => item,
            _ => item
                .with_person(["Zoë", "007", "'; --"][index / 2])
                .with_camera(["a", "b"][index % 2])
                .with_time(time),
        };
        gallery.clone().with_crops(index == 1).add(item, crop.view())?;
    }
    Ok(gallery)
}

#[test]
#[ignore = "writes the stored files that are missing"]
fn missing_files() -> Result<()> {
    fs::create_dir_all(fixture("models")).unwrap();
    record_crops()?;
    let many = people(150)?;
    let images = many.load(&Vec::from_iter(0..many.len()), &Context::new())?;
    record_learners(&embeddings(&images)?, many.labels())?;
    record_descriptors(&people(3)?)?;

    if !fixture("gallery.reid").exists() {
        let model = Pipeline::new(Dense::color(), Kissme::new()).with_pca(4).train(&many)?;
        let gallery = record_gallery(fixture("gallery.reid").to_str().unwrap(), model.clone())?;
        fs::write(fixture("gallery.json"), format!("{}\n", galleries::answer(&gallery))).unwrap();
        // `pg_dump --inserts --no-owner --schema` of this gallery gives `gallery.sql`.
        record_gallery(&galleries::url_of(galleries::DUMPED_GALLERY), model)?;
    }
    Ok(())
}
