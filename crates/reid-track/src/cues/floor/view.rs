//! What one camera sees of people who walk, at regular ticks of its clock.

use std::collections::BTreeMap;

use reid_core::{Time, Tracklet};

use super::homography::Spot;

/// The seconds between ticks, and between the frames of the slowest camera.
pub(super) const TICK: f64 = 0.5;

/// A step is fitted to the boxes within this many seconds: three of them at the slowest rate.
const SMOOTHING: f64 = 1.5 * TICK;

/// Somebody walks if they get this many body heights from three ticks before to three ticks after.
const LEAST_TRAVEL: f64 = 0.3;

/// Somebody who walks, at one tick.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub tick: i64,
    /// The number of the track within its view.
    pub track: usize,
    pub spot: Spot,
    /// In pixels a second.
    pub velocity: [f64; 2],
    /// What smoothing took from the nearest box, in pixels.
    pub jitter: [f64; 2],
}

impl Step {
    /// Fits a line to the boxes of a track around `tick`, if they lie on both sides of it.
    fn fit(boxes: &[(Time, Spot)], tick: i64, track: usize) -> Option<Self> {
        let now = time_of(tick);
        let boxes = &boxes[boxes.partition_point(|(time, _)| now - *time > SMOOTHING)..];
        let boxes = &boxes[..boxes.partition_point(|(time, _)| *time - now <= SMOOTHING)];
        let (first, last) = (boxes.first()?.0, boxes.last()?.0);
        if first > now || last < now || last - first < TICK / 2.0 {
            return None;
        }
        let mean = |value: &dyn Fn(f64, &Spot) -> f64| {
            let each = boxes.iter().map(|(time, spot)| value(*time - now, spot));
            each.sum::<f64>() / boxes.len() as f64
        };
        let middle = mean(&|time, _| time);
        let variance = mean(&|time, _| (time - middle).powi(2));
        let line = |value: fn(&Spot) -> f64| {
            let slope = mean(&|time, spot| (time - middle) * value(spot)) / variance;
            (mean(&|_, spot| value(spot)) - slope * middle, slope)
        };
        let ((x, across), (y, down)) = (line(|spot| spot.x), line(|spot| spot.y));
        let spot = Spot { x, y, height: mean(&|_, spot| spot.height) };
        let (time, seen) =
            boxes.iter().min_by_key(|(time, _)| time.micros().abs_diff(now.micros()))?;
        let jitter = [seen.x - x - across * (*time - now), seen.y - y - down * (*time - now)];
        Some(Self { tick, track, spot, velocity: [across, down], jitter })
    }

    /// The spot a few `seconds` later.
    pub(super) fn after(&self, seconds: f64) -> Spot {
        let [across, down] = self.velocity;
        Spot { x: self.spot.x + across * seconds, y: self.spot.y + down * seconds, ..self.spot }
    }
}

/// The nearest whole number of ticks.
pub(super) fn ticks(seconds: f64) -> i64 {
    (seconds / TICK).round() as i64
}

pub(super) fn time_of(tick: i64) -> Time {
    Time::from_micros(tick.saturating_mul((TICK * 1e6) as i64))
}

/// The steps that one camera sees. Whatever stands still is left out: it fits any clock.
#[derive(Debug)]
pub(super) struct View<'a> {
    pub camera: &'a str,
    /// The usual seconds between two boxes of a track.
    pub frame: f64,
    /// In order of time.
    pub steps: Vec<Step>,
}

impl<'a> View<'a> {
    /// The views of all cameras, sorted by name.
    pub(super) fn all(tracklets: &'a [Tracklet]) -> Vec<Self> {
        let mut cameras = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for tracklet in tracklets {
            let boxes = tracklet.sightings().iter().filter_map(|s| Some((s.time(), Spot::of(*s)?)));
            let tracks = cameras.entry(tracklet.camera()).or_default();
            tracks.entry(tracklet.track()).or_default().extend(boxes);
        }
        let view = |(camera, tracks): (_, BTreeMap<_, _>)| {
            Self::new(camera, tracks.into_values().collect())
        };
        cameras.into_iter().map(view).collect()
    }

    fn new(camera: &'a str, mut tracks: Vec<Vec<(Time, Spot)>>) -> Self {
        // Sorting by content makes the result independent of the order and numbers of tracks.
        let key = |(time, spot): &(Time, Spot)| (*time, spot.x.to_bits(), spot.y.to_bits());
        tracks.iter_mut().for_each(|boxes| boxes.sort_by_key(key));
        tracks.sort_by(|a, b| a.iter().map(key).cmp(b.iter().map(key)));
        let gaps = tracks.iter().flat_map(|boxes| boxes.windows(2).map(|two| two[1].0 - two[0].0));
        let frame =
            median(gaps.filter(|gap| *gap > 0.0).collect()).map_or(TICK, |gap| gap.min(TICK));
        let mut steps = Vec::new();
        for (track, boxes) in tracks.iter().enumerate() {
            let mut seen: Vec<_> = boxes.iter().map(|(time, _)| ticks(time.seconds())).collect();
            seen.dedup();
            let all: Vec<_> =
                seen.iter().filter_map(|&tick| Step::fit(boxes, tick, track)).collect();
            for run in all.chunk_by(|a, b| a.tick + 1 == b.tick) {
                let travel = |i: usize| {
                    run[i.saturating_sub(3)].spot.distance(run[(i + 3).min(run.len() - 1)].spot)
                };
                steps.extend((0..run.len()).filter(|&i| travel(i) > LEAST_TRAVEL).map(|i| run[i]));
            }
        }
        steps.sort_by_key(|step| step.tick);
        Self { camera, frame, steps }
    }

    /// The same view without the steps before `time`.
    pub(super) fn since(&self, time: Time) -> Self {
        let first = self.steps.partition_point(|step| time_of(step.tick) < time);
        Self { steps: self.steps[first..].to_vec(), ..*self }
    }

    /// The steps no more than `reach` ticks from `tick`.
    pub(super) fn around(&self, tick: i64, reach: i64) -> &[Step] {
        let later = &self.steps[self.steps.partition_point(|step| step.tick < tick - reach)..];
        &later[..later.partition_point(|step| step.tick <= tick + reach)]
    }
}

pub(super) fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
