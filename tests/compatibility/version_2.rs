//! What release 0.2 added: camera means, travel times, joins, the relative calibration, a network beside
//! a descriptor, and galleries with tracks and visits.

use std::fs;
use std::path::{Path, PathBuf};

use reid::data::Site;
use reid::features::Fusion;
use reid::metric::Xqda;
use reid::{
    Batch, Context, Dataset, Filter, Gallery, Item, Label, Linker, Linking, Model, Pipeline, Query,
    Result, Time, Visit, time_at,
};
use serde_json::{Value, json};

use crate::galleries::url_of;
use crate::record::people;
use crate::{assert_same, crops, fixture, models, stored_answer};

const DUMPED_GALLERY: &str = "release_2";

fn file(name: &str) -> PathBuf {
    fixture("../v2").join(name)
}

pub(crate) fn model_answer(model: &Model) -> Value {
    let routes = model.travel_times().into_iter().flat_map(|times| times.routes());
    let routes =
        routes.map(|route| json!([route.cameras(), route.likeliest_gap(), route.evidence(60.0)]));
    let joins = model
        .joins()
        .into_iter()
        .flatten()
        .map(|own| json!([own.cameras(), own.count(), own.sureness()]));
    let unseen = ["a", "b", "c", "d"].map(|camera| model.lacks_camera(camera));
    json!([models::answer(model), Vec::from_iter(routes), Vec::from_iter(joins), unseen])
}

pub(crate) fn gallery_answer(gallery: &Gallery) -> Value {
    let (all, crops) = (Filter::new(), crops());
    let items = gallery.items(&all).unwrap();
    let items = items.iter().map(|own| {
        json!([own.key(), own.person(), own.camera(), own.track(), own.time().map(Time::seconds)])
    });
    let visits = gallery.visits(&all).unwrap();
    let visits = visits.iter().map(|own| {
        json!([own.person(), own.camera(), own.track(), own.start().seconds(), own.end().seconds()])
    });
    let query = Query::new(&crops[0]).with_camera("a");
    let hits = gallery.search(query.clone().with_time(time_at(0.0).unwrap()), 10).unwrap();
    json!([
        Vec::from_iter(items),
        Vec::from_iter(visits),
        Vec::from_iter(hits.iter().map(|hit| json!([hit.key(), hit.distance()]))),
        gallery.identify(query, 0.1).unwrap().threshold(),
        gallery.former_names().unwrap(),
    ])
}

fn assert_whole(gallery: Gallery) {
    assert_same(&gallery_answer(&gallery), &stored_answer("../v2/gallery"), "gallery");
    let crops = crops();
    assert_eq!(gallery.get("1.png").unwrap().unwrap().crop().unwrap().rgb(), crops[1].rgb());
    assert!(gallery.check(&Context::new()).unwrap().is_empty());

    let mut linker = Linker::with_gallery(gallery).unwrap().with_caution(10.0);
    assert_eq!(linker.person_count(), 3);
    assert_eq!(linker.update_with("a", 1e3, [(1, &crops[0])]).unwrap(), [42]);
}

fn assert_model(name: &str) {
    let model = Model::load(file(&format!("{name}.model"))).unwrap();
    assert_same(&model_answer(&model), &stored_answer(&format!("../v2/{name}")), name);
}

#[test]
fn a_model_of_a_site_gives_its_stored_answers() {
    assert_model("site");
    assert!(Model::load(file("source.model")).unwrap().for_source("other").is_err());
    assert_model("source");
}

#[test]
#[cfg_attr(not(feature = "networks"), ignore = "turn on the feature `networks`")]
fn a_model_with_a_joined_network_gives_its_stored_answers() {
    assert_model("joined");
}

/// The tracks of `site`, under the names that the stored models have for its cameras.
fn tracks_of(site: &Site) -> Result<Dataset> {
    let tracks = site.unlabeled()?;
    let renamed = |label: &Label| {
        let camera = ["a", "b", "c"][label.camera().unwrap()[3..].parse::<usize>().unwrap()];
        label.clone().with_camera(camera)
    };
    tracks.clone().with_labels(tracks.labels().as_slice().iter().map(renamed).collect())
}

