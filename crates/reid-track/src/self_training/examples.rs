//! Which tracklets of a video stand for their camera's look.
//!
//! Most of a detector's short tracks are furniture, shadows and parts of people. Each would count
//! as one person in its camera's mean, and all real people would then seem to share that camera's look.

use std::collections::BTreeMap;

use reid_core::Tracklet;

use crate::cutting::frame_seconds;
use crate::statistics::quantile;

/// An example is at least this share as clear as the clearest quarter of its camera's tracklets.
const CLEAR_SHARE: f32 = 0.6;

/// For each of `tracklets`, whether it shows a person about as well as its camera can.
pub fn clear_examples(tracklets: &[Tracklet]) -> Vec<bool> {
    let clarity = |own: &Tracklet| {
        let step = frame_seconds([own.sightings()])?;
        Some(own.clear_seconds() / (step as f32 * own.sightings().len() as f32))
    };
    let clarities = Vec::from_iter(tracklets.iter().map(clarity));
    let mut cameras = BTreeMap::<_, Vec<_>>::new();
    for (own, &clarity) in tracklets.iter().zip(&clarities) {
        cameras.entry(own.camera_id()).or_default().extend(clarity);
    }
    let high = cameras.into_iter().map(|(camera, all)| (camera, quantile(all, 0.75)));
    let high = BTreeMap::from_iter(high);
    // `None` is less than any number, so a single box counts only where a camera has nothing longer.
    let is_clear = |(own, clarity): (&Tracklet, Option<f32>)| {
        clarity >= high[&own.camera_id()].map(|high| CLEAR_SHARE * high)
    };
    tracklets.iter().zip(clarities).map(is_clear).collect()
}

#[cfg(test)]
mod tests {
    use reid_core::{BoundingBox, Sighting, Time};

    use super::*;

    #[test]
    fn each_camera_is_held_to_its_own_best_at_any_frame_rate() {
        let tracklet = |&(camera, rate, clear_seconds): &(&str, u8, f32)| {
            let time = |frame| Time::default().shifted(f64::from(frame) / f64::from(rate));
            let seen = |frame| Sighting::new(time(frame), BoundingBox::new(0.0, 0.0, 10.0, 30.0));
            let boxes = (0..rate).map(seen).collect();
            Tracklet::new(camera, 0).with_sightings(boxes).with_code(Vec::new(), clear_seconds)
        };
        let door = [("door", 25, 0.9), ("door", 5, 0.8), ("door", 5, 0.3), ("door", 1, 0.9)];
        let others = [("ceiling", 5, 0.3), ("ceiling", 5, 0.1), ("slow", 1, 0.5)];
        let clear = clear_examples(&Vec::from_iter(door.iter().chain(&others).map(tracklet)));
        assert_eq!(clear, [true, true, false, false, true, false, true]);
    }
}
