//! Takes the evidence between tracklets to the pieces into which they were cut.
//!
//! A crop stands for the time until its track's next one. Where that shows somebody else, the person
//! has gone on in another track meanwhile, and must not seem to be seen beside themselves.

use reid_core::{FittedCue, Result, Span, Tracklet};

use super::graph::{Edge, Graph, checked};
use super::pieces::Pieces;

/// The `graph` that `cue` gives for `tracklets`, between their `pieces`. `owners` has each one's piece.
pub(super) fn between_pieces(
    (cue, graph): (&dyn FittedCue, &Graph),
    tracklets: &[Tracklet],
    (pieces, owners): (&Pieces, &[usize]),
) -> Result<Graph> {
    let last_of_piece = |at: usize| pieces.ranges[owners[at]].end - 1;
    let start = |at: usize| tracklets[at].span().map(Span::start);
    let ended_early = |at: usize, other: usize| {
        let (own, next) = (&tracklets[at], tracklets.get(at + 1)?);
        let is_cut = at == last_of_piece(at) && own.track() == next.track();
        // A piece that ends before the next crop could otherwise be one person with both sides of the cut.
        let goes_on = start(last_of_piece(other)) >= start(at + 1);
        (is_cut && goes_on && own.sightings().is_empty())
            .then(|| own.clone().with_span(start(at).map(Span::from)))
    };
    let edge = |([a, b], log_odds): Edge| {
        let log_odds = match [ended_early(a, b), ended_early(b, a)] {
            [None, None] => log_odds,
            [first, second] => {
                let first = first.as_ref().unwrap_or(&tracklets[a]);
                checked(cue, cue.log_odds(first, second.as_ref().unwrap_or(&tracklets[b])))?
            }
        };
        Ok(([owners[a], owners[b]], log_odds))
    };
    Ok(Graph::new(pieces.len(), graph.edges().map(edge).collect::<Result<Vec<_>>>()?))
}
