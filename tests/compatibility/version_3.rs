//! What release 0.3 added: stated travel times, models that have forgotten people, the calibration against
//! the nearest rivals, and galleries with groups, videos, corrections and a retention.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reid::data::{Film, SiteFile};
use reid::features::Dense;
use reid::link::Footage;
use reid::metric::{BandedXqda, NullSpace, QuerySpecificEiml, Xqda};
use reid::{
    Batch, Context, Correction, Filter, Gallery, Item, Linking, MetricLearner, Model, Pipeline,
    Result, Stretch, time_at,
};
use serde_json::{Value, json};

use crate::record::people;
use crate::version_2::{self, model_answer};
use crate::{assert_same, crops, fixture, galleries, stored_answer};

const DUMPED_GALLERY: &str = "release_3";
const MODELS: [&str; 4] = ["stated-route", "empty-cohort", "global-eiml", "pruned-null-space"];
const RETENTION: Duration = Duration::from_secs(30 * 86_400);

fn file(name: &str) -> PathBuf {
    fixture("../v3").join(name)
}

fn correction() -> Correction {
    let stretch = |camera, track| Stretch::new(camera, track).until(time_at(20.0).unwrap());
    Correction::different(stretch("cam00", "1"), stretch("cam01", "2"))
}

fn gallery_answer(gallery: &Gallery) -> Value {
    let videos = gallery.videos().unwrap();
    let videos = videos.iter().map(|own| {
        let span = [own.span().start().seconds(), own.span().end().seconds()];
        json!([own.camera(), span, own.path(), own.fps(), own.digest()])
    });
    json!([
        version_2::gallery_answer(gallery),
        Vec::from_iter(videos),
        gallery.groups().unwrap(),
        gallery.counter("people").unwrap(),
    ])
}

fn assert_whole(gallery: Gallery) {
    assert_same(&gallery_answer(&gallery), &stored_answer("../v3/gallery"), "gallery");
    let crops = crops();
    assert_eq!(gallery.get("1.png").unwrap().unwrap().crop().unwrap().rgb(), crops[1].rgb());
    assert!(gallery.check(&Context::new()).unwrap().is_empty());
    let corrections = gallery.corrections().unwrap();
    assert_eq!(
        Vec::from_iter(corrections.iter().map(Correction::statement)),
        [correction().statement()]
    );
    assert_eq!(gallery.retention().unwrap(), Some(RETENTION));

    let later = time_at(2.0 * RETENTION.as_secs_f64()).unwrap();
    gallery.add(Item::new("new").with_time(later), &crops[0]).unwrap();
    assert_eq!(gallery.search(&crops[0], 1).unwrap()[0].key(), "new");
    assert_eq!((gallery.len().unwrap(), gallery.visits(&Filter::new()).unwrap()), (2, vec![]));
}

#[test]
fn every_stored_model_gives_its_stored_answers() {
    for name in MODELS {
        let model = Model::load(file(&format!("{name}.model"))).unwrap();
        assert_same(&model_answer(&model), &stored_answer(&format!("../v3/{name}")), name);
    }
}

#[test]
fn the_stored_sqlite_gallery_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(file("gallery.reid"), folder.path().join("copy")).unwrap();
    assert_whole(Gallery::open(folder.path().join("copy")).unwrap());
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server with pgvector")]
fn the_stored_postgres_dump_is_whole() {
    galleries::restore(DUMPED_GALLERY, &file("gallery.sql"));
    assert_whole(Gallery::open(galleries::url_of(DUMPED_GALLERY)).unwrap());
}

fn record(name: &str, make: impl FnOnce() -> Result<Model>) -> Result<()> {
    version_2::record_at(&file(&format!("{name}.model")), make)
}

fn pipeline(learner: impl MetricLearner) -> Pipeline {
    Pipeline::new(Dense::color(), learner).with_pca(6)
}

/// The model that a gallery keeps after its first training person has expired, or was erased.
fn forgetful(learner: impl MetricLearner, expires: bool) -> Result<Model> {
    let (folder, people) = (tempfile::tempdir().unwrap(), people(20)?);
    let (path, model) = (folder.path().join("gallery"), pipeline(learner).train(&people)?);
    let gallery = Gallery::create(&path, model.clone())?;
    gallery.add(Item::new("0").with_person("0").with_time(time_at(0.0)?), &people.image(0)?)?;
    if expires { gallery.expire(time_at(1.0)?) } else { gallery.remove_person("0") }?;
    let rest = Gallery::open(&path)?.model().clone();
    assert!(rest.to_bytes()?.len() < model.to_bytes()?.len());
    Ok(rest)
}

fn record_gallery(footage: &Footage) -> Result<Gallery> {
    let model = pipeline(BandedXqda::new().with_cohort(true)).train(&people(150)?)?;
    let gallery = Gallery::create(file("gallery.reid"), model.clone())?;
    Linking::new(model).link_footage(footage)?.index(&gallery, &Context::new())?;
    gallery.clone().with_crops(true).add(Item::new("1.png").with_person("Zoë"), &crops()[1])?;
    let batch = Batch::new().set_group("Zoë", Some("staff")).set_group("1", Some("'; --"));
    gallery.write(batch.merge("2", "=1+1").add_correction(&correction()))?;
    gallery.set_retention(Some(RETENTION))?;
    Ok(gallery)
}

#[test]
#[ignore = "writes the stored files that are missing"]
fn missing_files() -> Result<()> {
    record("empty-cohort", || forgetful(BandedXqda::new().with_cohort(true), true))?;
    record("global-eiml", || forgetful(QuerySpecificEiml::new(), false))?;
    record("pruned-null-space", || forgetful(NullSpace::new(), false))?;
    if file("gallery.reid").exists() {
        return Ok(());
    }

    // The gallery keeps the paths of the videos.
    let (folder, cx) = (Path::new("/tmp/reid-film"), Context::new());
    Film::new().with_people(4).with_seconds(20.0).write_videos(folder, &cx)?;
    let site =
        "camera,tracks,frames,fps\ncam00,cam00.txt,cam00.mp4,5\ncam01,cam01.txt,cam01.mp4,\n";
    fs::write(folder.join("site.csv"), site).unwrap();
    let footage = Footage::read(&SiteFile::open(folder.join("site.csv"))?, &cx)?;
    fs::write(file("gallery.json"), format!("{}\n", gallery_answer(&record_gallery(&footage)?)))
        .unwrap();
    record("stated-route", || {
        let linking = Linking::learning(pipeline(Xqda::new()));
        Ok(linking
            .with_travel("cam00", "cam01", 40.0..=80.0)
            .link_footage(&footage)?
            .model()
            .clone())
    })?;
    fs::remove_dir_all(folder).unwrap();

    // `pg_dump --inserts --no-owner --schema` of this gallery gives `gallery.sql`.
    let gallery = Gallery::open(file("gallery.reid"))?;
    let copy = Gallery::create(galleries::url_of(DUMPED_GALLERY), gallery.model().clone())?;
    gallery.migrate(&copy, &cx).map(drop)
}
