//! With labeled crops: train a model, search with it, and measure it.
//!
//! `cargo run --release --example search`

use reid::data::Scene;
use reid::{Comparison, Gallery, Pipeline, Preset, Result};

fn main() -> Result<()> {
    // Drawn people seen by two cameras. With your own crops: `Dataset::open("people/")?`.
    let scene = Scene::new().with_people(200).with_cameras(2).with_shots(1);
    let people = scene.dataset()?;
    let pipeline = Pipeline::preset(Preset::Balanced);
    let model = pipeline.train(&people)?;

    // Fifty people whom the model has never seen walk past the second camera.
    let gallery = Gallery::in_memory(model)?;
    for person in 200..250 {
        gallery.add(format!("person {person}"), scene.draw(person, 1, 0)?.view())?;
    }

    println!("Searching for person 207, as the first camera saw them:");
    for hit in gallery.search(scene.draw(207, 0, 0)?.view(), 5)? {
        println!("  {}  {:.3}", hit.key(), hit.distance());
    }

    println!("\nHow often is the right person among the first few? (synthetic data)");
    println!("{}", Comparison::new(&people).with_trials(3).run(&[pipeline])?);
    Ok(())
}
