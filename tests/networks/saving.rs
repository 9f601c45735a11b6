//! A network inside a model's file.

use std::path::Path;

use reid::features::{Concat, Dch};
use reid::metric::Euclidean;
use reid::{
    Component, ErrorKind, Extractor, Gallery, Image, Model, Network, NetworkOptions, Pipeline,
    Preprocessing,
};

use crate::tiny::{ANY, DIM, Tiny, naive_embedding};
use crate::{assert_close, embed, people};

fn network() -> Network {
    Tiny::embedder(ANY).open(&NetworkOptions::new()).unwrap()
}

fn model_of(extractor: impl Extractor) -> Model {
    Pipeline::new(extractor, Euclidean::new()).untrained().unwrap()
}

fn codes(model: &Model, crops: &[Image]) -> Vec<f32> {
    model.embed(&Vec::from_iter(crops.iter().map(Image::view))).unwrap().into_vec()
}

#[test]
fn a_gallery_holds_its_network_and_its_preprocessing() {
    let (folder, crops) = (tempfile::tempdir().unwrap(), people(5));
    let network = network().with_preprocessing(Preprocessing::clip().with_bgr(true));
    let created =
        Gallery::create(folder.path().join("gallery"), model_of(network.clone())).unwrap();
    (0..5).for_each(|at| _ = created.add(at.to_string(), &crops[at]).unwrap());
    drop(created);

    let gallery = Gallery::open(folder.path().join("gallery")).unwrap();
    assert_eq!(gallery.search(&crops[3], 1).unwrap()[0].key(), "3");
    assert_eq!(codes(gallery.model(), &crops), embed(&network, &crops).into_vec());
    assert_eq!(
        gallery.model().extractor().unwrap().to_state().unwrap(),
        network.to_state().unwrap()
    );
}

#[test]
fn a_saved_network_keeps_a_preprocessing_that_its_graph_speaks_against() {
    let fast_reid = Tiny::taking(&[1, 3, 2, 2])
        .weights("mean", &[3, 1, 1], [123.675, 116.28, 103.53])
        .node("Sub", &["images", "mean"], "map", &[])
        .node("Flatten", &["map"], "flat", &[]);
    let network = fast_reid.giving(&["flat"]).open(&NetworkOptions::new()).unwrap();
    let model = model_of(network.clone().with_preprocessing(Preprocessing::torchreid()));
    let loaded = Model::from_bytes(&model.to_bytes().unwrap(), &reid::registry()).unwrap();
    assert_eq!(codes(&loaded, &people(1)), codes(&model, &people(1)));
    assert_ne!(codes(&loaded, &people(1)), codes(&model_of(network), &people(1)));
}

#[test]
fn the_fingerprint_covers_weights_and_preprocessing() {
    let mut retrained = Tiny::embedder(ANY);
    retrained.0.initializer[0].raw_data.as_mut().unwrap().get_mut()[0] ^= 1;
    let fingerprint = model_of(network()).fingerprint();
    assert_eq!(model_of(network()).fingerprint(), fingerprint);

    let others =
        ["torchreid/bgr", "torchreid/bicubic", "0.485,0.456,0.406/1", "0/0.229,0.224,0.225"];
    let others = others.map(|text| network().with_preprocessing(text.parse().unwrap()));
    for other in others.into_iter().chain([retrained.open(&NetworkOptions::new()).unwrap()]) {
        assert_ne!(model_of(other).fingerprint(), fingerprint);
    }
}

#[test]
fn only_a_model_with_a_network_has_format_2_and_its_checksum_covers_it() {
    let joined = model_of(Concat::new().with(Dch::new(), 1.0).with(network(), 0.5));
    let [plain, mut bytes] =
        [&model_of(Dch::new()), &joined].map(|model| model.to_bytes().unwrap());
    assert!(String::from_utf8_lossy(&plain).contains(r#"\"format\":1"#));
    assert!(String::from_utf8_lossy(&bytes).contains(r#"\"format\":2"#));

    let loaded = Model::from_bytes(&bytes, &reid::registry()).unwrap();
    assert_eq!(codes(&loaded, &people(2)), codes(&joined, &people(2)));
    let within_network = bytes.len() - 100;
    bytes[within_network] ^= 1;
    let error = Model::from_bytes(&bytes, &reid::registry()).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Damaged && error.to_string().contains("checksum"),
        "{error}"
    );
}

/// The file is never made again: see `docs/formats.md`.
#[test]
fn a_model_of_format_2_keeps_its_codes() {
    let folder = Path::new("tests/compatibility/v2");
    let (model, crops) = (Model::load(folder.join("network.model")).unwrap(), people(3));
    assert_eq!(model.code_dim(), DIM);
    assert_close(&codes(&model, &crops), &Vec::from_iter(crops.iter().flat_map(naive_embedding)));
}
