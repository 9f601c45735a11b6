//! A generated site, as cameras film it and a tracker reports it.

mod camera;
mod drawing;
mod tracker;
mod walks;
mod writing;

use std::collections::{BTreeMap, BTreeSet};

use reid_core::{Error, Result};

use crate::limits;

pub use writing::FilmTruth;

/// Every walk is held in memory.
const MOST_PEOPLE: f64 = 10_000.0;
const DAY_SECONDS: f64 = 86_400.0;

/// A seeded generator of frames and a tracker's boxes, which a [`SiteFile`](crate::SiteFile) reads.
///
/// People, drawn as in a [`Scene`](crate::Scene), wander across a floor, pause, leave and may come
/// back. Cameras see them in perspective, in frames of 320 × 240 pixels, and nearer people cover
/// farther ones. Results on a film show that code works; they say little about real accuracy.
///
/// ```
/// use reid_core::Context;
/// use reid_data::{Film, SiteFile};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let folder = folder.path();
/// let film = Film::new().with_people(3).with_seconds(12.0).with_clock_offset(1, 0.5);
/// let truth = film.write(folder, &Context::new())?;
/// let site = SiteFile::open(folder.join("site.csv"))?;
/// let rows = site.recordings().iter().flat_map(|recording| recording.rows());
/// assert_eq!((truth.people().len(), truth.person_count()), (rows.count(), 3));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Film {
    people: usize,
    seconds: f64,
    fps: f64,
    seed: u64,
    place: u64,
    rooms: Vec<usize>,
    travel_seconds: f64,
    recurring_share: f64,
    look_alike_share: f64,
    clock_offsets: BTreeMap<usize, f64>,
    moved: BTreeSet<usize>,
    has_mistakes: bool,
    guard_seconds: f64,
}

impl Default for Film {
    fn default() -> Self {
        Self {
            people: 10,
            seconds: 60.0,
            fps: 5.0,
            seed: 0,
            place: 0,
            rooms: vec![2],
            travel_seconds: 8.0,
            recurring_share: 0.5,
            look_alike_share: 0.0,
            clock_offsets: BTreeMap::new(),
            moved: BTreeSet::new(),
            has_mistakes: true,
            guard_seconds: 0.0,
        }
    }
}

impl Film {
    /// A minute of ten people on one floor under two cameras, with a tracker that makes mistakes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of people. A visit takes about 20 seconds, so more make a denser crowd.
    #[must_use]
    pub fn with_people(self, people: usize) -> Self {
        Self { people, ..self }
    }

    /// Sets the length of each recording.
    #[must_use]
    pub fn with_seconds(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// Sets the frames in a second: 5 by default. The walks stay.
    #[must_use]
    pub fn with_fps(self, fps: f64) -> Self {
        Self { fps, ..self }
    }

    /// Chooses the people, their walks and the tracker's mistakes. The cameras stay.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Chooses another place, with other cameras, furniture and clothes. The walks stay.
    #[must_use]
    pub fn with_place(self, place: u64) -> Self {
        Self { place, ..self }
    }

    /// Sets the number of cameras that share each room's floor: `&[2, 1]` puts cameras 0 and 1 in
    /// one room, and camera 2 in another.
    #[must_use]
    pub fn with_rooms(self, cameras: &[usize]) -> Self {
        Self { rooms: cameras.to_vec(), ..self }
    }

    /// Sets the usual time from one room's door to another's: 8 seconds by default. The doors are
    /// out of view, so a walker is unseen for about 5 seconds more.
    #[must_use]
    pub fn with_travel_seconds(self, travel_seconds: f64) -> Self {
        Self { travel_seconds, ..self }
    }

    /// Sets the share of people who come back or go on to another room, once or twice: 0.5 by
    /// default. The film may end before they do.
    #[must_use]
    pub fn with_recurring_share(self, recurring_share: f64) -> Self {
        Self { recurring_share, ..self }
    }

    /// Sets the share of people who dress nearly like another. They come in pairs: of ten people,
    /// first 0 and 5, then 1 and 6, and so on.
    #[must_use]
    pub fn with_look_alike_share(self, look_alike_share: f64) -> Self {
        Self { look_alike_share, ..self }
    }

    /// Sets a camera's clock ahead, or behind if negative. Only its `start` changes.
    #[must_use]
    pub fn with_clock_offset(mut self, camera: usize, seconds: f64) -> Self {
        self.clock_offsets.insert(camera, seconds);
        self
    }

    /// Mounts a camera elsewhere for the whole film. The walks and the other cameras stay.
    #[must_use]
    pub fn with_moved(mut self, camera: usize) -> Self {
        self.moved.insert(camera);
        self
    }

    /// Sets whether the tracker jitters, loses covered people, swaps those who cross, and reports
    /// duplicates, false boxes and furniture. Without mistakes, each stay in view is one track of
    /// exact boxes, even behind others. The frames are the same either way.
    #[must_use]
    pub fn with_mistakes(self, has_mistakes: bool) -> Self {
        Self { has_mistakes, ..self }
    }

    /// Makes person 0 stand still in the first room for the first `seconds`, and then walk off for
    /// good. The default of 0 means no guard.
    #[must_use]
    pub fn with_guard(self, seconds: f64) -> Self {
        Self { guard_seconds: seconds, ..self }
    }

    fn frame_count(&self) -> usize {
        ((self.seconds * self.fps).round() as usize).max(1)
    }

    fn validate(&self) -> Result<()> {
        let ranges = [
            ("people", self.people as f64, 1.0, MOST_PEOPLE),
            ("seconds", self.seconds, 1.0, DAY_SECONDS),
            ("fps", self.fps, 0.1, 120.0),
            ("travel-seconds", self.travel_seconds, 0.0, DAY_SECONDS),
            ("recurring-share", self.recurring_share, 0.0, 1.0),
            ("look-alike-share", self.look_alike_share, 0.0, 1.0),
            ("guard", self.guard_seconds, 0.0, DAY_SECONDS),
        ];
        let offsets = self.clock_offsets.values();
        let offsets = offsets.map(|&offset| ("clock-offset", offset, -DAY_SECONDS, DAY_SECONDS));
        for (name, value, least, most) in ranges.into_iter().chain(offsets) {
            if !(least..=most).contains(&value) {
                let problem = format!("must be from {least} to {most}, not {value}");
                return Err(Error::parameter(name, problem));
            }
        }
        if self.rooms.is_empty() || self.rooms.contains(&0) {
            return Err(Error::parameter("rooms", "must list a room, and give each a camera"));
        }
        let cameras = self.rooms.iter().copied().fold(0, usize::saturating_add);
        let highest =
            [("clock-offset", self.clock_offsets.keys().last()), ("moved", self.moved.last())];
        for (name, camera) in highest {
            if let Some(camera) = camera.filter(|&&camera| camera >= cameras) {
                let problem = format!("must name a camera from 0 to {}, not {camera}", cameras - 1);
                return Err(Error::parameter(name, problem));
            }
        }
        limits::check(cameras.saturating_mul(self.frame_count()) as u64, "frames", limits::IMAGES)
    }
}
