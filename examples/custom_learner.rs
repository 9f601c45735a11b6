//! A new learner, tested, compared with a built-in one, saved and loaded.
//!
//! `cargo run --release --example custom_learner`

// The learner is one short file. Read it first.
#[path = "../downstream/src/columns.rs"]
mod learner;

use learner::TellingColumns;
use reid::data::Scene;
use reid::features::Dense;
use reid::metric::{Kissme, suite};
use reid::{Comparison, Model, Pipeline, Result};

fn main() -> Result<()> {
    suite::check(&TellingColumns)?;
    println!("The learner passes the suite.\n");

    let people = Scene::new().with_people(200).with_cameras(2).with_shots(1).dataset()?;
    let own = Pipeline::new(Dense::color(), TellingColumns).with_name("telling columns");
    let built_in = Pipeline::new(Dense::color(), Kissme::new()).with_pca(30).with_name("kissme");
    println!("On synthetic data:");
    println!("{}", Comparison::new(&people).with_trials(3).run(&[own.clone(), built_in])?);

    // It returns a `LinearMetric`, so its models are saved and loaded with no more code.
    let bytes = own.train(&people)?.to_bytes()?;
    let model = Model::from_bytes(&bytes, &reid::registry())?;
    println!("\nLoaded `{}`, with codes of {} numbers.", model.name(), model.code_dim());
    Ok(())
}
