//! What goes into live linking.

use std::collections::HashSet;

use reid_core::{BoundingBox, Error, Result, Time};

/// A box that a tracker follows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    pub(super) track: u64,
    pub(super) bounds: Option<BoundingBox>,
    pub(super) confidence: f32,
}

impl Detection {
    /// `track` is the tracker's number, which need be unique only on its camera.
    pub fn new(track: u64, bounds: BoundingBox) -> Self {
        Self { bounds: Some(bounds), ..Self::without_box(track) }
    }

    /// A track of which only a crop or an embedding is known.
    pub fn without_box(track: u64) -> Self {
        Self { track, bounds: None, confidence: 1.0 }
    }

    /// Sets the detector's confidence. One that is no probability, such as -1, says nothing.
    #[must_use]
    pub fn with_confidence(self, confidence: f32) -> Self {
        let is_probability = confidence > 0.0 && confidence <= 1.0;
        Self { confidence: if is_probability { confidence } else { 1.0 }, ..self }
    }

    /// The tracker's number.
    pub fn track(&self) -> u64 {
        self.track
    }

    /// Where it is in the frame.
    pub fn bounds(&self) -> Option<BoundingBox> {
        self.bounds
    }
}

/// What one camera sees at one moment.
#[derive(Debug, Clone, Copy)]
pub struct Frame<'a> {
    pub(super) camera: &'a str,
    pub(super) time: Time,
    pub(super) detections: &'a [Detection],
    pub(super) height: Option<usize>,
    pub(super) pause: f64,
}

impl<'a> Frame<'a> {
    /// `time` is on the camera's own clock.
    pub fn new(camera: &'a str, time: Time, detections: &'a [Detection]) -> Self {
        Self { camera, time, detections, height: None, pause: 0.0 }
    }

    /// Sets its height in pixels, which tells whose feet are cut off.
    #[must_use]
    pub fn with_height(self, height: usize) -> Self {
        Self { height: Some(height), ..self }
    }

    /// Sets the `seconds` that may really have passed since the last frame of any camera. A leap of
    /// the time that is much longer is taken for a fault of the clock.
    #[must_use]
    pub fn with_pause(self, seconds: f64) -> Self {
        Self { pause: seconds, ..self }
    }

    /// The camera's name.
    pub fn camera(&self) -> &'a str {
        self.camera
    }

    /// When, on the camera's clock.
    pub fn time(&self) -> Time {
        self.time
    }

    /// What the tracker follows in it.
    pub fn detections(&self) -> &'a [Detection] {
        self.detections
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.camera.is_empty() {
            return Err(Error::input("a camera needs a name"));
        }
        let mut tracks = HashSet::new();
        for Detection { track, bounds, .. } in self.detections {
            let problem = match bounds.map(BoundingBox::bounds) {
                _ if !tracks.insert(track) => "occurs twice",
                Some(own) if !own.iter().all(|value| value.is_finite()) => "has no finite box",
                _ => continue,
            };
            let (camera, time) = (self.camera, self.time);
            return Err(Error::input(format!(
                "camera `{camera}`: track {track} {problem} at the time {time}"
            )));
        }
        Ok(())
    }
}
