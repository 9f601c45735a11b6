//! Non-maximum suppression.

use reid_core::ScoredBox;

/// Boxes whose intersection over union is higher show one person. It is the value in YOLOX's demo.
const MOST_OVERLAP: f32 = 0.45;

/// The surest box of each person, in order of confidence.
pub(super) fn suppress(mut boxes: Vec<ScoredBox>) -> Vec<ScoredBox> {
    boxes.sort_by(|a, b| b.confidence().total_cmp(&a.confidence()));
    let mut kept = Vec::<ScoredBox>::new();
    for found in boxes {
        if kept.iter().all(|surer| surer.bounds().overlap(found.bounds()) <= MOST_OVERLAP) {
            kept.push(found);
        }
    }
    kept
}
