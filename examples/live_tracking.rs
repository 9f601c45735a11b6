//! Generated people walk past three cameras, and a `Linker` tells who is who as the frames come.
//!
//! A detector and a tracker would supply the frames and the boxes.
//!
//! `cargo run --release --example live_tracking`

use std::collections::BTreeMap;

use reid::data::Site;
use reid::link::Answer;
use reid::{BoundingBox, Detection, Image, Linker, Pipeline, Preset, Result};

const VISITORS: usize = 40;

fn main() -> Result<()> {
    // Yesterday's tracks teach the cameras' looks and the travel times between them.
    let model = Pipeline::preset(Preset::Fast).train(&Site::new().unlabeled()?)?;
    let mut linker = Linker::new(model);

    let today = Site::new().with_seed(1).with_people(VISITORS).unlabeled()?;
    let mut answers = Vec::new();
    for (index, label) in today.labels().as_slice().iter().enumerate() {
        let (Some(camera), Some(seconds)) = (label.camera(), label.time()) else { continue };
        let (frame, bounds) = film(&today.image(index)?)?;
        let detections = [Detection::new(today.labels().tracks()[index] as u64, bounds)];

        // The result is each detection's person for now, which you could draw on the frame.
        linker.update(camera, seconds, frame.view(), &detections)?;
        answers.extend_from_slice(linker.answers());
    }
    answers.extend_from_slice(linker.finish()?);
    answers.retain(Answer::is_final);

    let mut journeys = BTreeMap::<_, Vec<_>>::new();
    for answer in &answers {
        let stop = format!("{} at {:.0} s", answer.camera(), answer.start());
        journeys.entry(answer.person()).or_default().push(stop);
    }
    for (person, stops) in journeys.iter().take(5) {
        println!("person {person}: {}", stops.join(", "));
    }
    println!("\n{} tracks are {} people.", answers.len(), journeys.len());
    println!("In truth {VISITORS} came. (synthetic data)");
    Ok(())
}

/// A frame with one walker in it, and the detector's box.
fn film(walker: &Image) -> Result<(Image, BoundingBox)> {
    let (left, width, height) = (100, walker.width(), walker.height());
    let mut pixels = vec![128; 3 * 320 * height];
    for (row, drawn) in pixels.chunks_mut(3 * 320).zip(walker.rgb().chunks(3 * width)) {
        row[3 * left..][..drawn.len()].copy_from_slice(drawn);
    }
    let bounds = BoundingBox::new(left as f32, 0.0, width as f32, height as f32);
    Ok((Image::new(pixels, 320, height)?, bounds))
}
