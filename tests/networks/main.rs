//! Networks from ONNX files. Each test runs on ONNX Runtime too, if `REID_ONNX_RUNTIME` names it.

mod bad_files;
mod detectors;
mod eight_bits;
mod osnet;
mod preprocessing;
mod running;
mod saving;
mod tiny;
mod trunk;

use std::path::PathBuf;

use reid::data::Scene;
use reid::{Context, Engine, Extractor, Image, Matrix, Network, NetworkOptions};

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("REID_DATA").expect("REID_DATA is set")).join(name)
}

fn built_in() -> NetworkOptions {
    NetworkOptions::new().with_engine(Engine::BuiltIn)
}

fn runtime() -> Option<Engine> {
    let library = std::env::var_os("REID_ONNX_RUNTIME").filter(|path| !path.is_empty());
    library.map(|path| Engine::OnnxRuntime(path.into()))
}

/// The default options, once for each engine at hand.
fn engines() -> impl Iterator<Item = NetworkOptions> {
    let engines = [Engine::BuiltIn].into_iter().chain(runtime());
    engines.map(|engine| NetworkOptions::new().with_engine(engine))
}

/// Generated people, 48 wide and 128 high.
fn people(count: usize) -> Vec<Image> {
    (0..count).map(|person| Scene::new().draw(person, 0, 0).unwrap()).collect()
}

fn embed(network: &Network, crops: &[Image]) -> Matrix {
    network.extract(&Vec::from_iter(crops.iter().map(Image::view)), &Context::new()).unwrap()
}

/// Equal to within a ten-thousandth of the largest number.
#[track_caller]
fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    let largest = expected.iter().fold(0.0, |most, value| value.abs().max(most));
    assert!(largest > 0.0);
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= 1e-4 * largest, "{found} at {at}, not {expected}");
    }
}
