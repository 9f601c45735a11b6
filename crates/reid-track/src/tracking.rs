//! Follows a detector's boxes from one frame to the next.
//!
//! The tracker is cautious: it gives a person up after a second, and never looks at pixels. A track
//! that ends too early costs little, since the linker joins it to the next.

use std::collections::BTreeMap;

use reid_core::{BoundingBox, ScoredBox, Time};

/// A detector need not look more often than this. It was chosen by looking at EPFL's terrace.
pub const LOOK_SECONDS: f64 = 0.2;

/// A box that is less sure keeps a track going, and starts none.
const SURE: f32 = 0.35;

/// A track that has had no box for longer has ended.
const LONGEST_ABSENCE: f64 = 1.0;

/// A track takes a sure box that overlaps its prediction by this much, and a doubtful one by that.
const LEAST_OVERLAP: [f32; 2] = [0.3, 0.5];

/// How far a person strays from the prediction, in body heights a second: before their speed is
/// known, and after.
const STRAYING: [f32; 2] = [0.7, 0.3];

/// A velocity is the mean over about this long.
const VELOCITY_SECONDS: f32 = 0.3;

/// A box that overlaps a tracked one by this much is a second box on the same person.
const DUPLICATE: f32 = 0.6;

/// Gives each of one camera's boxes a track, frame after frame.
///
/// As in ByteTrack (Zhang et al., 2022), sure boxes choose first. Boxes are widened before they are
/// compared (Yang et al., 2023), by as far as a person can have strayed, so the time between frames
/// may be long or uneven.
///
/// ```
/// use reid_core::{BoundingBox, ScoredBox, Time};
/// use reid_track::tracking::BoxTracker;
///
/// let at = |left| ScoredBox::new(BoundingBox::new(left, 0.0, 40.0, 100.0), 0.9);
/// let mut tracker = BoxTracker::new();
/// assert_eq!(tracker.update(Time::default(), &[at(0.0), at(200.0)]), [Some(1), Some(2)]);
/// let later = Time::default().shifted(0.2);
/// assert_eq!(tracker.update(later, &[at(190.0), at(15.0)]), [Some(2), Some(1)]);
/// ```
#[derive(Debug, Clone, Default)]
pub struct BoxTracker {
    open: Vec<OpenTrack>,
    last_number: u64,
    last_time: Option<Time>,
}

#[derive(Debug, Clone)]
struct OpenTrack {
    number: u64,
    time: Time,
    bounds: BoundingBox,
    /// Of the middle, in pixels a second.
    velocity: Option<[f32; 2]>,
}

impl BoxTracker {
    /// A tracker that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The track of each of a frame's `boxes`, numbered from 1. A doubtful box that continues no
    /// track has none, and neither has a second box on one person. If `time` goes back, all tracks end.
    pub fn update(&mut self, time: Time, boxes: &[ScoredBox]) -> Vec<Option<u64>> {
        let previous = self.last_time.replace(time);
        self.open.retain(|track| {
            // At a very low rate of frames, the last frame's tracks still get their chance.
            let is_fresh =
                previous == Some(track.time) && time - track.time <= 2.5 * LONGEST_ABSENCE;
            track.time <= time && (is_fresh || time - track.time <= LONGEST_ABSENCE)
        });
        let mut numbers = self.continue_tracks(time, boxes);

        let mut rest = Vec::from_iter((0..boxes.len()).filter(|&at| numbers[at].is_none()));
        rest.retain(|&at| boxes[at].confidence() >= SURE && boxes[at].bounds().area() > 0.0);
        rest.sort_by(|&a, &b| boxes[b].confidence().total_cmp(&boxes[a].confidence()));
        for at in rest {
            let bounds = boxes[at].bounds();
            let mut present = self.open.iter().filter(|track| track.time == time);
            if present.all(|track| track.bounds.overlap(bounds) < DUPLICATE) {
                self.last_number += 1;
                numbers[at] = Some(self.last_number);
                self.open.push(OpenTrack {
                    number: self.last_number,
                    time,
                    bounds,
                    velocity: None,
                });
            }
        }
        numbers
    }

