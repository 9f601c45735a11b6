//! A generated site: visitors who walk from camera to camera, as a tracker reports them.

use std::ops::Range;

use reid_core::{Error, Label, Result};
use reid_linalg::Rng;

use crate::dataset::{Dataset, Source};
use crate::drawing::{Shot, Style};
use crate::limits;
use crate::scene::Scene;

/// The mean time between two visitors who enter at one camera, in seconds.
const ARRIVAL_SECONDS: f64 = 6.0;
const SECONDS_IN_VIEW: Range<f64> = 8.0..16.0;
const TYPICAL_TRAVEL_SECONDS: Range<f64> = 20.0..120.0;

/// The deviation of the logarithm of a walker's travel time.
const PACE_SPREAD: f64 = 0.12;

/// The most cameras that one visitor passes.
const LONGEST_ROUTE: usize = 4;

/// A seeded generator of a day at a site, with the tracks and times that a tracker would give.
///
/// Visitors arrive at a steady rate, so more people make a longer day, and each camera mostly sees
/// several at once. They are drawn as in a [`Scene`]. Results on a site show that code works; they
/// say little about accuracy on real cameras.
///
/// ```
/// use reid_data::Site;
///
/// let site = Site::new().with_people(50).with_cameras(3).with_broken_share(0.1);
/// let (monday, tuesday) = (site.unlabeled()?, site.with_seed(1).dataset()?);
/// assert_eq!(monday.labels().as_slice()[0].known_person(), None);
/// assert_eq!(tuesday.labels().person_count(), 50);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Site {
    people: usize,
    cameras: usize,
    frames: usize,
    seed: u64,
    place: u64,
    crossing_share: f64,
    broken_share: f64,
    swapped_share: f64,
}

/// One person's walk through one camera's view.
struct Passage {
    person: usize,
    camera: usize,
    times: Vec<f64>,
    /// The track of each frame, by a number that is unique on the site.
    tracks: Vec<usize>,
}

impl Default for Site {
    fn default() -> Self {
        Self {
            people: 200,
            cameras: 3,
            frames: 4,
            seed: 0,
            place: 0,
            crossing_share: 0.8,
            broken_share: 0.0,
            swapped_share: 0.0,
        }
    }
}

impl Site {
    /// 200 visitors under three cameras, with a tracker that makes no mistakes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of visitors. The first ones stay the same.
    #[must_use]
    pub fn with_people(self, people: usize) -> Self {
        Self { people, ..self }
    }

    /// Sets the number of cameras, which are named as by [`Scene::camera_name`].
    #[must_use]
    pub fn with_cameras(self, cameras: usize) -> Self {
        Self { cameras, ..self }
    }

    /// Sets the frames of each unbroken track: 4 by default, spread over 8 to 16 seconds.
    #[must_use]
    pub fn with_frames(self, frames: usize) -> Self {
        Self { frames, ..self }
    }

    /// Chooses the visitors. The cameras and their travel times stay.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Chooses another place, with other cameras and travel times.
    #[must_use]
    pub fn with_place(self, place: u64) -> Self {
        Self { place, ..self }
    }

    /// Sets the share of visitors who pass two to four cameras: 0.8 by default. The others pass one
    /// and never come back.
    #[must_use]
    pub fn with_crossing_share(self, crossing_share: f64) -> Self {
        Self { crossing_share, ..self }
    }

    /// Sets the share of tracks that the tracker loses midway and takes up under a new number.
    #[must_use]
    pub fn with_broken_share(self, broken_share: f64) -> Self {
        Self { broken_share, ..self }
    }

    /// Sets the share of tracks that jump to another person midway. Two people who are in view
    /// together exchange their numbers, so a share above a half may not be reached.
    #[must_use]
    pub fn with_swapped_share(self, swapped_share: f64) -> Self {
        Self { swapped_share, ..self }
    }

    /// The typical time from leaving one camera's view to entering another's, counting from 0.
    pub fn travel_seconds(&self, from: usize, to: usize) -> f64 {
        let pair = (from.min(to) as u64) << 32 ^ from.max(to) as u64;
        Rng::stream(!self.place, pair).uniform(TYPICAL_TRAVEL_SECONDS)
    }

    /// All frames in order of time, each with its true person, its camera, the tracker's number
    /// for it (from 1 on each camera) and its time. Each is drawn when it is loaded.
    ///
    /// People are named `SEED-NUMBER`, and a key is `CAMERA/TRACK/FRAME`.
    pub fn dataset(&self) -> Result<Dataset> {
        self.rows(|person| Label::new(format!("{}-{person:04}", self.seed)))
    }

    /// The same rows as the tracker gives them, with no people. Here a swapped track stays one
    /// track, which the true names of [`dataset`](Self::dataset) would cut in two.
    pub fn unlabeled(&self) -> Result<Dataset> {
        self.rows(|_| Label::unnamed())
    }

