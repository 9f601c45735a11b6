//! Measures what a metric for each pair of cameras gains over a shared one, under 24 cameras.
//!
//! `cargo run --release --example camera_pairs [PEOPLE]`

use reid::data::Scene;
use reid::features::Fusion;
use reid::metric::{BandedXqda, CameraPairs};
use reid::{Comparison, Pipeline};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let people = std::env::args().nth(1).map_or(Ok(60), |people| people.parse())?;
    let dataset = Scene::new().with_people(people).with_cameras(24).dataset()?;
    let pipelines = [
        Pipeline::new(Fusion::light(), BandedXqda::new()).with_name("shared"),
        Pipeline::new(Fusion::light(), CameraPairs::new(BandedXqda::new()))
            .with_name("camera pairs"),
    ];
    let scores = Comparison::new(&dataset).with_trials(3).without_baseline().run(&pipelines)?;
    println!("Synthetic people.\n{scores}");
    Ok(())
}
