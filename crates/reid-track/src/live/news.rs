//! What comes out of live linking.

use reid_core::{Result, Span};

/// News about a track: its person has changed, or is now final.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub(super) camera: String,
    pub(super) track: u64,
    pub(super) person: usize,
    pub(super) previous: usize,
    pub(super) name: Option<String>,
    pub(super) confidence: Option<f32>,
    pub(super) span: Span,
    pub(super) is_final: bool,
    pub(super) is_nobody: bool,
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

    /// Who it was taken for until now. A final answer confirms the last provisional one.
    pub fn previous(&self) -> usize {
        self.previous
    }

    /// The person's name, if somebody has given one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// From a half to 1 for somebody who was seen before, and `None` for somebody new.
    pub fn confidence(&self) -> Option<f32> {
        self.confidence
    }

    /// The frames that it speaks of: all of the track's so far, unless the tracker jumped.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The time of the first of those, in seconds.
    pub fn start(&self) -> f64 {
        self.span.start().seconds()
    }

    /// The time of the last.
    pub fn end(&self) -> f64 {
        self.span.end().seconds()
    }

    /// Whether these frames stay with this person. The person may still [`Merge`] with another.
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    /// Whether a final answer is about a scrap or a thing that never moves, and so about no visitor.
    pub fn is_nobody(&self) -> bool {
        self.is_nobody
    }
}

/// Two people have turned out to be one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Merge {
    pub(super) retired: usize,
    pub(super) person: usize,
}

impl Merge {
    /// The number that is used no more. All answers that gave it now hold for [`person`](Self::person).
    pub fn retired(&self) -> usize {
        self.retired
    }

    /// The number that stays, which is the older one.
    pub fn person(&self) -> usize {
        self.person
    }
}

/// Keeps people beyond the life of a linker, and hears of each change before it is made. If it fails,
/// that change is tried again with the next frame. `()` keeps nothing.
pub trait Ledger {
    /// Gives out a number: `least`, or a higher one if somebody else has taken that.
    fn take_number(&mut self, least: usize) -> Result<usize> {
        Ok(least)
    }

    /// An answer is final.
    fn keep(&mut self, _answer: &Answer) -> Result<()> {
        Ok(())
    }

    /// Two people are one.
    fn merge(&mut self, _merge: Merge) -> Result<()> {
        Ok(())
    }

    /// Whether somebody whom it has kept has been erased since, and must be forgotten.
    fn has_erased(&mut self, _person: usize) -> Result<bool> {
        Ok(false)
    }
}

impl Ledger for () {}
