//! Where corrections cut the tracks that they name.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use reid_core::{Correction, Stretch, Time};

use super::leg::SLACK;
use super::proposal::Proposal;

/// What the corrections say of one track.
#[derive(Default)]
pub(super) struct Mentions {
    /// Where their stretches start, and where the track is cut for them.
    pub(super) starts: Vec<Time>,
    pub(super) cuts: Vec<Time>,
    /// The places of the track's legs.
    pub(super) legs: Vec<usize>,
}

/// The moments that `stretch` covers, given where the stretches of its track start.
pub(super) fn moments(stretch: &Stretch, starts: &[Time]) -> RangeInclusive<Time> {
    let last = |end: Time| match stretch.start() != Some(end) && starts.contains(&end) {
        true => Time::from_micros(end.shifted(-SLACK).micros() - 1),
        false => end.shifted(SLACK),
    };
    let first = stretch.start().map_or(Time::MIN, |start| start.shifted(-SLACK));
    first..=stretch.end().map_or(Time::MAX, last)
}

pub(super) fn mentions<'a>(
    proposal: &'a Proposal,
    corrections: &'a [Correction],
) -> HashMap<(&'a str, &'a str), Mentions> {
    let mut tracks = HashMap::<_, Mentions>::new();
    let stretches = || corrections.iter().flat_map(Correction::stretches);
    for own in stretches() {
        tracks.entry((own.camera(), own.track())).or_default().starts.extend(own.start());
    }
    for own in stretches() {
        let Mentions { starts, cuts, .. } = tracks.entry((own.camera(), own.track())).or_default();
        let (first, last) = moments(own, starts).into_inner();
        cuts.extend([first, Time::from_micros(last.micros() + 1)]);
        cuts.sort_unstable();
        cuts.dedup();
    }
    for (place, leg) in proposal.legs.iter().enumerate() {
        tracks.entry((leg.camera(), leg.track())).and_modify(|own| own.legs.push(place));
    }
    tracks
}
