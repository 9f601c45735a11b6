//! What there is to link, and what is known of it.

use crate::people::People;
use crate::{Gauge, Look, Motion, Span, Timetable, Track};

/// A frame, or a short run of frames, that shows one person.
#[derive(Debug, Clone)]
pub struct Shot {
    /// Its place among the tracks. A track's shots follow each other, in order of time.
    pub track: usize,
    /// When.
    pub span: Option<Span>,
    /// What it looks like.
    pub look: Look,
    /// Where, if boxes are known.
    pub motion: Option<Motion>,
}

/// Tracks to be linked.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// In order of camera. Each has a shot.
    pub tracks: &'a [Track],
    /// Track after track.
    pub shots: &'a [Shot],
    /// Compares the shots' looks.
    pub gauge: Gauge<'a>,
    /// The travel times, as far as they are known and wanted.
    pub timetable: &'a Timetable,
    /// Pairs of tracks that are one person, none of which is ruled out otherwise.
    pub same: &'a [[usize; 2]],
    /// Pairs of tracks that are not.
    pub different: &'a [[usize; 2]],
    /// Each unit asks for `e` times the odds before anything is joined.
    pub caution: f32,
    /// The distance that strangers seldom reach among so many others, if the model is calibrated.
    pub threshold: &'a (dyn Fn(usize) -> Option<f32> + Sync),
}

impl std::fmt::Debug for Problem<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Problem({} tracks)", self.tracks.len())
    }
}

impl Problem<'_> {
    pub(super) fn differ(&self, a: usize, b: usize) -> bool {
        are_paired(self.different, a, b)
    }
}

/// The first of the pairs `same` that goes against the others, the names, the pairs `different`, or
/// one camera seeing two tracks at once.
pub fn contradiction(
    tracks: &[Track],
    same: &[[usize; 2]],
    different: &[[usize; 2]],
) -> Option<usize> {
    let excludes =
        |a: usize, b: usize| tracks[a].is_beside(&tracks[b]) || are_paired(different, a, b);
    let mut people = People::new(tracks);
    same.iter().position(|&[a, b]| {
        if people.can_join(a, b, excludes) {
            people.join(a, b);
        }
        people.of(a) != people.of(b)
    })
}

fn are_paired(pairs: &[[usize; 2]], a: usize, b: usize) -> bool {
    pairs.iter().any(|pair| *pair == [a, b] || *pair == [b, a])
}
