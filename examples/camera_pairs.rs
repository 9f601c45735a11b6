//! Measures what a metric for each pair of cameras gains over a shared one, under 24 cameras.
//!
//! `cargo run --release --example camera_pairs [PEOPLE]`

use reid::data::Scene;
use reid::features::{Dense, Fusion};
use reid::metric::{BandedXqda, CameraPairs, Kissme};
use reid::{Comparison, Pipeline};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let people = std::env::args().nth(1).map_or(Ok(200), |people| people.parse())?;
    let dataset = Scene::new().with_people(people).with_cameras(24).dataset()?;
    let pipelines = [
        Pipeline::new(Dense::color(), Kissme::new()).with_pca(40).with_name("kissme"),
        Pipeline::new(Dense::color(), CameraPairs::new(Kissme::new()))
            .with_pca(40)
            .with_name("kissme, pairs"),
        Pipeline::new(Fusion::light(), BandedXqda::new()).with_name("banded"),
        Pipeline::new(Fusion::light(), CameraPairs::new(BandedXqda::new()))
            .with_name("banded, pairs"),
    ];
    let scores = Comparison::new(&dataset).with_trials(3).without_baseline().run(&pipelines)?;
    println!("Synthetic people.\n{scores}");
    Ok(())
}
