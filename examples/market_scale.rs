//! Trains and evaluates a preset on generated people, in the numbers of Market-1501.
//!
//! `cargo run --release --example market_scale [SHARE [PRESET]]`
//!
//! `SHARE` is the part of the full size to use, 0.1 by default. The time includes drawing the people.

use std::time::Instant;

use reid::data::Scene;
use reid::eval::Protocol;
use reid::{Comparison, Dataset, Label, Pipeline, Preset, Role};

const CAMERAS: usize = 6;
const SHOTS: usize = 6;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let share: f64 = arguments.next().map_or(Ok(0.1), |share| share.parse())?;
    let preset: Preset = arguments.next().map_or(Ok(Preset::Balanced), |name| name.parse())?;
    if !(0.01..=1.0).contains(&share) {
        return Err("the share must be from 0.01 to 1".into());
    }
    let dataset = market_sized(share)?;

    let start = Instant::now();
    let comparison = Comparison::new(&dataset).with_protocol(Protocol::Market1501);
    let scores = comparison.without_baseline().run(&[Pipeline::preset(preset)])?;
    println!("Synthetic people.\n{scores}");
    println!("time: {:.1} s", start.elapsed().as_secs_f64());
    println!("peak memory: {}", peak_memory().as_deref().unwrap_or("unknown on this system"));
    Ok(())
}

/// At full size: 12,936 training images of 751 people, and 3,368 queries and 19,732 gallery images
/// of 750 others.
fn market_sized(share: f64) -> reid::Result<Dataset> {
    let scaled = |count: usize| (count as f64 * share).round() as usize;
    let (training, testing) = (scaled(751), scaled(750));
    let scene =
        Scene::new().with_people(training + testing).with_cameras(CAMERAS).with_shots(SHOTS);
    let all = scene.dataset()?;

    // Each role deals its images to its people in turn, and each person's to the cameras in turn.
    let roles = [
        (Role::Train, scaled(12_936), 0..training, 0),
        (Role::Query, scaled(3_368), training..training + testing, 0),
        (Role::Gallery, scaled(19_732), training..training + testing, 1),
    ];
    let (mut indices, mut labels) = (Vec::new(), Vec::<Label>::new());
    for (role, images, people, first_shot) in roles {
        for image in 0..images {
            let (person, turn) = (people.start + image % people.len(), image / people.len());
            let (camera, shot) = ((person + turn) % CAMERAS, first_shot + turn / CAMERAS);
            let index = (person * CAMERAS + camera) * SHOTS + shot;
            labels.push(all.labels().as_slice()[index].clone().with_role(role));
            indices.push(index);
        }
    }
    all.select(&indices).with_labels(labels.into_iter().collect())
}

/// The process's high-water mark, which Linux reports.
fn peak_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(format!("{:.2} GB", kibibytes * 1024.0 / 1e9))
}