/// Release 0.2's command trained it on the 150 people of seed 1, with `--features dense-color --learner
/// banded-xqda --set max-dim=80 --camera-means`.
#[test]
fn its_model_still_links() {
    let site = Site::new().with_people(30);
    let (truth, tracks) = (site.dataset().unwrap(), tracks_of(&site).unwrap());
    let links = Linking::new(Model::load(file("linking.model")).unwrap()).link(&tracks).unwrap();
    let (truth, people) = (truth.labels().as_slice(), links.people());
    let pairs = (0..truth.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let joined = pairs.filter(|&(a, b)| {
        truth[a].camera() != truth[b].camera() && people[a].is_some() && people[a] == people[b]
    });
    let (right, wrong): (Vec<_>, Vec<_>) =
        joined.partition(|&(a, b)| truth[a].person() == truth[b].person());
    let [right, wrong] = [right.len(), wrong.len()];
    assert!(right >= 400 && right > 4 * wrong, "{right} pairs are right, and {wrong} wrong");
}

#[test]
fn its_calibration_judges_each_query_alone() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(file("gallery.reid"), folder.path().join("copy")).unwrap();
    let stored = Gallery::open(folder.path().join("copy")).unwrap();
    let gallery = Gallery::in_memory(stored.model().clone()).unwrap();
    let crops = people(20).unwrap().load(&Vec::from_iter(0..40), &Context::new()).unwrap();
    let item = |person: usize| Item::new(person.to_string()).with_person(person.to_string());
    gallery.add_all((0..).map(item).zip(crops.iter().step_by(2))).unwrap();
    let queries = || crops.iter().skip(1).step_by(2);
    let together = gallery.identify_all(queries(), 0.1, &Filter::new()).unwrap();
    let alone = queries().map(|query| gallery.identify(query, 0.1).unwrap().threshold());
    let together = together.iter().map(|own| own.threshold());
    assert_same(&Value::from_iter(together), &Value::from_iter(alone), "thresholds");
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
    crate::galleries::restore(DUMPED_GALLERY, &file("gallery.sql"));
    assert_whole(Gallery::open(url_of(DUMPED_GALLERY)).unwrap());
}

fn record(name: &str, make: impl FnOnce() -> Result<Model>) -> Result<()> {
    record_at(&file(&format!("{name}.model")), make)
}

pub(crate) fn record_at(path: &Path, make: impl FnOnce() -> Result<Model>) -> Result<()> {
    if !path.exists() {
        let model = make()?;
        model.save(path)?;
        fs::write(path.with_extension("json"), format!("{}\n", model_answer(&model))).unwrap();
    }
    Ok(())
}

fn record_gallery(location: &str, model: Model) -> Result<Gallery> {
    let gallery = Gallery::create(location, model)?;
    for (index, crop) in crops().iter().enumerate().skip(1) {
        let (person, camera) = (["1", "Zoë", "3"][index / 2], ["a", "b"][index % 2]);
        let [start, end] = [0.0, 9.5].map(|after| time_at(40.0 * index as f64 + after).unwrap());
        let item = Item::new(format!("{index}.png"))
            .with_person(person)
            .with_camera(camera)
            .with_track("7")
            .with_time(start);
        let batch =
            Batch::new().add(item, crop).add_visit(Visit::new(person, camera, "7", start, end));
        gallery.clone().with_crops(index == 1).write(batch)?;
    }
    gallery.write(Batch::new().merge("Zoë", "2").raise_counter("people", 41))?;
    Ok(gallery)
}

#[test]
#[ignore = "writes the stored files that are missing"]
fn missing_files() -> Result<()> {
    let tracks = tracks_of(&Site::new().with_people(300).with_frames(2))?;
    let early =
        (0..tracks.len()).filter(|&at| tracks.labels().as_slice()[at].camera() != Some("b"));
    let early = tracks.select(&Vec::from_iter(early));
    let pipeline = Pipeline::new(Fusion::light(), Xqda::new().with_max_dim(6));

    record("site", || pipeline.train(&early)?.adapted(&tracks, &Context::new()))?;
    record("source", || Model::load(fixture("models/learner-xqda.model"))?.for_source("osnet"))?;
    #[cfg(feature = "networks")]
    record("joined", || {
        pipeline.clone().with_network(reid::Network::open(file("tiny.onnx"))?).train(&tracks)
    })?;

    if !file("gallery.reid").exists() {
        let model = pipeline.train(&tracks)?;
        let gallery = record_gallery(file("gallery.reid").to_str().unwrap(), model.clone())?;
        fs::write(file("gallery.json"), format!("{}\n", gallery_answer(&gallery))).unwrap();
        // `pg_dump --inserts --no-owner --schema` of this gallery gives `gallery.sql`.
        record_gallery(&url_of(DUMPED_GALLERY), model)?;
    }
    Ok(())
}
