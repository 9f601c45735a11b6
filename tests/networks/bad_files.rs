//! Each bad file gets an error that names the file and the cause.

use std::fs;
use std::path::Path;

use reid::{Context, Engine, ErrorKind, Extractor, Image, Network, NetworkOptions, Result};
use rten_onnx::onnx::{DataLocation, DataType, StringStringEntryProto};

use crate::tiny::{ANY, Tiny, naive_embedding, open_bytes, value};
use crate::{assert_close, built_in, embed, engines, people};

#[track_caller]
fn assert_refused(opened: Result<Network>, cause: &str) {
    let error = opened.unwrap_err().to_string();
    assert!(error.contains("tiny.onnx") && error.contains(cause), "{error}");
}

#[test]
fn detectors_are_refused() {
    let grid = Tiny::trunk(ANY).reshape("filtered", "grid", &[1, 6, -1]).giving(&["grid"]);
    let boxes = Tiny::embedder(1).reshape("pooled", "boxes", &[1, -1, 4]);
    let choosing = Tiny::embedder(1).node("NonMaxSuppression", &["pooled", "pooled"], "kept", &[]);
    for options in engines() {
        assert_refused(grid.open(&options), "[1, 6, 6144]");
        for detector in [&grid, &boxes.clone().giving(&["boxes", "embedding"]), &choosing] {
            assert_refused(detector.open(&options), "detector");
        }
    }
}

#[test]
fn inputs_that_are_no_color_images_are_refused() {
    let options = NetworkOptions::new();
    assert_refused(Tiny::echo(&[ANY, 1, 28, 28]).open(&options), "[any, 1, 28, 28]");
    assert_refused(Tiny::echo(&[1, 512]).open(&options), "[1, 512]");
    assert_refused(Tiny::echo(&[1, 3, 1 << 40, 1 << 40]).open(&options), "pixels");

    let [mut two, mut half] = [Tiny::embedder(ANY), Tiny::embedder(ANY)];
    two.0.input.push(value("camera", Some(&[1])));
    assert_refused(two.open(&options), "camera");
    let kind = half.0.input[0].r#type.as_mut().and_then(|kind| kind.tensor_type.as_mut());
    kind.unwrap().elem_type = Some(DataType::FLOAT16);
    assert_refused(half.open(&options), "FLOAT16");
}

#[test]
fn unsupported_operators_and_weights_that_do_not_fit_are_named() {
    let custom = Tiny::embedder(ANY).node("DeformableGem", &["embedding"], "out", &[]);
    let unfit = Tiny::embedder(ANY).weights("five", &[5, 2], [1.0; 10]);
    let unfit = unfit.node("MatMul", &["embedding", "five"], "out", &[]);
    for options in engines() {
        assert_refused(custom.clone().giving(&["out"]).open(&options), "DeformableGem");
        assert_refused(unfit.clone().giving(&["out"]).open(&options), "the network");
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let (bytes, options) = (Tiny::embedder(ANY).bytes(), NetworkOptions::new());
    for length in 0..bytes.len() {
        assert_refused(open_bytes(&bytes[..length], &options), "truncated");
    }
}

#[test]
fn other_files_and_huge_lengths_are_refused() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 907169\n";
    let huge_name = [0x12, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x3f];
    for bytes in [&pointer[..], b"PK\x03\x04 a PyTorch checkpoint", &[0xff; 64], &huge_name] {
        assert_refused(open_bytes(bytes, &NetworkOptions::new()), "not an ONNX file");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tiny.onnx");
    assert_eq!(Network::open(&path).unwrap_err().kind(), ErrorKind::Io);
    fs::File::create(&path).unwrap().set_len(3 << 30).unwrap();
    assert_refused(Network::open(&path), "2 GiB");
}

#[test]
fn an_altered_byte_gives_an_error_or_finite_embeddings() {
    let (bytes, crops, mut refused) = (Tiny::embedder(ANY).bytes(), people(1), 0);
    for at in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= [0x01, 0x80, 0xff][at % 3];
        let network = open_bytes(&altered, &built_in());
        match network.and_then(|network| network.extract(&[crops[0].view()], &Context::new())) {
            Ok(rows) => rows.view().check_finite().unwrap(),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > bytes.len() / 2, "{refused} of {}", bytes.len());
}

#[test]
fn nan_in_the_output_names_the_image() {
    let roots =
        Tiny::echo(&[ANY, 3, 2, 2]).node("Sqrt", &["flat"], "roots", &[]).giving(&["roots"]);
    let broken = Tiny::embedder(ANY).weights("scale", &[1], [f32::NAN]);
    let broken = broken.node("Mul", &["embedding", "scale"], "out", &[]).giving(&["out"]);
    let [white, black] = [255, 0].map(|level| Image::from_fn(2, 2, |_, _| [level; 3]).unwrap());
    for options in engines() {
        assert_refused(broken.open(&options), "NaN");
        let network = roots.open(&options).unwrap();
        let error = network.extract(&[white.view(), black.view()], &Context::new()).unwrap_err();
        assert_eq!(error.to_string(), "image 1: the network's output holds NaN");
    }
}

/// Writes the embedder into `folder`, with its weights at `location`, and gives that file's bytes.
fn write_with_side_file(folder: &Path, location: &str) -> Vec<u8> {
    let mut tiny = Tiny::embedder(ANY);
    let tensor = &mut tiny.0.initializer[0];
    let weights = tensor.raw_data.take().unwrap().into_inner();
    let entries = [("location", location), ("offset", "8"), ("length", &weights.len().to_string())];
    let entry = |(key, value): (&str, &str)| StringStringEntryProto {
        key: Some(key.into()),
        value: Some(value.into()),
    };
    tensor.external_data = entries.map(entry).to_vec();
    tensor.data_location = Some(DataLocation::EXTERNAL);
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("tiny.onnx"), tiny.bytes()).unwrap();
    [&[7; 8], &weights[..]].concat()
}

#[test]
fn a_side_file_is_taken_in_unless_it_is_missing_or_short() {
    for options in engines() {
        let (folder, crops) = (tempfile::tempdir().unwrap(), people(1));
        let weights = write_with_side_file(folder.path(), "tiny.data");
        let open = || Network::open_with(folder.path().join("tiny.onnx"), &options);
        assert_refused(open(), "`tiny.data` is missing");
        fs::write(folder.path().join("tiny.data"), &weights[..weights.len() - 1]).unwrap();
        assert_refused(open(), "tiny.data is truncated");

        fs::write(folder.path().join("tiny.data"), &weights).unwrap();
        let network = open().unwrap();
        drop(folder);
        assert_close(embed(&network, &crops).row(0), &naive_embedding(&crops[0]));
    }
}

#[test]
fn a_side_file_outside_the_folder_is_refused() {
    let root = tempfile::tempdir().unwrap();
    let (folder, outside) = (root.path().join("network"), root.path().join("outside.data"));
    fs::write(&outside, write_with_side_file(&folder, "")).unwrap();
    let mut locations = vec!["../outside.data", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.data")).unwrap();
        locations.push("link.data");
    }
    for location in locations {
        write_with_side_file(&folder, location);
        assert_refused(Network::open(folder.join("tiny.onnx")), "outside the network's folder");
    }
}

#[test]
fn a_missing_runtime_is_named() {
    let options =
        NetworkOptions::new().with_engine(Engine::OnnxRuntime("/no/such/runtime.so".into()));
    assert_refused(Tiny::embedder(ANY).open(&options), "/no/such/runtime.so");
}
