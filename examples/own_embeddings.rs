//! Bring embeddings from your own network: learn a metric on top, keep a gallery in a file, and ask
//! whether someone has been seen before.
//!
//! `cargo run --release --features sqlite --example own_embeddings`

use reid::data::Scene;
use reid::metric::Kissme;
use reid::{Context, Gallery, Image, Item, Matrix, Model, Pipeline};

const BANDS: usize = 8;

/// Stands in for your network: the mean color of each band down the middle of the crop.
fn embed(crop: &Image) -> Vec<f32> {
    let mut embedding = [0.0; 3 * BANDS];
    for (y, row) in crop.rgb().chunks(3 * crop.width()).enumerate() {
        let band = &mut embedding[3 * (y * BANDS / crop.height())..][..3];
        for pixel in row.chunks(3).skip(crop.width() / 3).take(crop.width() / 3) {
            band.iter_mut().zip(pixel).for_each(|(sum, &level)| *sum += f32::from(level));
        }
    }
    embedding.iter().map(|sum| (1.0 + sum).ln()).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = Scene::new().with_people(400);
    let see = |person, camera| scene.draw(person, camera, 0).map(|crop| embed(&crop));
    let people = scene.dataset()?;
    let crops = people.load(&Vec::from_iter(0..people.len()), &Context::new())?;
    let embeddings = Matrix::new(crops.iter().flat_map(embed).collect(), 3 * BANDS)?;

    // With labels, training learns a metric and calibrates it.
    let learned = Pipeline::for_embeddings(Kissme::new()).with_name("learned metric");
    let learned = learned.train_embeddings(&embeddings, people.labels())?;
    // Without labels, people known to differ are enough to calibrate the plain distance.
    let plain = Model::for_embeddings("plain distance", 3 * BANDS)?;
    let plain = plain.calibrated([embeddings.iter().step_by(2)])?;

    println!(
        "20 people are enrolled; they and 100 strangers pass another camera (synthetic data)."
    );
    let folder = tempfile::tempdir()?;
    for model in [plain, learned] {
        let path = folder.path().join(model.name());
        let gallery = Gallery::create(&path, model)?;
        for person in 400..420 {
            let item = Item::new(format!("door/{person}")).with_person(person.to_string());
            gallery.add(item, &see(person, 0)?)?;
        }

        // The file holds the model, so another program needs only the path.
        let gallery = Gallery::open(&path)?;
        let (mut right, mut mistaken) = (0, 0);
        for person in 400..520 {
            match gallery.identify(&see(person, 1)?, 0.1)?.person() {
                Some(name) if name == person.to_string() => right += 1,
                Some(_) if person >= 420 => mistaken += 1,
                _ => {}
            }
        }
        let name = gallery.model().name();
        println!("{name}: {right} recognized; {mistaken} strangers matched, with 10 allowed");
    }
    Ok(())
}