    fn continue_tracks(&mut self, time: Time, boxes: &[ScoredBox]) -> Vec<Option<u64>> {
        let mut pairs = Vec::new();
        for (place, track) in self.open.iter().enumerate() {
            for (at, own) in boxes.iter().enumerate() {
                let (is_doubtful, fit) = (own.confidence() < SURE, track.fit(time, own.bounds()));
                if fit >= LEAST_OVERLAP[usize::from(is_doubtful)] {
                    pairs.push((is_doubtful, fit, place, at));
                }
            }
        }
        pairs.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let (mut numbers, mut has_box) = (vec![None; boxes.len()], vec![false; self.open.len()]);
        for (.., place, at) in pairs {
            if numbers[at].is_none() && !has_box[place] {
                (numbers[at], has_box[place]) = (Some(self.open[place].number), true);
                self.open[place].move_to(time, boxes[at].bounds());
            }
        }
        numbers
    }
}

impl OpenTrack {
    /// The overlap of `bounds` with where the track should be at `time`, both widened.
    fn fit(&self, time: Time, bounds: BoundingBox) -> f32 {
        let (seconds, [left, top, width, height]) =
            ((time - self.time) as f32, self.bounds.bounds());
        let [x, y] = self.velocity.unwrap_or_default().map(|speed| speed * seconds);
        // A track that was lost reaches no farther for that: it would take somebody else's box.
        let reach = STRAYING[usize::from(self.velocity.is_some())] * seconds.min(0.5) * height;
        let widened = |[left, top, width, height]: [f32; 4]| {
            BoundingBox::new(left - reach, top, width + 2.0 * reach, height)
        };
        widened([left + x, top + y, width, height]).overlap(widened(bounds.bounds()))
    }

    fn move_to(&mut self, time: Time, bounds: BoundingBox) {
        let seconds = (time - self.time) as f32;
        if seconds > 0.0 {
            let [from, to] = [self.bounds, bounds].map(middle);
            let old = self.velocity.unwrap_or_default();
            let memory = if self.velocity.is_some() { VELOCITY_SECONDS } else { 0.05 };
            let mean =
                |axis: usize| (memory * old[axis] + to[axis] - from[axis]) / (memory + seconds);
            self.velocity = Some([0, 1].map(mean));
        }
        (self.time, self.bounds) = (time, bounds);
    }
}

fn middle(bounds: BoundingBox) -> [f32; 2] {
    let [left, top, width, height] = bounds.bounds();
    [left + width / 2.0, top + height / 2.0]
}

/// A box of another tracker: its time, its place and that tracker's number for it.
pub type NumberedBox = (Time, BoundingBox, u64);

/// New tracks for one recording's `boxes`, if their own numbers mean nothing.
///
/// A tracker that was started anew on each frame never uses a number again, or gives the boxes of
/// each frame their ranks. Either shows where a box that has hardly moved changes its number.
pub fn track_again(boxes: &[NumberedBox]) -> Option<Vec<Option<u64>>> {
    let mut frames = BTreeMap::<_, Vec<_>>::new();
    boxes.iter().enumerate().for_each(|(at, own)| frames.entry(own.0).or_default().push(at));
    if numbers_hold(boxes, &Vec::from_iter(frames.values().map(Vec::as_slice))) {
        return None;
    }
    let (mut tracker, mut numbers) = (BoxTracker::new(), vec![None; boxes.len()]);
    for (time, mut places) in frames {
        places.sort_by_key(|&at| boxes[at].1.bounds().map(f32::to_bits));
        let found = Vec::from_iter(places.iter().map(|&at| ScoredBox::new(boxes[at].1, 1.0)));
        places.iter().zip(tracker.update(time, &found)).for_each(|(&at, own)| numbers[at] = own);
    }
    Some(numbers)
}

