use std::collections::BTreeSet;
use std::fs;

use reid::data::read_npy;
use reid::{CameraId, Context, Image, Model, Preset, Samples, Side};
use serde_json::{Value, json};

use crate::{CROPS, assert_same, crops, fixture, stored_answer};

/// The fingerprint, and the distances from the first crop to the others.
pub(crate) fn answer(model: &Model) -> Value {
    let (crops, cx) = (crops(), Context::new());
    let cameras: Vec<_> =
        (0..CROPS).map(|index| Some(CameraId::named(["a", "b"][index % 2]))).collect();
    let embeddings = read_npy(fixture("crops/embeddings.npy")).unwrap();
    let embeddings = Samples::new(&embeddings).with_cameras(&cameras).unwrap();
    let [queries, gallery] = [Side::Query, Side::Gallery].map(|side| match model.extractor() {
        Some(_) => model
            .embed_with(&Vec::from_iter(crops.iter().map(Image::view)), &cameras, side, &cx)
            .unwrap(),
        None => model.encode(&embeddings, side, &cx).unwrap(),
    });
    let [queries, gallery] =
        [&queries, &gallery].map(|codes| Samples::new(codes).with_cameras(&cameras).unwrap());
    let distances = model.distances(&queries.slice(0..1), &gallery.slice(1..CROPS), &cx).unwrap();
    json!([model.name(), model.fingerprint().to_string(), distances.as_slice()])
}

fn stored_models() -> BTreeSet<String> {
    let names = fs::read_dir(fixture("models")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter_map(|name| Some(name.to_str()?.strip_suffix(".model")?.to_owned())).collect()
}

#[test]
fn every_stored_model_gives_its_stored_distances() {
    for name in stored_models() {
        let model = Model::load(fixture(&format!("models/{name}.model"))).unwrap();
        assert_same(&answer(&model), &stored_answer(&format!("models/{name}")), &name);
    }
}

#[test]
fn every_descriptor_learner_and_preset_has_a_stored_model() {
    let (registry, stored) = (reid::registry(), stored_models());
    let descriptors = registry.extractor_names().map(|name| format!("features-{name}"));
    let learners = registry.learner_names().map(|name| format!("learner-{name}"));
    let presets = Preset::ALL.iter().map(|preset| format!("preset-{preset}"));
    let missing: Vec<_> =
        descriptors.chain(learners).chain(presets).filter(|name| !stored.contains(name)).collect();
    assert!(missing.is_empty(), "record these as docs/formats.md says: {missing:?}");
}
