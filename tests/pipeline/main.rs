//! Pipelines, models and comparisons, on generated people.

mod adapting;
mod comparison;
mod desk;
mod evidence;
mod films;
mod kept;
mod linking;
mod live_sites;
mod model_file;
mod needs;
mod network;
mod online;
mod peer;
#[path = "../sites/scoring.rs"]
mod scoring;
mod thesis;
mod training;
mod travel;
mod unlabeled;
mod visitors;

use std::sync::{Arc, Mutex};

use reid::data::Scene;
use reid::{Context, Dataset, Event, Image, ImageView};

fn people(count: usize) -> Dataset {
    Scene::new().with_people(count).with_cameras(2).with_shots(1).dataset().unwrap()
}

fn images(dataset: &Dataset) -> Vec<Image> {
    dataset.load(&(0..dataset.len()).collect::<Vec<_>>(), &Context::new()).unwrap()
}

fn views(images: &[Image]) -> Vec<ImageView<'_>> {
    images.iter().map(Image::view).collect()
}

/// What `work` gives, and the warnings that it emits to its context.
fn with_warnings<T>(work: impl FnOnce(Context) -> T) -> (T, String) {
    let warnings = Arc::new(Mutex::new(String::new()));
    let heard = Arc::clone(&warnings);
    let result = work(Context::new().with_observer(move |event| {
        if let Event::Warning(text) = event {
            heard.lock().unwrap().push_str(text);
        }
    }));
    (result, warnings.lock().unwrap().clone())
}
