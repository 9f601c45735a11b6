//! Links tracks into people, all at once. The result is a pure function of its inputs.
//!
//! 1. A track is split into *pieces* where its looks change.
//! 2. Pieces on one camera are stitched into *walks* where looks, position and speed carry on.
//! 3. Walks are joined by average linkage on looks and travel times, as far as people seem to recur.

mod agglomerate;
mod linkage;
mod neighbors;
mod pieces;
mod problem;
mod stitch;
#[cfg(test)]
mod tests;
mod threshold;
mod walks;

use std::ops::Range;

use reid_core::{Context, Result};

use crate::people::People;
use crate::plain::confidence;
use agglomerate::Merge;
pub use problem::{Problem, Shot, contradiction};
use walks::Walk;

/// Who is who.
#[derive(Debug, Clone, PartialEq)]
pub struct Solution {
    /// The shots of each piece, in order.
    pub pieces: Vec<Range<usize>>,
    /// The pieces of each person.
    pub people: Vec<Vec<usize>>,
    /// Pairs of pieces whose joining made the people, each with a confidence from a half to 1.
    pub links: Vec<([usize; 2], f32)>,
}

impl Problem<'_> {
    /// Links them.
    pub fn solve(&self, cx: &Context) -> Result<Solution> {
        let norms = pieces::norms(self);
        let pieces = pieces::split(self, norms);
        let tracks = Vec::from_iter(pieces.iter().map(|piece| piece.track));
        let mut people = People::new(&tracks);
        let mut links = Vec::new();
        for pair in self.same {
            let [a, b] = pair.map(|track| pieces.partition_point(|piece| piece.origin < track));
            if people.of(a) != people.of(b) {
                people.join(a, b);
                links.push(Merge { ends: [a, b], margin: f32::INFINITY });
            }
        }
        let excludes = |a: usize, b: usize| {
            tracks[a].is_beside(&tracks[b]) || self.differ(pieces[a].origin, pieces[b].origin)
        };

        let stitches = stitch::stitch(self, &pieces, norms, &mut people, &excludes, cx)?;
        let walks = Walk::all_of(&pieces, &stitches);
        links.extend(stitches);
        links.extend(linkage::join(self, &walks, norms, &mut people, &excludes, cx)?);

        Ok(Solution {
            people: people.groups(),
            links: links.into_iter().map(|merge| (merge.ends, confidence(merge.margin))).collect(),
            pieces: pieces.iter().map(|piece| piece.shots.clone()).collect(),
        })
    }
}
