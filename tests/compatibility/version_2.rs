//! What release 0.2 added: camera means, travel times, joins, the relative calibration, a network beside
//! a descriptor, and galleries with tracks and visits.

use std::fs;
use std::path::PathBuf;

use reid::data::Site;
use reid::features::Fusion;
use reid::metric::Xqda;
use reid::{
    Batch, Context, Filter, Gallery, Item, Label, Linker, Model, Pipeline, Query, Result, Time,
    Visit, time_at,
};
use serde_json::{Value, json};

use crate::{assert_same, crops, fixture, models, stored_answer};

const DUMPED_GALLERY: &str = "release_2";

fn file(name: &str) -> PathBuf {
    fixture("../v2").join(name)
}

fn model_answer(model: &Model) -> Value {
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

fn gallery_answer(gallery: &Gallery) -> Value {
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

#[test]
fn the_stored_sqlite_gallery_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(file("gallery.reid"), folder.path().join("copy")).unwrap();
    assert_whole(Gallery::open(folder.path().join("copy")).unwrap());
}

fn dumped_url() -> String {
    let server = std::env::var("REID_POSTGRES_URL").unwrap();
    format!("{server}{}gallery={DUMPED_GALLERY}", if server.contains('?') { '&' } else { '?' })
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server with pgvector")]
fn the_stored_postgres_dump_is_whole() {
    crate::galleries::restore(DUMPED_GALLERY, &file("gallery.sql"));
    assert_whole(Gallery::open(dumped_url()).unwrap());
}

fn record(name: &str, make: impl FnOnce() -> Result<Model>) -> Result<()> {
    let path = file(&format!("{name}.model"));
    if !path.exists() {
        let model = make()?;
        model.save(&path)?;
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
    let tracks = Site::new().with_people(300).with_frames(2).unlabeled()?;
    let renamed = |label: &Label| {
        let camera = ["a", "b", "c"][label.camera().unwrap()[3..].parse::<usize>().unwrap()];
        label.clone().with_camera(camera)
    };
    let tracks =
        tracks.clone().with_labels(tracks.labels().as_slice().iter().map(renamed).collect())?;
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
        record_gallery(&dumped_url(), model)?;
    }
    Ok(())
}
