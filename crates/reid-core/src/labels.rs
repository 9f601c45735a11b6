//! Who is in each image, and which camera took it.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroU64;

use crate::{Parameter, Value};

/// A camera, identified by a hash of its name, so that a saved model recognizes it anywhere.
///
/// ```
/// use reid_core::CameraId;
///
/// assert_eq!(CameraId::named("lobby"), CameraId::named("lobby"));
/// assert_ne!(CameraId::named("lobby"), CameraId::named("Lobby"));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CameraId(NonZeroU64);

impl CameraId {
    /// The camera called `name`.
    pub fn named(name: &str) -> Self {
        // 64-bit FNV-1a. Models store the result, so it can never change.
        let hash = name.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        Self(NonZeroU64::new(hash).unwrap_or(NonZeroU64::MIN))
    }
}

impl Parameter for CameraId {
    fn to_value(&self) -> Value {
        self.0.get().to_value()
    }

    fn from_value(value: &Value) -> Option<Self> {
        NonZeroU64::new(u64::from_value(value)?).map(Self)
    }
}

/// An image's place in a fixed split.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Used to fit.
    Train,
    /// Searched for.
    Query,
    /// Searched through.
    Gallery,
}

/// What is known about one image. Names are text, so `007` is not `7`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    person: String,
    camera: Option<String>,
    track: Option<String>,
    role: Option<Role>,
}

impl Label {
    /// An image of `person`.
    pub fn new(person: impl Into<String>) -> Self {
        Self { person: person.into(), camera: None, track: None, role: None }
    }

    /// Names the camera.
    #[must_use]
    pub fn with_camera(mut self, camera: impl Into<String>) -> Self {
        self.camera = Some(camera.into());
        self
    }

    /// Names the track. Images with one person, camera and track are frames of one sighting.
    #[must_use]
    pub fn with_track(mut self, track: impl Into<String>) -> Self {
        self.track = Some(track.into());
        self
    }

    /// Gives the image its place in a fixed split.
    #[must_use]
    pub fn with_role(mut self, role: Role) -> Self {
        self.role = Some(role);
        self
    }

    /// The person's name.
    pub fn person(&self) -> &str {
        &self.person
    }

    /// The camera's name.
    pub fn camera(&self) -> Option<&str> {
        self.camera.as_deref()
    }

    /// The track's name.
    pub fn track(&self) -> Option<&str> {
        self.track.as_deref()
    }

    /// The place in a fixed split.
    pub fn role(&self) -> Option<Role> {
        self.role
    }
}

/// The labels of a list of images, with people and cameras numbered as learners take them.
///
/// ```
/// use reid_core::{Label, Labels};
///
/// let labels: Labels = ["007", "7", "007"].into_iter().map(Label::new).collect();
/// assert_eq!(labels.people(), [0, 1, 0]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    rows: Vec<Label>,
    people: Vec<usize>,
    cameras: Vec<Option<CameraId>>,
    person_count: usize,
}

impl Labels {
    /// The number of images.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Each image's label.
    pub fn as_slice(&self) -> &[Label] {
        &self.rows
    }

    /// Each image's person, numbered from 0 in order of first appearance.
    pub fn people(&self) -> &[usize] {
        &self.people
    }

    /// Each image's camera.
    pub fn cameras(&self) -> &[Option<CameraId>] {
        &self.cameras
    }

    /// The number of different people.
    pub fn person_count(&self) -> usize {
        self.person_count
    }

    /// The cameras' names, sorted.
    pub fn camera_names(&self) -> Vec<&str> {
        self.rows.iter().filter_map(Label::camera).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The labels at `indices`, numbered afresh. Like slice indexing, it panics if one is out of
    /// bounds.
    #[must_use]
    pub fn select(&self, indices: &[usize]) -> Self {
        indices.iter().map(|&index| self.rows[index].clone()).collect()
    }
}

impl FromIterator<Label> for Labels {
    fn from_iter<I: IntoIterator<Item = Label>>(labels: I) -> Self {
        let rows: Vec<Label> = labels.into_iter().collect();
        let mut numbers = HashMap::new();
        let people = rows.iter().map(|label| {
            let next = numbers.len();
            *numbers.entry(label.person()).or_insert(next)
        });
        let people = people.collect();
        let person_count = numbers.len();
        let cameras = rows.iter().map(|label| label.camera().map(CameraId::named)).collect();
        Self { rows, people, cameras, person_count }
    }
}

/// The people who train and the people who test in one trial, by name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PersonSplit {
    train: Vec<String>,
    test: Vec<String>,
}

impl PersonSplit {
    /// A split. Evaluation refuses one that has a person on both sides.
    pub fn new(train: Vec<String>, test: Vec<String>) -> Self {
        Self { train, test }
    }

    /// The people who train.
    pub fn train(&self) -> &[String] {
        &self.train
    }

    /// The people who test.
    pub fn test(&self) -> &[String] {
        &self.test
    }
}
