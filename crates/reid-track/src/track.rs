//! Where and when a tracker followed somebody.

use reid_core::Span;

/// One person's passage through one camera's view.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Track {
    /// The camera's place in a list of names.
    pub camera: usize,
    /// When, if that is known.
    pub span: Option<Span>,
    /// Who, if that is certain.
    pub person: Option<usize>,
}

impl Track {
    /// Whether one camera sees both at once, so that they are surely different people.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.camera == other.camera && self.span.zip(other.span).is_some_and(|(a, b)| a.overlaps(b))
    }

    /// In microseconds.
    pub(crate) fn middle(&self) -> Option<i64> {
        self.span.map(|span| span.middle().micros())
    }
}

/// The tracks of each camera among `members`, by camera.
pub(crate) fn by_camera(tracks: &[Track], members: &[usize]) -> Vec<Vec<usize>> {
    let mut members = members.to_vec();
    members.sort_by_key(|&at| tracks[at].camera);
    members.chunk_by(|&a, &b| tracks[a].camera == tracks[b].camera).map(<[_]>::to_vec).collect()
}
