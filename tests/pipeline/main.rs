//! Pipelines, models and comparisons, on generated people.

mod comparison;
mod model_file;
mod needs;
mod peer;
mod thesis;
mod training;

use reid::data::Scene;
use reid::{Context, Dataset, Image, ImageView};

fn people(count: usize) -> Dataset {
    Scene::new().with_people(count).with_cameras(2).with_shots(1).dataset().unwrap()
}

fn images(dataset: &Dataset) -> Vec<Image> {
    dataset.load(&(0..dataset.len()).collect::<Vec<_>>(), &Context::new()).unwrap()
}

fn views(images: &[Image]) -> Vec<ImageView<'_>> {
    images.iter().map(Image::view).collect()
}
