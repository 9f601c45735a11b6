//! The trait of whatever finds people in a frame.

use std::fmt::Debug;

use crate::{BoundingBox, ImageView, Result};

/// Finds the people in a frame.
///
/// Several threads call it at once, each with a frame of its own.
pub trait Detector: Debug + Send + Sync {
    /// One box for each person, in the frame's pixels. Doubtful boxes belong here too, with their low
    /// confidence: they keep a track going, and start none.
    fn detect(&self, frame: ImageView<'_>) -> Result<Vec<ScoredBox>>;

    /// A text that changes whenever the boxes would, such as a hash of weights and settings. Work that
    /// was kept on disk is reused only under the same one.
    fn fingerprint(&self) -> String;
}

/// A box around somebody, and how sure a [`Detector`] is of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScoredBox {
    bounds: BoundingBox,
    confidence: f32,
}

impl ScoredBox {
    /// `confidence` is from 0 to 1.
    pub fn new(bounds: BoundingBox, confidence: f32) -> Self {
        Self { bounds, confidence }
    }

    /// Where the person is.
    pub fn bounds(self) -> BoundingBox {
        self.bounds
    }

    /// From 0 to 1.
    pub fn confidence(self) -> f32 {
        self.confidence
    }
}
