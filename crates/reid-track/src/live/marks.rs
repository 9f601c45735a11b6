//! What a person has said about who is who, as marks that tracklets and people carry.

use reid_core::Span;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    /// One name is one person, and two are two.
    Name(String),
    /// A pin's number, and one of its sides. One side is one person, and two are two.
    Pin(usize, bool),
    Nobody,
}

/// Each once, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Marks(Vec<Mark>);

impl Marks {
    pub(super) fn add(&mut self, mark: &Mark) {
        if let Err(at) = self.0.binary_search(mark) {
            self.0.insert(at, mark.clone());
        }
    }

    /// Adds `mark` in place of those that it contradicts.
    pub(super) fn overrule(&mut self, mark: &Mark) {
        self.0.retain(|own| !own.contradicts(mark));
        self.add(mark);
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|mark| self.add(mark));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, mark: &Mark) -> bool {
        self.0.contains(mark)
    }

    pub(super) fn name(&self) -> Option<&str> {
        if let Some(Mark::Name(name)) = self.0.first() { Some(name) } else { None }
    }

    /// Whether the two are one person, if the marks tell.
    pub(super) fn are_one(&self, other: &Self) -> Option<bool> {
        let pairs = || self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        let is_one_nobody = self.has(&Mark::Nobody) != other.has(&Mark::Nobody);
        if is_one_nobody || pairs().any(|(a, b)| a.contradicts(b)) {
            return Some(false);
        }
        pairs().any(|(a, b)| a == b && *a != Mark::Nobody).then_some(true)
    }
}

impl Mark {
    fn contradicts(&self, other: &Self) -> bool {
        self != other
            && match (self, other) {
                (Self::Pin(a, _), Self::Pin(b, _)) => a == b,
                (Self::Pin(..), Self::Name(_)) | (Self::Name(_), Self::Pin(..)) => false,
                _ => true,
            }
    }
}

/// A mark for the part of a track that lies in `span`, on its camera's clock.
#[derive(Debug, Clone)]
pub(super) struct Rule {
    pub(super) span: Span,
    pub(super) mark: Mark,
}
