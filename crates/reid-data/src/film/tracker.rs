//! What a tracker reports of the bodies in one camera's view.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use reid_linalg::Rng;

use super::camera::{Body, Bounds, HEIGHT, WIDTH};

/// A body gets a box if this share of it is in the frame, and no more than this behind another.
const LEAST_IN_FRAME: f64 = 0.4;
const MOST_COVERED: f64 = 0.65;

/// Somebody who has had no box for longer gets a new number.
const MEMORY_SECONDS: f64 = 0.5;
const MISSED_SHARE: f64 = 0.02;

/// The deviation of each side of a box, as a share of its height.
const JITTER: f64 = 0.015;

/// Two boxes cross once each has this share in the other.
const CROSSING: f64 = 0.3;
const SWAPPED_SHARE: f64 = 0.2;

/// How often in a second each kind of extra track starts, and the seconds that it lasts.
const DUPLICATES: (f64, Range<f64>) = (0.02, 0.5..2.0);
const FURNITURE: (f64, Range<f64>) = (0.3, 1.0..5.0);
const FALSE_BOXES: (f64, Range<f64>) = (0.1, 0.1..0.6);

pub(super) struct Row {
    pub(super) track: usize,
    pub(super) person: Option<usize>,
    pub(super) bounds: Bounds,
}

#[derive(Clone, Copy)]
struct Track {
    number: usize,
    /// The last frame in which it may have a box.
    until: usize,
}

pub(super) struct Tracker {
    rng: Rng,
    fps: f64,
    has_mistakes: bool,
    frame: usize,
    last_number: usize,
    /// Both are by [`Body::visit`]. The extras are duplicates and furniture.
    tracks: HashMap<Option<usize>, Track>,
    extras: HashMap<Option<usize>, Track>,
    false_boxes: Vec<(Track, Bounds)>,
    crossing: Vec<[Option<usize>; 2]>,
}

impl Tracker {
    pub(super) fn new(rng: Rng, fps: f64, has_mistakes: bool) -> Self {
        let (tracks, extras, false_boxes, crossing) = Default::default();
        Self {
            rng,
            fps,
            has_mistakes,
            frame: 0,
            last_number: 0,
            tracks,
            extras,
            false_boxes,
            crossing,
        }
    }

    /// The rows of the next frame, whose bodies go from far to near.
    pub(super) fn follow(&mut self, bodies: &[Body]) -> Vec<Row> {
        self.frame += 1;
        self.tracks.retain(|_, track| track.until >= self.frame);
        let found = self.detect(bodies);
        let people: Vec<_> = found.iter().copied().filter(|body| body.person.is_some()).collect();
        if self.has_mistakes {
            self.swap(&people);
        }
        let memory = if self.has_mistakes { (MEMORY_SECONDS * self.fps) as usize } else { 0 };
        let mut rows = Vec::new();
        for Body { visit, person, bounds, .. } in people {
            let known = self.tracks.get(&visit).map(|track| track.number);
            let number = known.unwrap_or_else(|| self.new_number());
            self.tracks.insert(visit, Track { number, until: self.frame + 1 + memory });
            rows.push(Row { track: number, person, bounds });
        }
        if self.has_mistakes {
            self.add_extras(&found, &mut rows);
            self.add_false_boxes(&mut rows);
            rows.iter_mut().for_each(|row| row.bounds = self.jitter(row.bounds, JITTER));
        }
        rows.iter_mut().for_each(|row| row.bounds = row.bounds.within(Bounds::FRAME));
        rows.retain(|row| row.bounds.size().iter().all(|&side| side >= 2.0));
        rows.sort_by_key(|row| row.track);
        rows
    }

    fn detect(&mut self, bodies: &[Body]) -> Vec<Body> {
        let found = bodies.iter().enumerate().filter(|&(at, body)| {
            let covers = |nearer: &Body| body.bounds.share_in(nearer.bounds) > MOST_COVERED;
            let is_lost = self.has_mistakes
                && (bodies[at + 1..].iter().any(covers) || self.rng.chance(MISSED_SHARE));
            !is_lost && body.bounds.share_in(Bounds::FRAME) >= LEAST_IN_FRAME
        });
        found.map(|(_, body)| *body).collect()
    }

    /// Each crossing has one chance of a swap, however many frames it takes.
    fn swap(&mut self, people: &[Body]) {
        let before = mem::take(&mut self.crossing);
        for (at, a) in people.iter().enumerate() {
            for b in &people[..at] {
                if a.bounds.share_in(b.bounds).min(b.bounds.share_in(a.bounds)) < CROSSING {
                    continue;
                }
                let pair = [a.visit.min(b.visit), a.visit.max(b.visit)];
                self.crossing.push(pair);
                if !before.contains(&pair)
                    && self.rng.chance(SWAPPED_SHARE)
                    && let [Some(a), Some(b)] = self.tracks.get_disjoint_mut(pair.each_ref())
                {
                    mem::swap(a, b);
                }
            }
        }
    }

    fn add_extras(&mut self, found: &[Body], rows: &mut Vec<Row>) {
        self.extras.retain(|_, track| track.until >= self.frame);
        for &Body { visit, person, bounds, .. } in found {
            let (kind, slack) =
                if person.is_some() { (DUPLICATES, 0.04) } else { (FURNITURE, 0.0) };
            if let Some(track) = self.extras.get(&visit).copied().or_else(|| self.start(kind)) {
                self.extras.insert(visit, track);
                rows.push(Row { track: track.number, person, bounds: self.jitter(bounds, slack) });
            }
        }
    }

    fn add_false_boxes(&mut self, rows: &mut Vec<Row>) {
        self.false_boxes.retain(|(track, _)| track.until >= self.frame);
        if let Some(track) = self.start(FALSE_BOXES) {
            let height = self.rng.uniform(40.0..100.0);
            let feet = [0.0..WIDTH as f64, height..HEIGHT as f64].map(|at| self.rng.uniform(at));
            self.false_boxes.push((track, Bounds::standing(feet, height)));
        }
        for &(track, bounds) in &self.false_boxes {
            rows.push(Row { track: track.number, person: None, bounds });
        }
    }

    fn start(&mut self, (per_second, seconds): (f64, Range<f64>)) -> Option<Track> {
        self.rng.chance(1.0 - (-per_second / self.fps).exp()).then(|| Track {
            number: self.new_number(),
            until: self.frame + (self.rng.uniform(seconds) * self.fps) as usize,
        })
    }

    fn new_number(&mut self) -> usize {
        self.last_number += 1;
        self.last_number
    }

    fn jitter(&mut self, bounds: Bounds, share: f64) -> Bounds {
        Bounds(bounds.0.map(|side| side + share * bounds.size()[1] * self.rng.normal()))
    }
}
