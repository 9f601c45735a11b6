//! Compares the presets that train, on the same splits.
//!
//! `cargo run --release --example compare_presets [DATA [TRIALS]]`, with `--features images` for DATA
//!
//! `DATA` is a benchmark, a folder of people or a manifest. Without it, the people are generated.

use reid::data::Scene;
use reid::{Comparison, Dataset, Pipeline, Preset};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let dataset = match arguments.next() {
        Some(path) => Dataset::open(path)?,
        None => {
            println!("The people are synthetic: these figures say little about real cameras.");
            Scene::new().with_people(160).dataset()?
        }
    };
    let trials = arguments.next().map_or(Ok(2), |trials| trials.parse())?;

    let presets = [Preset::Thesis, Preset::Fast, Preset::Balanced, Preset::Accurate];
    let scores =
        Comparison::new(&dataset).with_trials(trials).run(&presets.map(Pipeline::preset))?;
    println!("{scores}");
    Ok(())
}
