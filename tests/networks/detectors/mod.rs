//! Detectors: small graphs in the shape of each family's exports, and a real YOLOX.

mod families;
mod real;

use reid::{Detector, Engine, Image, OnnxDetector, Result};

use crate::runtime;
use crate::tiny::Tiny;

type Metadata<'a> = &'a [(&'a str, &'a str)];

fn engines() -> impl Iterator<Item = Engine> {
    [Engine::BuiltIn].into_iter().chain(runtime())
}

fn open(tiny: &Tiny, metadata: Metadata<'_>, engine: &Engine) -> Result<OnnxDetector> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tiny.onnx"), tiny.bytes_with(metadata)).unwrap();
    OnnxDetector::open_with(folder.path().join("tiny.onnx"), engine)
}

/// The left, top, width, height and confidence of each box.
fn detect(detector: &OnnxDetector, frame: &Image) -> Vec<[f32; 5]> {
    let found = detector.detect(frame.view()).unwrap();
    let numbers = found.iter().map(|found| {
        let [left, top, width, height] = found.bounds().bounds();
        [left, top, width, height, found.confidence()]
    });
    numbers.collect()
}

/// To within so many `pixels`, and a tenth of that in confidence.
#[track_caller]
fn assert_boxes(found: &[[f32; 5]], expected: &[[f32; 5]], pixels: f32) {
    let bounds = [pixels, pixels, pixels, pixels, pixels / 10.0];
    let is_close =
        |(a, b): (&[f32; 5], &[f32; 5])| (0..5).all(|at| (a[at] - b[at]).abs() <= bounds[at]);
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(is_close);
    assert!(agree, "{found:?}, not {expected:?}");
}
