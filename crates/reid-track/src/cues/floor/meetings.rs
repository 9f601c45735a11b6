//! Pairs of tracks that two cameras show at once, and how well a homography explains them.

use std::ops::Range;

use super::homography::{Homography, Spot};
use super::view::{Step, TICK, View, ticks};

/// Two tracks agree if they stay within this many body heights on average: a shoulder's width.
pub(super) const SAME_SPOT: f64 = 0.25;

/// A meeting is cut into parts of at most this many ticks, because trackers swap people.
const LONGEST: usize = 10;

/// Shorter meetings agree by chance too often.
const SHORTEST: usize = 3;

/// A step of each camera at one tick.
pub(super) type Pair<'a> = [&'a Step; 2];

/// All meetings at one offset of the clocks. A meeting is a run of pairs from two tracks.
pub(super) struct Meetings<'a> {
    pairs: Vec<Pair<'a>>,
    runs: Vec<Range<usize>>,
    lag: i64,
    /// The seconds by which the offset exceeds the whole ticks of `lag`.
    pub rest: f64,
}

impl<'a> Meetings<'a> {
    pub(super) fn new(steps: &'a [Step], other: &'a View<'_>, offset: f64) -> Self {
        let lag = ticks(offset);
        let mut pairs = Vec::new();
        for now in steps.chunk_by(|a, b| a.tick == b.tick) {
            let others = other.around(now[0].tick + lag, 0);
            pairs.extend(now.iter().flat_map(|a| others.iter().map(move |b| [a, b])));
        }
        pairs.sort_by_cached_key(|[a, b]| (a.track, b.track));
        let (mut runs, mut start) = (Vec::new(), 0);
        for run in pairs
            .chunk_by(|[a, b], [c, d]| (a.track, b.track, a.tick + 1) == (c.track, d.track, c.tick))
        {
            let parts = run.len().div_ceil(LONGEST);
            let cut = |part: usize| start + part * run.len() / parts;
            runs.extend(
                (0..parts).map(|part| cut(part)..cut(part + 1)).filter(|run| run.len() >= SHORTEST),
            );
            start += run.len();
        }
        Self { pairs, runs, lag, rest: offset - lag as f64 * TICK }
    }

    pub(super) fn offset(&self) -> f64 {
        self.lag as f64 * TICK + self.rest
    }

    /// Changes the offset, and pairs the steps anew only if other ticks are nearer by now.
    pub(super) fn shift(&mut self, seconds: f64, steps: &'a [Step], other: &'a View<'_>) {
        self.rest += seconds;
        if self.rest.abs() > TICK / 2.0 {
            *self = Self::new(steps, other, self.offset());
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[Pair<'a>]> {
        self.runs.iter().map(|run| &self.pairs[run.clone()])
    }

    /// Where the two stand at one moment.
    pub(super) fn spots(&self, [a, b]: Pair<'_>) -> [Spot; 2] {
        [a.spot, b.after(self.rest)]
    }

    /// From 1 if the tracks coincide down to 0, or `None` if they do not agree.
    pub(super) fn agreement(&self, meeting: &[Pair<'_>], homography: &Homography) -> Option<f64> {
        // Nearly all meetings are of strangers, and one look in one direction dismisses those.
        let [a, b] = self.spots(meeting[meeting.len() / 2]);
        let mapped = homography.forward(a)?;
        if b.distance(mapped) > 2.0 * SAME_SPOT
            || !(0.67..1.5).contains(&(mapped.height / b.height))
        {
            return None;
        }
        let each = meeting.iter().map(|pair| homography.distance(self.spots(*pair)));
        let mean = each.sum::<Option<f64>>()? / meeting.len() as f64;
        (mean < SAME_SPOT).then_some(1.0 - mean / SAME_SPOT)
    }

    /// The seconds of the meetings, each weighed by its agreement.
    pub(super) fn score(&self, homography: &Homography) -> f64 {
        let each =
            self.iter().filter_map(|m| Some(m.len() as f64 * self.agreement(m, homography)?));
        each.sum::<f64>() * TICK
    }

    /// The pairs that show one person. A step goes to the meeting that agrees best.
    pub(super) fn matches(&self, homography: &Homography) -> Vec<Pair<'a>> {
        let mut agreed: Vec<_> =
            self.iter().filter_map(|m| Some((self.agreement(m, homography)?, m))).collect();
        agreed.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut matches: Vec<Pair<'a>> = Vec::new();
        let mut ranked: Vec<_> =
            agreed.iter().flat_map(|(_, meeting)| meeting.iter().copied()).collect();
        ranked.sort_by_key(|[a, _]| a.tick);
        for [a, b] in ranked {
            let mut rivals = matches.iter().rev().take_while(|[c, _]| c.tick == a.tick);
            if !rivals.any(|[c, d]| c.track == a.track || d.track == b.track) {
                matches.push([a, b]);
            }
        }
        matches
    }
}
