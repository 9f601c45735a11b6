use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reid::features::Dense;
use reid::metric::Eiml;
use reid::{ErrorKind, Model, Pipeline, Preset};

use crate::{images, people, views};

fn small_model() -> Model {
    Pipeline::new(Dense::color(), Eiml::new()).with_pca(4).train(&people(10)).unwrap()
}

fn failure(bytes: &[u8]) -> reid::Error {
    Model::from_bytes(bytes, &reid::registry()).unwrap_err()
}

#[test]
fn the_model_of_every_preset_ranks_the_same_after_loading() {
    let (folder, dataset) = (tempfile::tempdir().unwrap(), people(20));
    let crops = images(&dataset.select(&[0, 1, 2, 3, 4]));
    let crops = views(&crops);
    for &preset in Preset::ALL {
        let model = Pipeline::preset(preset).train(&dataset).unwrap();
        let path = folder.path().join("model");
        model.save(&path).unwrap();
        let loaded = Model::load(&path).unwrap();

        assert_eq!((loaded.name(), loaded.fingerprint()), (preset.name(), model.fingerprint()));
        assert_eq!(loaded.rank(crops[0], &crops).unwrap(), model.rank(crops[0], &crops).unwrap());
        assert!(loaded.to_bytes().unwrap() == fs::read(&path).unwrap(), "{preset}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn other_weights_or_another_network_give_another_fingerprint() {
    let pipeline = Pipeline::new(Dense::color(), Eiml::new()).with_pca(4);
    assert_eq!(pipeline.train(&people(10)).unwrap().fingerprint(), small_model().fingerprint());
    assert_ne!(pipeline.train(&people(11)).unwrap().fingerprint(), small_model().fingerprint());

    let network = |name| Model::for_embeddings(name, 128).unwrap().fingerprint();
    assert_eq!(network("osnet"), network("osnet"));
    assert_ne!(network("osnet"), network("resnet"));
}

#[test]
fn a_file_from_a_later_release_says_so() {
    let mut bytes = small_model().to_bytes().unwrap();
    let field = br#"\"format\":1"#;
    let at = bytes.windows(field.len()).position(|window| window == field).unwrap();
    bytes[at + field.len() - 1] = b'9';
    let error = failure(&bytes);
    assert_eq!(error.kind(), ErrorKind::NewerVersion);
    assert!(error.to_string().contains("version 9"), "{error}");
}

#[test]
fn foreign_files_and_huge_headers_are_refused() {
    let with_header =
        |header: &str| [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
    let huge_tensor =
        r#"{"0":{"dtype":"F32","shape":[1000000,1000000],"data_offsets":[0,4000000000000]}}"#;
    for bytes in [
        vec![],
        b"path,person\n".to_vec(),
        vec![255; 64],
        with_header("{}"),
        with_header(huge_tensor),
    ] {
        assert_eq!(failure(&bytes).kind(), ErrorKind::Damaged);
    }

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(5 << 30).unwrap();
    assert_eq!(Model::load(file.path()).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn no_truncated_or_altered_file_is_accepted() {
    let bytes = small_model().to_bytes().unwrap();
    let header = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    let config = ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(at in prop_oneof![0..header, 0..bytes.len()], flip in 1..=255_u8)| {
        prop_assert_eq!(failure(&bytes[..at]).kind(), ErrorKind::Damaged);
        let mut altered = bytes.clone();
        altered[at] ^= flip;
        prop_assert!(matches!(failure(&altered).kind(), ErrorKind::Damaged | ErrorKind::NewerVersion));
    });
}

#[test]
fn a_missing_file_or_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("absent/site.model");
    for error in [Model::load(&path).unwrap_err(), small_model().save(&path).unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::Io);
        assert!(error.to_string().contains("site.model"), "{error}");
    }
}
