use reid::data::Scene;
use reid::features::Dense;
use reid::{Comparison, Model, Pipeline, Result};
use telling_columns::TellingColumns;

#[test]
fn it_passes_the_suite() -> Result<()> {
    reid::metric::suite::check(&TellingColumns)
}

#[test]
fn it_is_evaluated_saved_and_loaded_like_a_built_in_learner() -> Result<()> {
    let people = Scene::new().with_people(40).with_cameras(2).with_shots(1).dataset()?;
    let pipeline = Pipeline::new(Dense::color(), TellingColumns);
    let scores = Comparison::new(&people).with_trials(3).run(std::slice::from_ref(&pipeline))?;
    // Among 20 people, chance puts the match in the first five a quarter of the time.
    assert!(scores.first().matching_rate(5).mean() > 0.4, "{scores}");

    let model = pipeline.train(&people)?;
    let loaded = Model::from_bytes(&model.to_bytes()?, &reid::registry())?;
    let crop = people.image(0)?;
    assert_eq!(loaded.embed(&[crop.view()])?, model.embed(&[crop.view()])?);
    Ok(())
}
