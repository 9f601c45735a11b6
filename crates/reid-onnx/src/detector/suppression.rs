//! Non-maximum suppression.

use reid_core::ScoredBox;

/// In one frame. It bounds the time that a broken detector can take.
const MOST_PEOPLE: usize = 1000;

/// The boxes in order of confidence, less those whose intersection over union with a surer one is
/// above `most_overlap`.
pub(super) fn suppress(mut boxes: Vec<ScoredBox>, most_overlap: Option<f32>) -> Vec<ScoredBox> {
    boxes.sort_by(|a, b| b.confidence().total_cmp(&a.confidence()));
    let mut kept = Vec::<ScoredBox>::new();
    for found in boxes {
        let is_double =
            |most| kept.iter().any(|surer| surer.bounds().overlap(found.bounds()) > most);
        if kept.len() < MOST_PEOPLE && !most_overlap.is_some_and(is_double) {
            kept.push(found);
        }
    }
    kept
}
