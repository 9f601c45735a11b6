//! One person's time on the site: their stays, and their walks from place to place.

use reid_core::Span;

use crate::counts::median;

/// Somebody who is out of sight for no more seconds than this has only been lost by the tracker.
pub(crate) const SHORT_LOSS: f64 = 5.0;

/// A scrap holds less than this share of the time for which a stay is in view.
const SCRAP_SHARE: f64 = 0.05;

/// A sighting is short if it lasts a quarter of its camera's usual visit, held to these seconds.
const SHORT: [f64; 2] = [0.5, 2.0];

/// An unbroken time in one place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Presence {
    pub(crate) span: Span,
    pub(crate) place: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Walk {
    pub(crate) places: [usize; 2],
    /// From leaving to arriving.
    pub(crate) span: Span,
}

/// Joins spans that are at most `gap` seconds apart. The result is in order of time.
pub(crate) fn joined(spans: impl IntoIterator<Item = Span>, gap: f64) -> Vec<Span> {
    let mut spans = Vec::from_iter(spans);
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let is_near = next.start() - kept.end() <= gap;
        if is_near {
            *kept = kept.with(*next);
        }
        is_near
    });
    spans
}

/// Bridges the short losses within each place. The result is in order of time.
pub(crate) fn bridged(mut presences: Vec<Presence>) -> Vec<Presence> {
    presences.sort_unstable_by_key(|presence| presence.place);
    let places = presences.chunk_by(|a, b| a.place == b.place).flat_map(|own| {
        let spans = joined(own.iter().map(|presence| presence.span), SHORT_LOSS);
        spans.into_iter().map(|span| Presence { span, place: own[0].place })
    });
    let mut bridged = Vec::from_iter(places);
    bridged.sort_unstable();
    bridged
}

/// Those of `presences`, which are in order of time, that start within `span`.
pub(crate) fn within(presences: &[Presence], span: Span) -> &[Presence] {
    let first = presences.partition_point(|own| own.span.start() < span.start());
    &presences[first..presences.partition_point(|own| own.span.start() <= span.end())]
}

/// The stays of somebody who was `in_view` of cameras whose visits last `usual_seconds`. More than
/// `absence` seconds out of sight end a stay.
pub(crate) fn stays(in_view: &[Presence], usual_seconds: &[f64], absence: f64) -> Vec<Span> {
    let sightings = joined(in_view.iter().map(|presence| presence.span), SHORT_LOSS);
    let stays = sightings.chunk_by(|a, b| b.start() - a.end() <= absence).map(|mut sightings| {
        let seen: f64 = sightings.iter().map(|span| span.seconds()).sum();
        // Too little of a track to tell who it is, and yet it would set the arrival or departure.
        let is_scrap = |span: Span| {
            let is_short = |own: &Presence| {
                span.seconds() < (usual_seconds[own.place] / 4.0).clamp(SHORT[0], SHORT[1])
            };
            span.seconds().max(SHORT[0]) < SCRAP_SHARE * seen
                && within(in_view, span).iter().all(is_short)
        };
        loop {
            sightings = match sightings {
                [first, rest @ ..] if !rest.is_empty() && is_scrap(*first) => rest,
                [rest @ .., last] if !rest.is_empty() && is_scrap(*last) => rest,
                _ => return sightings[0].with(sightings[sightings.len() - 1]),
            };
        }
    });
    stays.collect()
}

/// A stay's dwell, and how much of the stay vouches for it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Timed {
    pub(crate) dwell: f64,
    pub(crate) seconds_present: f64,
    pub(crate) has_gaps: bool,
}

/// The sorted dwells of all stays but those that are only scraps with gaps between them. Such a stay
/// is mostly bits of other people's tracks, and its length means nothing.
pub(crate) fn sound_dwells(stays: &[Timed]) -> Vec<f64> {
    let sorted = |mut values: Vec<f64>| {
        values.sort_unstable_by(f64::total_cmp);
        values
    };
    let usual = median(&sorted(stays.iter().map(|stay| stay.seconds_present).collect()));
    let least = SCRAP_SHARE * usual.unwrap_or(0.0);
    let sound = stays.iter().filter(|stay| !stay.has_gaps || stay.seconds_present >= least);
    sorted(sound.map(|stay| stay.dwell).collect())
}

/// The walks between the presences of one stay, which are in order of time.
///
/// Where views adjoin, somebody is briefly in both. That is a walk if they are longer in each
/// alone, and otherwise they are in two places at once.
pub(crate) fn walks(presences: &[Presence]) -> Vec<Walk> {
    let Some((mut last, rest)) = presences.split_first() else { return Vec::new() };
    let mut walks = Vec::new();
    for next in rest {
        let (from, to) = (last.span, next.span);
        if to.end() <= from.end() {
            continue;
        }
        let in_both = from.end() - to.start();
        let in_one = (to.start() - from.start()).min(to.end() - from.end());
        if last.place != next.place && in_both < in_one.min(SHORT_LOSS) {
            let span = Span::between(from.end().min(to.start()), to.start());
            walks.push(Walk { places: [last.place, next.place], span });
        }
        last = next;
    }
    walks
}