/// `frames` are places among `boxes`, in order of time.
fn numbers_hold(boxes: &[NumberedBox], frames: &[&[usize]]) -> bool {
    let (mut stays, mut changes) = (0, 0);
    for [before, after] in frames.array_windows() {
        for &at in *before {
            let (_, bounds, number) = boxes[at];
            let mut near = after.iter().filter(|&&next| boxes[next].1.overlap(bounds) >= 0.5);
            if let (Some(&next), None) = (near.next(), near.next()) {
                stays += 1;
                changes += usize::from(boxes[next].2 != number);
            }
        }
    }
    let are_ranks = frames.iter().all(|own| own.iter().all(|&at| boxes[at].2 <= own.len() as u64));
    changes <= if are_ranks { 1 } else { stays / 4 + 1 }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn at(left: f32, confidence: f32) -> ScoredBox {
        ScoredBox::new(BoundingBox::new(left, 0.0, 35.0, 100.0), confidence)
    }

    fn after(seconds: f32) -> Time {
        Time::default().shifted(seconds.into())
    }

    #[test]
    fn two_who_pass_each_other_keep_their_tracks_at_any_rate() {
        for fps in [2.0, 5.0, 25.0] {
            let mut tracker = BoxTracker::new();
            for seconds in (0..(6.0 * fps) as usize).map(|frame| frame as f32 / fps) {
                let boxes = [at(80.0 * seconds, 0.9), at(430.0 - 70.0 * seconds, 0.8)];
                assert_eq!(tracker.update(after(seconds), &boxes), [Some(1), Some(2)], "{fps}");
            }
        }
    }

    #[test]
    fn a_doubtful_or_second_box_starts_no_track() {
        let mut tracker = BoxTracker::new();
        let boxes = [at(2.0, 0.5), at(0.0, 0.9), at(200.0, 0.2)];
        assert_eq!(tracker.update(after(0.0), &boxes), [None, Some(1), None]);
        assert_eq!(tracker.update(after(0.2), &[at(5.0, 0.2), at(200.0, 0.2)]), [Some(1), None]);
    }

    #[test]
    fn a_track_outlasts_a_blink_and_no_longer_absence() {
        for (absence, number) in [(0.6, 1), (1.4, 2)] {
            let mut tracker = BoxTracker::new();
            tracker.update(after(0.0), &[at(0.0, 0.9)]);
            tracker.update(after(0.2), &[]);
            assert_eq!(tracker.update(after(absence), &[at(0.0, 0.9)]), [Some(number)]);
        }
    }

    #[test]
    fn only_numbers_that_mean_nothing_are_replaced() {
        // Somebody new comes every second, and stays for three.
        let seen = (0..100_u64).flat_map(|frame| {
            let present = (frame.saturating_sub(20) / 10..=frame / 10).zip(1..);
            present.map(move |(person, rank)| (frame, person, rank))
        });
        let seen = Vec::from_iter(seen);
        let numbered = |number: &dyn Fn(usize) -> u64| {
            let boxes = seen.iter().enumerate().map(|(row, &(frame, person, _))| {
                let left = 8.0 * (frame - 10 * person) as f32;
                (after(frame as f32 / 10.0), at(left, 1.0).bounds(), number(row))
            });
            track_again(&Vec::from_iter(boxes))
        };
        assert_eq!(numbered(&|row| seen[row].1), None);
        for numbers in [numbered(&|row| seen[row].2), numbered(&|row| row as u64)] {
            let pairs = seen.iter().map(|own| own.1).zip(numbers.unwrap());
            let expected = (0..10).map(|person| (person, Some(person + 1)));
            assert_eq!(BTreeSet::from_iter(pairs), BTreeSet::from_iter(expected));
        }
    }
}
