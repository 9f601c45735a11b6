//! What goes into a [`Linker`](crate::Linker), and what comes out.

use reid_core::{BoundingBox, Span};

/// A box that a tracker follows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    pub(super) track: u64,
    pub(super) bounds: BoundingBox,
}

impl Detection {
    /// `track` is the tracker's number, which need be unique only on its camera.
    pub fn new(track: u64, bounds: BoundingBox) -> Self {
        Self { track, bounds }
    }
}

/// News about a track: its person has changed, or is now final.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub(super) camera: String,
    pub(super) track: u64,
    pub(super) person: usize,
    pub(super) previous: usize,
    pub(super) confidence: Option<f32>,
    pub(in crate::link) span: Span,
    pub(super) is_final: bool,
}

impl Answer {
    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The tracker's number.
    pub fn track(&self) -> u64 {
        self.track
    }

    /// Who it is.
    pub fn person(&self) -> usize {
        self.person
    }

    /// Who it was taken for until now. That differs from [`person`](Self::person) unless a final
    /// answer confirms the provisional one.
    pub fn previous(&self) -> usize {
        self.previous
    }

    /// From a half to 1 for somebody who was seen before, and
    /// `None` for somebody new.
    pub fn confidence(&self) -> Option<f32> {
        self.confidence
    }

    /// The time of the track's first frame, in seconds.
    pub fn start(&self) -> f64 {
        self.span.start().seconds()
    }

    /// The time of its last frame so far.
    pub fn end(&self) -> f64 {
        self.span.end().seconds()
    }

    /// Whether the track has ended, so that this will not change.
    pub fn is_final(&self) -> bool {
        self.is_final
    }
}
