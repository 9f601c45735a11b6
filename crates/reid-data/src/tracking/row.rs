//! One box of a tracker's output.

use reid_core::BoundingBox;

/// One box of a tracker's output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackRow {
    frame: u64,
    track: Option<u64>,
    bounds: [f64; 4],
    confidence: Option<f64>,
    is_person: bool,
}

impl TrackRow {
    /// A person's box in a frame that counts from 1. `bounds` are the left, top, width and height.
    pub fn new(frame: u64, track: Option<u64>, bounds: [f64; 4]) -> Self {
        Self { frame, track, bounds, confidence: None, is_person: true }
    }

    /// With the detector's confidence.
    #[must_use]
    pub fn with_confidence(self, confidence: f64) -> Self {
        Self { confidence: Some(confidence), ..self }
    }

    /// With another track, or none.
    #[must_use]
    pub fn with_track(self, track: Option<u64>) -> Self {
        Self { track, ..self }
    }

    /// The box of something that is no person.
    #[must_use]
    pub(super) fn of_another_class(self) -> Self {
        Self { is_person: false, ..self }
    }

    /// In another frame, or another place.
    #[must_use]
    pub fn placed(self, frame: u64, bounds: [f64; 4]) -> Self {
        Self { frame, bounds, ..self }
    }

    /// The frame's number, counted from 1 even if the file counts from 0.
    pub fn frame(self) -> u64 {
        self.frame
    }

    /// The tracker's number for the person, unless it gave none or the box is no person's.
    pub fn track(self) -> Option<u64> {
        self.track.filter(|_| self.is_person)
    }

    /// False for a box of another class, such as a car's.
    pub fn is_person(self) -> bool {
        self.is_person
    }

    /// The left, top, width and height. The box may reach outside the frame.
    pub fn bounds(self) -> [f64; 4] {
        self.bounds
    }

    /// The same box, for [`ImageView::crop`](reid_core::ImageView::crop).
    pub fn bounding_box(self) -> BoundingBox {
        let [left, top, width, height] = self.bounds.map(|pixels| pixels as f32);
        BoundingBox::new(left, top, width, height)
    }

    /// The detector's confidence, unless the file has none or -1.
    pub fn confidence(self) -> Option<f64> {
        self.confidence
    }
}
