//! Where and when a homography can be trusted.

use std::array::from_fn;

use reid_core::{Span, Time};

use super::homography::{Matrix3, Spot, inverse, times};
use super::view::{Step, View, time_of};

/// Trust fades between these numbers of standard deviations from the middle of the matches. The
/// corners of an evenly used rectangle lie at 2.45.
const FADE: [f64; 2] = [2.5, 4.0];

/// The matches that must go missing before a floor falls silent, or turn up before it speaks again.
const SWITCH: f64 = 12.0;

/// The least share of the possible matches that a floor has to make.
const LEAST_RATE: f64 = 0.25;

/// The ellipse in one view where matches were seen: the inverse of their moments about `(x, y, 1)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Region(pub Matrix3);

impl Region {
    pub(super) fn of(spots: impl ExactSizeIterator<Item = Spot>) -> Option<Self> {
        let (count, mut moments) = (spots.len() as f64, [[0.0; 3]; 3]);
        for spot in spots {
            let p = [spot.x, spot.y, 1.0];
            moments = from_fn(|i| from_fn(|j| moments[i][j] + p[i] * p[j] / count));
        }
        inverse(&moments).map(Self)
    }

    /// From 1 among the matches to 0 far beyond them.
    pub(super) fn trust(&self, spot: Spot) -> f64 {
        let [x, y, rest] = times(&self.0, [spot.x, spot.y, 1.0]);
        let deviations = (x * spot.x + y * spot.y + rest - 1.0).max(0.0).sqrt();
        ((FADE[1] - deviations) / (FADE[1] - FADE[0])).clamp(0.0, 1.0)
    }
}

/// For each tick of the first view, by how much its matches exceed half of the usual rate.
/// `matches` holds their ticks in order, and the second view is `lag` ticks ahead.
pub(super) fn surplus(
    [a, b]: [&View<'_>; 2],
    regions: &[Region; 2],
    lag: i64,
    matches: &[i64],
) -> Vec<(i64, f64)> {
    let inside = |side: usize, steps: &[Step]| {
        steps.iter().map(|step| regions[side].trust(step.spot)).sum::<f64>()
    };
    // There can be as many matches as the emptier region has people.
    let possible =
        |now: &[Step]| (now[0].tick, inside(0, now).min(inside(1, b.around(now[0].tick + lag, 0))));
    let possible: Vec<_> = a
        .steps
        .chunk_by(|a, b| a.tick == b.tick)
        .map(possible)
        .filter(|(_, count)| *count > 0.0)
        .collect();
    let rate = matches.len() as f64 / possible.iter().map(|(_, count)| count).sum::<f64>();
    let needed = (rate / 2.0).clamp(LEAST_RATE, 0.5);
    let before = |tick: i64| matches.partition_point(|other| *other < tick) as f64;
    possible
        .into_iter()
        .map(|(tick, count)| (tick, before(tick + 1) - before(tick) - needed * count))
        .collect()
}

/// The spans in which matches go missing, given the [`surplus`] of each tick.
///
/// The Viterbi algorithm picks the spans whose loss outweighs the cost of switching. One that
/// reaches an end of the recording goes on beyond it.
pub(super) fn silences(surplus: &[(i64, f64)]) -> Vec<Span> {
    // By how much the best path that speaks at each tick leads the best one that is silent.
    let mut lead = SWITCH;
    let advance = |(_, surplus): &(i64, f64)| {
        lead = lead.clamp(-SWITCH, SWITCH) + surplus;
        lead
    };
    let leads: Vec<_> = surplus.iter().map(advance).collect();
    let (mut spans, mut end) = (Vec::new(), (lead < 0.0).then_some(Time::MAX));
    for (i, &lead) in leads.iter().enumerate().rev() {
        // A silence takes in the idle time around it, since the camera may have moved at any point.
        match end {
            Some(until) if lead > SWITCH => {
                spans.push(Span::between(time_of(surplus[i].0), until));
                end = None;
            }
            None if lead < -SWITCH => end = surplus.get(i + 1).map(|next| time_of(next.0)),
            _ => {}
        }
    }
    spans.extend(end.map(|until| Span::between(Time::MIN, until)));
    spans.reverse();
    spans
}
