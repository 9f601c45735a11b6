//! Compares people by region covariance, with no training at all.
//!
//! `cargo run --example covariance_distance`

use reid::data::Scene;
use reid::descriptive::{Forstner, forstner_distance};
use reid::features::{Channel, CovarianceStripes, RegionCovariance};
use reid::{Image, Matrix, Pipeline, Result};

const PEOPLE: usize = 20;
const SOUGHT: usize = 3;

fn main() -> Result<()> {
    let scene = Scene::new().with_people(PEOPLE);
    let query = scene.draw(SOUGHT, 0, 0)?;
    let gallery = (0..PEOPLE).map(|person| scene.draw(person, 1, 0)).collect::<Result<Vec<_>>>()?;

    // The thesis's descriptive model: the mean Förstner distance over seven stripes.
    let model = Pipeline::new(CovarianceStripes::new(), Forstner::new()).untrained()?;
    let candidates: Vec<_> = gallery.iter().map(Image::view).collect();
    let ranking = model.rank(query.view(), &candidates)?;

    // The same distance works on any rectangle and any channels.
    let query_torso = torso_covariance(&query)?;

    println!("Looking for generated person {SOUGHT} among {PEOPLE} seen by another camera");
    println!("person  stripes  torso alone");
    for &(person, stripes) in &ranking[..5] {
        let torso = torso_covariance(&gallery[person])?;
        let torso = forstner_distance(query_torso.view(), torso.view())?;
        println!("{person:>6}  {stripes:>7.2}  {torso:>11.2}");
    }
    Ok(())
}

fn torso_covariance(crop: &Image) -> Result<Matrix> {
    let channels = [Channel::Y, Channel::Red, Channel::Green, Channel::Blue, Channel::GradientY];
    RegionCovariance::new(crop.view(), &channels)?.covariance(14..34, 24..64)
}