    fn rows(&self, label_of: impl Fn(usize) -> Label) -> Result<Dataset> {
        self.validate()?;
        let mut passages = self.passages();
        self.swap_tracks(&mut passages);
        self.break_tracks(&mut passages);

        let frames = passages.iter().flat_map(|one| (0..self.frames).map(move |at| (one, at)));
        let mut frames: Vec<_> = frames.collect();
        frames.sort_by(|(a, i), (b, j)| a.times[*i].total_cmp(&b.times[*j]));
        let style = Style { seed: self.place, has_masks: false, has_tracks: true };
        let first_person = Rng::new(self.seed).bits() as usize;
        let mut tracks_of_camera = vec![0; self.cameras];
        let mut number_and_length = vec![(0, 0); 2 * passages.len()];
        Ok(Dataset::from_rows(frames.into_iter().map(|(passage, moment)| {
            let (number, length) = &mut number_and_length[passage.tracks[moment]];
            if *length == 0 {
                tracks_of_camera[passage.camera] += 1;
                *number = tracks_of_camera[passage.camera];
            }
            let camera = Scene::camera_name(passage.camera);
            let key = format!("{camera}/{number:04}/{length:03}");
            *length += 1;
            let label = label_of(passage.person).with_camera(camera).with_track(number.to_string());
            let person = first_person.wrapping_add(passage.person);
            let shot = Shot { style, person, camera: passage.camera, moment };
            (Source::Drawn { key, shot }, label.with_time(passage.times[moment]))
        })))
    }

    fn validate(&self) -> Result<()> {
        let counts = [("people", self.people), ("cameras", self.cameras), ("frames", self.frames)];
        if let Some((name, _)) = counts.iter().find(|(_, count)| *count == 0) {
            return Err(Error::parameter(name, "must be at least 1"));
        }
        for (name, share) in [
            ("crossing-share", self.crossing_share),
            ("broken-share", self.broken_share),
            ("swapped-share", self.swapped_share),
        ] {
            if !(0.0..=1.0).contains(&share) {
                return Err(Error::parameter(name, format!("must be from 0 to 1, not {share}")));
            }
        }
        if self.frames < 2 && self.broken_share + self.swapped_share > 0.0 {
            return Err(Error::parameter("frames", "must be at least 2 to break or swap tracks"));
        }
        limits::check(self.cameras as u64, "cameras", limits::IMAGES)?;
        let per_person = self.frames.saturating_mul(self.cameras.min(LONGEST_ROUTE));
        limits::check(self.people.saturating_mul(per_person) as u64, "images", limits::IMAGES)
    }

    /// Every walk, by camera and then by time, as a perfect tracker sees it.
    fn passages(&self) -> Vec<Passage> {
        let (mut passages, mut arrival) = (Vec::new(), 0.0);
        let mut rng = Rng::stream(self.seed, 1);
        for person in 0..self.people {
            arrival -= (1.0 - rng.uniform(0.0..1.0)).ln() * ARRIVAL_SECONDS / self.cameras as f64;
            let (mut start, mut previous) = (arrival, None);
            for camera in self.route(&mut rng) {
                if let Some(previous) = previous.replace(camera) {
                    let pace = (PACE_SPREAD * rng.normal()).exp();
                    start += pace * self.travel_seconds(previous, camera);
                }
                let step = rng.uniform(SECONDS_IN_VIEW) / (self.frames - 1).max(1) as f64;
                let times: Vec<_> = (0..self.frames).map(|at| start + step * at as f64).collect();
                start = times[self.frames - 1];
                let tracks = vec![passages.len(); self.frames];
                passages.push(Passage { person, camera, times, tracks });
            }
        }
        passages.sort_by(|a, b| a.camera.cmp(&b.camera).then(a.times[0].total_cmp(&b.times[0])));
        passages
    }

    fn route(&self, rng: &mut Rng) -> Vec<usize> {
        let longest = self.cameras.min(LONGEST_ROUTE);
        let crosses = longest > 1 && rng.chance(self.crossing_share);
        let length = if crosses { 2 + rng.below(longest - 1) } else { 1 };
        let mut route = Vec::new();
        while route.len() < length {
            let camera = rng.below(self.cameras);
            if !route.contains(&camera) {
                route.push(camera);
            }
        }
        route
    }

    fn swap_tracks(&self, passages: &mut [Passage]) {
        let wanted = (self.swapped_share * passages.len() as f64 / 2.0).round() as usize;
        let mut pairs: Vec<_> = passages.as_chunks_mut::<2>().0.iter_mut().collect();
        let last = self.frames - 1;
        pairs.retain(|[a, b]| a.camera == b.camera && b.times[0] < a.times[last]);
        Rng::stream(self.seed, 2).shuffle(&mut pairs);
        for [a, b] in pairs.into_iter().take(wanted) {
            let crossing = b.times[0].midpoint(a.times[last].min(b.times[last]));
            let others = [b.tracks[0], a.tracks[0]];
            for (passage, other) in [a, b].into_iter().zip(others) {
                let before = passage.times.partition_point(|&time| time <= crossing);
                passage.tracks[before..].fill(other);
            }
        }
    }

    fn break_tracks(&self, passages: &mut [Passage]) {
        let count = passages.len();
        let mut whole: Vec<_> = passages.iter_mut().collect();
        whole.retain(|passage| passage.tracks.first() == passage.tracks.last());
        let mut rng = Rng::stream(self.seed, 3);
        rng.shuffle(&mut whole);
        let wanted = (self.broken_share * count as f64).round() as usize;
        for (broken, passage) in whole.into_iter().take(wanted).enumerate() {
            passage.tracks[1 + rng.below(self.frames - 1)..].fill(count + broken);
        }
    }
}
