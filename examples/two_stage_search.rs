//! Searches for one person without any training, refines the ranking, takes an operator's marks,
//! and draws the features that boosting chose.
//!
//! `cargo run --features images --example two_stage_search [PICTURE.png]`

use std::path::PathBuf;

use reid::boost::Round;
use reid::data::{Scene, write_png};
use reid::features::{FeatureKind, Pool, PoolFeature};
use reid::two_stage::{Ranking, TwoStage};
use reid::{Context, Image, Pipeline, Preset, Query, Result};

/// Someone whom the first stage does not find at once.
const WANTED: usize = 5;
const DRAWN_FEATURES: usize = 8;
const ZOOM: usize = 4;

fn main() -> Result<()> {
    let (scene, cx, pool) = (Scene::new(), Context::new(), Pool::new());
    let crops = (0..200).map(|person| scene.draw(person, 1, 0)).collect::<Result<Vec<_>>>()?;
    let keyed =
        crops.iter().enumerate().map(|(person, crop)| (key(person), Query::new(crop.view())));
    let model = Pipeline::preset(Preset::Descriptive).untrained()?;
    let candidates = TwoStage::new().with_pool(pool.clone()).prepare(&model, keyed, &cx)?;

    println!("Looking for {} among {} generated people", key(WANTED), candidates.len());
    let query = scene.draw(WANTED, 0, 0)?;
    let mut search = candidates.search(&Query::new(query.view()), &cx)?;
    let refining = search.refine_in_background(&cx)?;
    show("first stage", &search.first_ranking());
    let refined = refining.wait()?;
    show("refined", &refined);

    for result in refined.results()[..5].iter().filter(|result| result.key() != key(WANTED)) {
        search.unlike(result.key())?;
    }
    show("after marks", &search.refine(&cx)?);

    let rounds = refined.ensemble().map_or(&[][..], |ensemble| ensemble.rounds());
    let chosen = rounds.iter().take(DRAWN_FEATURES).map(Round::feature);
    let chosen: Vec<_> = chosen.map(|feature| &pool.features()[feature]).collect();
    let path = std::env::args_os().nth(1).map(PathBuf::from);
    let path = path.unwrap_or_else(|| std::env::temp_dir().join("reid-selected-features.png"));
    write_png(&path, outlined(&query, &chosen)?.view())?;
    println!("The first {} features chosen are drawn in {}", chosen.len(), path.display());
    Ok(())
}

fn key(person: usize) -> String {
    format!("person-{person:03}")
}

fn show(stage: &str, ranking: &Ranking) {
    let best: Vec<_> = ranking.results()[..3].iter().map(|result| result.key()).collect();
    let rank = ranking.rank_of(&key(WANTED)).expect("the wanted person is a candidate");
    println!("{stage:12} match at rank {rank:3}; best: {}", best.join(", "));
}

/// The enlarged crop, with Haar-like features outlined in cyan and color features in yellow.
fn outlined(crop: &Image, features: &[&PoolFeature]) -> Result<Image> {
    let (width, height) = (ZOOM * crop.width(), ZOOM * crop.height());
    let (pixels, _) = crop.rgb().as_chunks::<3>();
    Image::from_fn(width, height, |x, y| {
        let outline = features.iter().find(|feature| {
            let (columns, rows) = (feature.columns(width), feature.rows(height));
            let is_on_edge = [columns.start, columns.end - 1].contains(&x)
                || [rows.start, rows.end - 1].contains(&y);
            is_on_edge && columns.contains(&x) && rows.contains(&y)
        });
        match outline.map(|feature| feature.kind()) {
            Some(FeatureKind::Haar) => [0, 255, 255],
            Some(_) => [255, 255, 0],
            None => pixels[y / ZOOM * crop.width() + x / ZOOM],
        }
    })
}
