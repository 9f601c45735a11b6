//! Pieces that were stitched together.

use super::agglomerate::Merge;
use super::pieces::Piece;
use crate::people::People;
use crate::{Look, Span, Track};

#[derive(Debug)]
pub(super) struct Walk {
    /// The longest, which stands for all.
    pub(super) piece: usize,
    pub(super) track: Track,
    pub(super) look: Look,
}

impl Walk {
    pub(super) fn all_of(pieces: &[Piece], stitches: &[Merge]) -> Vec<Self> {
        let unnamed = pieces.iter().map(|piece| Track { person: None, ..piece.track });
        let mut stitched = People::new(&Vec::from_iter(unnamed));
        stitches.iter().for_each(|stitch| stitched.join(stitch.ends[0], stitch.ends[1]));
        let walk = |own: Vec<usize>| {
            let weight = |at: &usize| pieces[*at].look.weight;
            let piece = *own.iter().max_by(|a, b| weight(a).total_cmp(&weight(b)))?;
            let span = own.iter().filter_map(|&at| pieces[at].track.span).reduce(Span::with);
            let look = Look::pooled(own.iter().map(|&at| &pieces[at].look));
            Some(Self { piece, track: Track { span, ..pieces[piece].track }, look })
        };
        stitched.groups().into_iter().filter_map(walk).collect()
    }
}
