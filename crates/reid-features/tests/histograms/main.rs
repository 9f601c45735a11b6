//! Tests of the histogram descriptors.

mod concat;
mod crops;
mod golden;
mod inputs;
mod masks;
mod saving;
mod twins;

use reid_core::{Context, Extractor, Image, ImageView, Options, Registry};

const NAMES: [&str; 9] =
    ["dense", "dense-color", "dch", "msch", "whsv", "schmid", "zheng", "lomo", "lomo-plain"];

fn registry() -> Registry {
    let mut registry = Registry::new();
    reid_features::register(&mut registry);
    registry
}

fn named(name: &str) -> Box<dyn Extractor> {
    registry().extractor(name, &Options::new()).unwrap()
}

fn describe(extractor: &dyn Extractor, image: &Image) -> Vec<f32> {
    describe_view(extractor, image.view())
}

fn describe_view(extractor: &dyn Extractor, view: ImageView<'_>) -> Vec<f32> {
    extractor.extract(&[view], &Context::new()).unwrap().into_vec()
}

/// `|actual - expected| / |expected|`.
fn relative_error<T: Copy + Into<f64>>(actual: &[f32], expected: &[T]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let errors = actual.iter().zip(expected).map(|(&a, &e)| f64::from(a) - e.into());
    length(errors) / length(expected.iter().map(|&value| value.into()))
}

fn length(values: impl Iterator<Item = f64>) -> f64 {
    values.map(|value| value * value).sum::<f64>().sqrt()
}
