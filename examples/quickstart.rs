//! The main job on a generated site: tracks go in, and people come out.
//!
//! `cargo run --release --example quickstart`

use reid::data::Site;
use reid::{Linking, Pipeline, Preset, Result};

const VISITORS: usize = 200;

fn main() -> Result<()> {
    // Crops with a camera, a track and a time, but no names. Your own: `Dataset::open("tracks.csv")?`.
    let tracks = Site::new().with_people(VISITORS).with_broken_share(0.1).unlabeled()?;
    let links = Linking::learning(Pipeline::preset(Preset::Balanced)).link(&tracks)?;

    for journey in links.journeys().take(5) {
        let stops = journey
            .iter()
            .map(|leg| format!("{} at {:.0} s", leg.camera(), leg.start().unwrap_or(0.0)));
        println!("person {}: {}", journey[0].person(), Vec::from_iter(stops).join(", "));
    }
    println!("\n{} tracks are {} people.", links.track_count(), links.person_count());
    println!("In truth {VISITORS} came. (synthetic data)");
    Ok(())
}
