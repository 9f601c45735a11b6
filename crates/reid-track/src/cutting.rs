//! Cuts tracks into tracklets, and says which of their boxes show a person well.
//!
//! A piece of about a second that spans no gap nearly always shows one person, so there is no need
//! to find a tracker's mistakes first.

use std::collections::BTreeMap;
use std::ops::Range;

use reid_core::{BoundingBox, ScoredBox, Sighting, Time};

use crate::statistics::{median, quantile};

pub(crate) const TRACKLET_SECONDS: f64 = 1.0;

/// After a longer gap than this a tracker may have picked up somebody else.
pub(crate) const LONGEST_BLINK: f64 = 0.3;

/// A box that is less than this many times as high as it is wide shows only a part of somebody.
const LEAST_ASPECT: f32 = 1.8;

/// A box that ends within this share of the frame from its lower edge is cut off there.
const EDGE_SHARE: f32 = 0.015;

/// The surest tenth of a recording's boxes count as at least this sure.
pub(crate) const HIGH_CONFIDENCE: f32 = 0.8;

/// Two crops show each tracklet of a track that has up to this many, and one of a longer track.
const MOST_SHOWN_TWICE: usize = 30;

/// Where crops are thinned, none is spent on less clear sight than this.
const FAINTEST_SECONDS: f32 = 0.1;

/// A box that a tracker follows in one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackedBox {
    track: u64,
    time: Time,
    bounds: BoundingBox,
    confidence: f32,
    has_crop: bool,
}

impl TrackedBox {
    /// `track` is the tracker's number.
    pub fn new(track: u64, time: Time, bounds: BoundingBox) -> Self {
        Self { track, time, bounds, confidence: 1.0, has_crop: true }
    }

    /// Sets the detector's confidence. One that is no probability, such as -1, says nothing.
    #[must_use]
    pub fn with_confidence(self, confidence: f32) -> Self {
        let is_probability = confidence > 0.0 && confidence <= 1.0;
        Self { confidence: if is_probability { confidence } else { 1.0 }, ..self }
    }

    /// Sets whether its pixels can be had, as by default they can. Only such a box is shown.
    #[must_use]
    pub fn with_crop(self, has_crop: bool) -> Self {
        Self { has_crop, ..self }
    }
}

/// A tracklet before its crops are described.
#[derive(Debug, Clone, PartialEq)]
pub struct Cut {
    track: u64,
    boxes: Vec<usize>,
    shown: Vec<usize>,
    sightings: Vec<Sighting>,
    clear_seconds: f32,
    is_after_gap: bool,
}

impl Cut {
    /// The tracker's number.
    pub fn track(&self) -> u64 {
        self.track
    }

    /// The places of its boxes, in order of time.
    pub fn boxes(&self) -> &[usize] {
        &self.boxes
    }

    /// The places of the one or two that show it best.
    pub fn shown(&self) -> &[usize] {
        &self.shown
    }

    /// The seconds for which it shows a whole person, and nobody in front.
    pub fn clear_seconds(&self) -> f32 {
        self.clear_seconds
    }

    /// Whether any of its boxes is in a frame of this width and height. A tracker may go on predicting
    /// a box after its person has left.
    pub fn is_inside(&self, [width, height]: [usize; 2]) -> bool {
        let frame = BoundingBox::new(0.0, 0.0, width as f32, height as f32);
        self.sightings.iter().any(|own| frame.shared_area(own.bounds()) > 0.0)
    }

    /// Its boxes, in frames that are `frame_height` pixels high.
    pub fn sightings(&self, frame_height: usize) -> Vec<Sighting> {
        let with_feet = |own: &Sighting| own.with_feet(shows_feet(own.bounds(), frame_height));
        self.sightings.iter().map(with_feet).collect()
    }
}

/// A track's boxes: the place and the clarity of each, and the same as sightings.
type Followed = (Vec<(usize, f32)>, Vec<Sighting>);

