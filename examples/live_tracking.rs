//! Generated people walk from camera to camera, and are recognized at each.
//!
//! A detector and a tracker would supply the frames and the boxes. For each track that ends, the
//! gallery says who it was, or that this is someone new. The false-match rate trades one error for
//! the other: a lower one confuses fewer strangers, and more often gives a visitor a second name.
//!
//! `cargo run --release --example live_tracking`

use std::time::Duration;

use reid::data::Scene;
use reid::{BoundingBox, Gallery, Image, Item, Pipeline, Preset, Query, Result};

const CAMERAS: usize = 3;
const TRAINING_PEOPLE: usize = 300;
const VISITORS: usize = 8;
const FRAMES_PER_TRACK: usize = 10;
const FALSE_MATCH_RATE: f64 = 0.1;

fn main() -> Result<()> {
    let scene = Scene::new().with_people(TRAINING_PEOPLE).with_cameras(CAMERAS).with_tracks(true);
    let model = Pipeline::preset(Preset::Balanced).train(&scene.dataset()?)?;

    // The cap and the age keep memory flat, however long this runs.
    let gallery = Gallery::in_memory(model)?.with_cap(12).with_max_age(Duration::from_secs(3600));
    let mut people_seen = 0;
    let mut names = vec![Vec::new(); VISITORS];

    // Visitors arrive one after another, and move on by one camera at each step.
    for step in 0..VISITORS + CAMERAS {
        for visitor in (0..VISITORS).filter(|visitor| (*visitor..visitor + CAMERAS).contains(&step))
        {
            let camera = Scene::camera_name(step - visitor);
            let frames = film(&scene, TRAINING_PEOPLE + visitor, step - visitor)?;
            let track = frames.iter().map(|(frame, detection)| frame.view().crop(*detection));
            let track = track.collect::<Result<Vec<_>>>()?;

            let query = Query::track(track.clone()).with_camera(&camera);
            let name = match gallery.identify(query, FALSE_MATCH_RATE)?.person() {
                Some(known) => known.to_owned(),
                None => {
                    people_seen += 1;
                    format!("#{people_seen}")
                }
            };
            let key = |frame: usize| Item::new(format!("{camera}/{step}/{frame}"));
            let items = (0..).map(|frame| key(frame).with_person(&name).with_camera(&camera));
            gallery.add_all(items.zip(track))?;
            names[visitor].push(name);
        }
    }

    println!("The identity given at each of {CAMERAS} cameras (synthetic data):");
    for (visitor, names) in names.iter().enumerate() {
        println!("  visitor {}: {}", visitor + 1, names.join(" "));
    }
    println!("{people_seen} identities for {VISITORS} visitors, in {} items", gallery.len()?);
    Ok(())
}

/// The frames in which a person crosses a camera's view, each with the detector's box.
fn film(scene: &Scene, person: usize, camera: usize) -> Result<Vec<(Image, BoundingBox)>> {
    let frame_at = |moment: usize| {
        let walker = scene.draw(person, camera, moment)?;
        let (left, width, height) = (25 * moment, walker.width(), walker.height());
        let mut pixels = vec![128; 3 * 320 * height];
        for (row, drawn) in pixels.chunks_mut(3 * 320).zip(walker.rgb().chunks(3 * width)) {
            row[3 * left..][..drawn.len()].copy_from_slice(drawn);
        }
        let detection = BoundingBox::new(left as f32, 0.0, width as f32, height as f32);
        Ok((Image::new(pixels, 320, height)?, detection))
    };
    (0..FRAMES_PER_TRACK).map(frame_at).collect()
}
