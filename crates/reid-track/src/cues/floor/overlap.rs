//! One pair of cameras that share a floor, and its evidence.

use std::f64::consts::{PI, SQRT_2};
use std::fmt;

use reid_core::{Sighting, Span, Time, Tracklet};

use super::homography::{Homography, Spot};
use super::meetings::{Meetings, Pair};
use super::support::{Region, silences, surplus};
use super::view::{View, median, ticks};

/// The least and greatest evidence of one second. Errors last, so frames are not independent.
const BOUNDS: [f64; 2] = [-5.0, 3.0];

/// The density of a stranger's place near a person, per square body height.
const STRANGERS: f64 = 0.3;

/// No spread is taken to be smaller, in body heights: real boxes are not that exact for long.
const LEAST_SPREAD: f64 = 0.02;

/// A walker's speed in body heights a second, for the doubt about a box from another moment.
const PACE: f64 = 0.7;

/// A saved homography no longer fits once the spread has grown by this factor.
const WORN: f64 = 1.5;

/// Two cameras that see some of the same floor.
#[derive(Debug, Clone, PartialEq)]
pub struct Overlap {
    pub(super) cameras: [String; 2],
    pub(super) homography: Homography,
    pub(super) offset: f64,
    pub(super) share: f64,
    /// The median distance between one person's two boxes, in body heights.
    pub(super) spread: f64,
    /// Each camera's seconds between frames.
    pub(super) frames: [f64; 2],
    pub(super) regions: [Region; 2],
    /// When the homography does not hold, in order, on the first camera's clock.
    pub(super) silences: Vec<Span>,
}

impl Overlap {
    /// The names of the cameras, sorted.
    pub fn cameras(&self) -> [&str; 2] {
        self.cameras.each_ref().map(String::as_str)
    }

    /// The seconds by which the second camera's clock is ahead.
    pub fn clock_offset(&self) -> f64 {
        self.offset
    }

    /// The share of walking people's boxes that have a partner in the other camera, counted in the
    /// camera that has fewer.
    pub fn explained_share(&self) -> f64 {
        self.share
    }

    /// The matrix, by rows, that takes feet `(x, y, 1)` from the first camera's pixels to the
    /// second camera's.
    pub fn homography(&self) -> [[f64; 3]; 3] {
        self.homography.matrix()
    }