/// Cuts the `boxes` of one recording, which come in any order. The result is track after track.
pub fn cut(boxes: &[TrackedBox]) -> Vec<Cut> {
    let mut order = Vec::from_iter(0..boxes.len());
    order.sort_by_key(|&at| (boxes[at].time, boxes[at].bounds.bounds().map(f32::to_bits)));
    let scale = confidence_scale(boxes);
    let mut tracks = BTreeMap::<_, Followed>::new();
    for frame in order.chunk_by(|&a, &b| boxes[a].time == boxes[b].time) {
        let bounds = Vec::from_iter(frame.iter().map(|&at| boxes[at].bounds));
        for (place, &at) in frame.iter().enumerate() {
            let (own, (overlap, clarity)) = (boxes[at], among_others(&bounds, place));
            let (places, sightings) = tracks.entry(own.track).or_default();
            places.push((at, clarity * (scale * own.confidence).min(1.0)));
            sightings.push(Sighting::new(own.time, own.bounds).with_overlap(overlap));
        }
    }
    let step = frame_seconds(tracks.values().map(|(_, sightings)| &sightings[..])).unwrap_or(1.0);
    let of_track = |(track, (places, sightings)): (u64, Followed)| {
        let ranges = tracklets(&sightings, step);
        let may_show_two = ranges.len() <= MOST_SHOWN_TWICE;
        ranges.into_iter().map(move |range| {
            let own = &places[range.clone()];
            let is_long = own.len() as f64 * step > 0.6 * TRACKLET_SECONDS;
            let parts = own.chunks(own.len().div_ceil(1 + usize::from(may_show_two && is_long)));
            let gap = range
                .start
                .checked_sub(1)
                .map(|last| sightings[last + 1].time() - sightings[last].time());
            Cut {
                track,
                is_after_gap: gap.is_some_and(|gap| gap > longest_blink(step)),
                boxes: own.iter().map(|own| own.0).collect(),
                shown: parts.filter_map(|part| clearest(part, |at| boxes[at].has_crop)).collect(),
                sightings: sightings[range].to_vec(),
                clear_seconds: step as f32 * own.iter().map(|own| own.1).sum::<f32>(),
            }
        })
    };
    tracks.into_iter().flat_map(of_track).collect()
}

/// The boxes that show each of a track's `cuts`. With a `thinning` above 1, only the clearest of so
/// many is shown, by one box. Each run between gaps has its own, as it may be of somebody else.
pub fn thinned(cuts: &[Cut], thinning: usize) -> Vec<&[usize]> {
    if thinning <= 1 {
        return cuts.iter().map(Cut::shown).collect();
    }
    let runs = cuts.chunk_by(|_, next| !next.is_after_gap);
    let parts = runs.flat_map(|run| run.chunks(run.len().div_ceil(run.len().div_ceil(thinning))));
    let mut shown = Vec::new();
    for part in parts {
        let is_seen = part.iter().map(Cut::clear_seconds).sum::<f32>() >= FAINTEST_SECONDS;
        let places = (0..part.len()).filter(|&at| is_seen && !part[at].shown.is_empty());
        let clearest =
            places.max_by(|&a, &b| part[a].clear_seconds.total_cmp(&part[b].clear_seconds));
        shown
            .extend((0..part.len()).map(|at| &part[at].shown[..usize::from(Some(at) == clearest)]));
    }
    shown
}

/// Some detectors are never very sure, and their people must not all become scraps.
fn confidence_scale(boxes: &[TrackedBox]) -> f32 {
    quantile(boxes.iter().map(|own| own.confidence).collect(), 0.9)
        .map_or(1.0, |high| (HIGH_CONFIDENCE / high).max(1.0))
}

/// Of boxes that are about as clear, the one in the middle.
fn clearest(boxes: &[(usize, f32)], has_crop: impl Fn(usize) -> bool) -> Option<usize> {
    let merit = |&at: &usize| boxes[at].1 - 1e-3 * at.abs_diff(boxes.len() / 2) as f32;
    let candidates = (0..boxes.len()).filter(|&at| has_crop(boxes[at].0));
    candidates.max_by(|a, b| merit(a).total_cmp(&merit(b))).map(|at| boxes[at].0)
}

/// How well each of one frame's `boxes` shows a whole person, from 0 to 1.
pub fn clarities(boxes: &[ScoredBox]) -> Vec<f32> {
    let bounds = Vec::from_iter(boxes.iter().map(|own| own.bounds()));
    (0..boxes.len()).map(|at| among_others(&bounds, at).1 * boxes[at].confidence()).collect()
}

