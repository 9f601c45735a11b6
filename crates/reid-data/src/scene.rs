//! Drawn pedestrians, for examples and tests that need no download.

use reid_core::{Error, Image, Label, Result};

use crate::dataset::{Dataset, Source};
use crate::drawing::{Shot, Style};
use crate::limits;

/// A seeded generator of pedestrians seen by several cameras, as crops of 48 × 128 pixels.
///
/// A person keeps their build, hair, clothes and luggage. A camera has its own street, angle, color
/// cast, exposure, blur and noise. Pose, light, framing and passers-by change with each sighting.
/// Results on a scene show that code works; they say little about accuracy on real cameras.
///
/// ```
/// use reid_data::Scene;
///
/// let scene = Scene::new().with_people(50).with_cameras(3).with_shots(2).with_seed(7);
/// let dataset = scene.dataset()?;
/// assert_eq!(dataset.len(), 300);
/// assert_eq!(dataset.key(9), "0001/cam01/001");
/// assert_eq!(dataset.image(9)?, scene.draw(1, 1, 1)?);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scene {
    people: usize,
    cameras: usize,
    shots: usize,
    seed: u64,
    has_masks: bool,
    has_tracks: bool,
}

impl Default for Scene {
    fn default() -> Self {
        Self { people: 200, cameras: 2, shots: 1, seed: 0, has_masks: false, has_tracks: false }
    }
}

impl Scene {
    /// 200 people, each seen once by each of two cameras.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of people. The first ones stay the same.
    #[must_use]
    pub fn with_people(self, people: usize) -> Self {
        Self { people, ..self }
    }

    /// Sets the number of cameras. The first ones stay the same.
    #[must_use]
    pub fn with_cameras(self, cameras: usize) -> Self {
        Self { cameras, ..self }
    }

    /// Sets how many images each camera takes of each person.
    #[must_use]
    pub fn with_shots(self, shots: usize) -> Self {
        Self { shots, ..self }
    }

    /// Sets the seed, which decides both the people and the cameras. To get new people under the
    /// same cameras, keep the seed and take people with higher numbers.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Gives each image an exact foreground mask.
    #[must_use]
    pub fn with_masks(self, has_masks: bool) -> Self {
        Self { has_masks, ..self }
    }

    /// Makes a camera's shots of a person the consecutive frames of one track, and labels them so.
    /// Otherwise each shot is a separate sighting.
    #[must_use]
    pub fn with_tracks(self, has_tracks: bool) -> Self {
        Self { has_tracks, ..self }
    }

    /// All shots, ordered by person, then camera, then shot. Each is drawn when it is loaded.
    ///
    /// People are named `0000`, `0001`, …, cameras `cam00`, `cam01`, …, and a key is
    /// `PERSON/CAMERA/SHOT`.
    pub fn dataset(&self) -> Result<Dataset> {
        let counts = [("people", self.people), ("cameras", self.cameras), ("shots", self.shots)];
        if let Some((name, _)) = counts.iter().find(|(_, count)| *count == 0) {
            return Err(Error::parameter(name, "must be at least 1"));
        }
        let total = self.people.saturating_mul(self.cameras).saturating_mul(self.shots);
        limits::check(total as u64, "images", limits::IMAGES)?;
        Ok(Dataset::from_rows((0..total).map(|index| {
            let (sighting, moment) = (index / self.shots, index % self.shots);
            let (person, camera) = (sighting / self.cameras, sighting % self.cameras);
            let shot = self.shot(person, camera, moment);
            let (person, camera) = (format!("{person:04}"), Self::camera_name(camera));
            let key = format!("{person}/{camera}/{moment:03}");
            let label = Label::new(person).with_camera(camera);
            let label = if self.has_tracks { label.with_track("0") } else { label };
            (Source::Drawn { key, shot }, label)
        })))
    }

    /// The name that [`dataset`](Self::dataset) gives a camera, counting from 0.
    pub fn camera_name(camera: usize) -> String {
        format!("cam{camera:02}")
    }

    /// Draws one person under one camera at one moment, all counted from 0. The numbers may go
    /// past the scene's own counts. With tracks, moments are consecutive frames.
    pub fn draw(&self, person: usize, camera: usize, moment: usize) -> Result<Image> {
        self.shot(person, camera, moment).draw()
    }

    fn shot(&self, person: usize, camera: usize, moment: usize) -> Shot {
        let Self { seed, has_masks, has_tracks, .. } = *self;
        Shot { style: Style { seed, has_masks, has_tracks }, person, camera, moment }
    }
}