    /// Learns from the whole recording where, when and how closely a homography holds.
    pub(super) fn measure(
        [a, b]: [&View<'_>; 2],
        homography: Homography,
        offset: f64,
    ) -> Option<Self> {
        let (matches, distances) = matched([a, b], &homography, offset);
        let region = |side: usize| Region::of(matches.iter().map(|pair| pair[side].spot));
        let regions = [region(0)?, region(1)?];
        let spread = median(distances.clone())?.max(LEAST_SPREAD);
        let close = close_ticks(&matches, &distances, spread);
        let silences = silences(&surplus([a, b], &regions, ticks(offset), &close));
        (silences != [Span::between(Time::MIN, Time::MAX)]).then_some(Self {
            cameras: [a, b].map(|view| view.camera.to_owned()),
            homography,
            offset,
            share: (matches.len() as f64 / a.steps.len().min(b.steps.len()) as f64).min(1.0),
            spread,
            frames: [a.frame, b.frame],
            regions,
            silences,
        })
    }

    /// This floor, silent wherever the views miss the matches that it foretells.
    pub(super) fn checked(&self, views: [&View<'_>; 2]) -> Self {
        let (matches, distances) = matched(views, &self.homography, self.offset);
        let close = close_ticks(&matches, &distances, self.spread);
        let surplus = surplus(views, &self.regions, ticks(self.offset), &close);
        let silences = if surplus.is_empty() { self.silences.clone() } else { silences(&surplus) };
        Self { silences, ..self.clone() }
    }

    /// This floor with the clocks of `new`, which measured the same homography on other boxes,
    /// unless it fits those much worse.
    pub(super) fn renewed(&self, new: Self) -> Option<Self> {
        (new.spread < WORN * self.spread).then_some(Self {
            spread: self.spread,
            regions: self.regions,
            ..new
        })
    }

    /// When a tracklet of the camera on `side` is seen, on the first camera's clock. A box of the
    /// faster camera stands for a whole frame, so that no box of the slower one falls in a gap.
    pub(super) fn presence(&self, side: usize, tracklet: &Tracklet) -> Option<Span> {
        let boxes = tracklet.sightings();
        let margin = if side == self.slower() { 0.0 } else { self.frames[side] / 2.0 };
        let (start, end) =
            (boxes.first()?.time().shifted(-margin), boxes.last()?.time().shifted(margin));
        Some(Span::between(start, end).shifted(-self.offset * side as f64))
    }

    fn slower(&self) -> usize {
        usize::from(self.frames[1] > self.frames[0])
    }

    /// The evidence of a tracklet of the first camera and one of the second.
    pub(super) fn log_odds(&self, tracklets: [&Tracklet; 2]) -> f64 {
        let (slow, fast) = (self.slower(), 1 - self.slower());
        let Some(shared) = self.presence(fast, tracklets[fast]) else { return 0.0 };
        let evidence = |sighting: &Sighting| {
            let time = sighting.time().shifted(-self.offset * slow as f64);
            if time < shared.start() || time >= shared.end() || self.is_silent(time) {
                return None;
            }
            let (other, gap) =
                spot_at(tracklets[fast].sightings(), time.shifted(self.offset * fast as f64))?;
            let mut spots = [other; 2];
            spots[slow] = Spot::of(*sighting)?;
            self.same_spot(spots, gap)
        };
        tracklets[slow].sightings().iter().filter_map(evidence).sum::<f64>() * self.frames[slow]
    }

    fn is_silent(&self, time: Time) -> bool {
        let next = self.silences.partition_point(|span| span.end() < time);
        self.silences.get(next).is_some_and(|span| span.start() <= time)
    }

    /// The evidence of a second on two spots, which were seen `gap` seconds apart.
    fn same_spot(&self, spots: [Spot; 2], gap: f64) -> Option<f64> {
        let trust = self.regions[0].trust(spots[0]).min(self.regions[1].trust(spots[1]));
        // A bivariate Student's t with four degrees of freedom, and the spread as its median.
        let scale = (self.spread.powi(2) + (PACE * gap).powi(2)) / (SQRT_2 - 1.0);
        let density =
            2.0 / (PI * scale) / (1.0 + self.homography.distance(spots)?.powi(2) / scale).powi(3);
        Some(trust * (density / STRANGERS).ln().clamp(BOUNDS[0], BOUNDS[1]))
            .filter(|odds| odds.is_finite())
    }
}

/// The steps that a homography matches, and how far apart their boxes lie.
fn matched<'a>(
    [a, b]: [&'a View<'_>; 2],
    homography: &Homography,
    offset: f64,
) -> (Vec<Pair<'a>>, Vec<f64>) {
    // A few thousand steps at a time, so that memory does not grow with the square of a crowd.
    let (mut matches, mut distances) = (Vec::new(), Vec::new());
    for steps in a.steps.chunks(4096) {
        let meetings = Meetings::new(steps, b, offset);
        for pair in meetings.matches(homography) {
            let spots = meetings.spots(pair);
            let unsmoothed = [0, 1].map(|side| {
                let (spot, [x, y]) = (spots[side], pair[side].jitter);
                Spot { x: spot.x + x, y: spot.y + y, ..spot }
            });
            distances.push(homography.distance(unsmoothed).unwrap_or(f64::INFINITY));
            matches.push(pair);
        }
    }
    (matches, distances)
}

/// Only close matches show that a floor holds, since a camera that is nudged still makes loose ones.
fn close_ticks(matches: &[Pair<'_>], distances: &[f64], spread: f64) -> Vec<i64> {
    let close = matches.iter().zip(distances).filter(|(_, distance)| **distance < 2.0 * spread);
    close.map(|([a, _], _)| a.tick).collect()
}

/// The spot at `time`, and the seconds to the nearest box if `time` lies beyond them all.
fn spot_at(boxes: &[Sighting], time: Time) -> Option<(Spot, f64)> {
    let next = boxes.partition_point(|sighting| sighting.time() <= time);
    let (before, after) = (*boxes.get(next.saturating_sub(1))?, boxes[next.min(boxes.len() - 1)]);
    let (from, seconds) = (Spot::of(before)?, time - before.time());
    Some(if before.time() == after.time() {
        (from, seconds.abs())
    } else {
        (from.toward(Spot::of(after)?, seconds / (after.time() - before.time())), 0.0)
    })
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([a, b], percent) = (&self.cameras, 100.0 * self.share);
        write!(f, "{a} and {b} share a floor, which explains {percent:.0}% of their boxes")?;
        if !self.silences.is_empty() {
            write!(f, " and holds only part of the time")?;
        }
        match self.offset {
            ..-0.05 => write!(f, "; the clock of {b} is {:.1} s behind", -self.offset),
            0.05.. => write!(f, "; the clock of {b} is {:.1} s ahead", self.offset),
            _ => write!(f, "; their clocks agree"),
        }
    }
}