/// For the box at `place` among those of a frame: its greatest intersection over union with another,
/// and from 0 to 1 how much of a whole person it shows. Whoever's feet are lower stands in front.
pub(crate) fn among_others(boxes: &[BoundingBox], place: usize) -> (f32, f32) {
    let (own, mut most, mut hidden) = (boxes[place], 0.0_f32, 0.0_f32);
    for (_, &other) in boxes.iter().enumerate().filter(|&(other, _)| other != place) {
        most = most.max(own.overlap(other));
        if bottom(other) > bottom(own) {
            hidden = hidden.max(own.shared_area(other) / own.area());
        }
    }
    let [.., width, height] = own.bounds();
    let whole = (height / width.max(1.0) / LEAST_ASPECT).clamp(0.0, 1.0);
    (most, (1.0 - hidden).powi(2) * whole)
}

pub(crate) fn shows_feet(bounds: BoundingBox, frame_height: usize) -> bool {
    bottom(bounds) < (1.0 - EDGE_SHARE) * frame_height as f32
}

fn bottom(bounds: BoundingBox) -> f32 {
    let [_, top, _, height] = bounds.bounds();
    top + height
}

/// The usual seconds from one box of a track to the next, if any of `tracks` has two.
pub(crate) fn frame_seconds<'a>(tracks: impl IntoIterator<Item = &'a [Sighting]>) -> Option<f64> {
    let steps = tracks.into_iter().flat_map(<[_]>::array_windows);
    let steps = steps.map(|[a, b]| (b.time() - a.time()) as f32).filter(|&step| step > 0.0);
    median(steps.collect()).map(f64::from)
}

pub(crate) fn longest_blink(frame_seconds: f64) -> f64 {
    LONGEST_BLINK.max(1.5 * frame_seconds)
}

/// The places of each tracklet among a track's `sightings`, which are in order of time and usually
/// `frame_seconds` apart.
fn tracklets(sightings: &[Sighting], frame_seconds: f64) -> Vec<Range<usize>> {
    let blink = longest_blink(frame_seconds);
    let (mut tracklets, mut start) = (Vec::new(), 0);
    for run in sightings.chunk_by(|a, b| b.time() - a.time() <= blink) {
        let seconds = run[run.len() - 1].time() - run[0].time();
        // Two boxes at least, so that it has a speed.
        let count = ((seconds / TRACKLET_SECONDS).round() as usize).min(run.len() / 2).max(1);
        let edge = |part: usize| start + part * run.len() / count;
        tracklets.extend((0..count).map(|part| edge(part)..edge(part + 1)));
        start += run.len();
    }
    tracklets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tracklets_last_about_a_second_and_span_no_gap() {
        let at = |frame| Time::default().shifted(f64::from(frame) / 10.0);
        let bounds = BoundingBox::new(0.0, 0.0, 10.0, 30.0);
        let boxes = (0..30).chain(40..45).map(|frame| TrackedBox::new(7, at(frame), bounds));
        let cuts = cut(&Vec::from_iter(boxes));
        let expected = [0..10, 10..20, 20..30, 30..35].map(Vec::from_iter);
        assert!(cuts.iter().map(Cut::boxes).eq(&expected));
        assert_eq!([cuts[0].shown(), cuts[3].shown()], [&[2, 7][..], &[32]]);
        assert_eq!(thinned(&cuts, 4), [&[][..], &[], &[22], &[32]]);
        assert!(
            cuts[0].sightings(100)[0].feet().is_some() && cuts[0].sightings(30)[0].feet().is_none()
        );
    }

    #[test]
    fn a_timid_detectors_scale_of_confidence_does_not_matter() {
        let seconds = [0.1, 0.4].map(|confidence| {
            let bounds = BoundingBox::new(0.0, 0.0, 10.0, 30.0);
            let at = |frame| Time::default().shifted(f64::from(frame) / 10.0);
            let boxes = (0..10)
                .map(|frame| TrackedBox::new(1, at(frame), bounds).with_confidence(confidence));
            cut(&Vec::from_iter(boxes))[0].clear_seconds()
        });
        assert!(seconds.iter().all(|own| (own - 0.8).abs() < 1e-4), "{seconds:?}");
    }

    #[test]
    fn only_the_box_behind_loses_clarity() {
        let boxes = [(0.0, 0.0), (5.0, 0.1), (50.0, 0.0)];
        let boxes = boxes.map(|(left, top)| BoundingBox::new(left, top, 10.0, 30.0));
        let [behind, front, alone] = [0, 1, 2].map(|place| among_others(&boxes, place));
        assert!((behind.1 - 0.25).abs() < 0.01 && front.1 == 1.0);
        assert!((front.0 - 1.0 / 3.0).abs() < 0.01 && alone.0 == 0.0);
    }
}
