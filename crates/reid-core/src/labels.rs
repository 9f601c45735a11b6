//! Who is in each image, and which camera took it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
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
    /// Tested on. The protocol decides which of these are queries and which the gallery.
    Test,
    /// Set aside: neither trained nor tested on.
    Validation,
}

/// What is known about one image. Names are text, so `007` is not `7`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    person: Option<String>,
    camera: Option<String>,
    track: Option<String>,
    microseconds: Option<i64>,
    role: Option<Role>,
}

impl Label {
    /// An image of `person`.
    pub fn new(person: impl Into<String>) -> Self {
        Self { person: Some(person.into()), ..Self::unnamed() }
    }

    /// An image of somebody whom nobody has named.
    pub fn unnamed() -> Self {
        Self { person: None, camera: None, track: None, microseconds: None, role: None }
    }

    /// Names the person.
    #[must_use]
    pub fn with_person(mut self, person: impl Into<String>) -> Self {
        self.person = Some(person.into());
        self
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

    /// Sets when the image was taken, in seconds since any start that all images share. It is kept
    /// to the microsecond, and a time that is not finite counts as none.
    #[must_use]
    pub fn with_time(mut self, seconds: f64) -> Self {
        self.microseconds = seconds.is_finite().then(|| (seconds * 1e6).round() as i64);
        self
    }

    /// Gives the image its place in a fixed split.
    #[must_use]
    pub fn with_role(mut self, role: Role) -> Self {
        self.role = Some(role);
        self
    }

    /// The person's name, which is empty for an [unnamed](Self::unnamed) one.
    pub fn person(&self) -> &str {
        self.known_person().unwrap_or_default()
    }

    /// The person's name, if there is one.
    pub fn known_person(&self) -> Option<&str> {
        self.person.as_deref()
    }

    /// The camera's name.
    pub fn camera(&self) -> Option<&str> {
        self.camera.as_deref()
    }

    /// The track's name.
    pub fn track(&self) -> Option<&str> {
        self.track.as_deref()
    }

    /// When the image was taken, in seconds.
    pub fn time(&self) -> Option<f64> {
        self.microseconds.map(|microseconds| microseconds as f64 / 1e6)
    }

    /// The place in a fixed split.
    pub fn role(&self) -> Option<Role> {
        self.role
    }

    fn track_name(&self) -> Option<TrackName<'_>> {
        Some((self.camera(), self.track()?))
    }
}

/// A camera, and a track's name within it.
type TrackName<'a> = (Option<&'a str>, &'a str);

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
    tracks: Vec<usize>,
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

    /// Each image's person, numbered from 0 in order of first appearance. A track that names nobody
    /// is a person of its own.
    pub fn people(&self) -> &[usize] {
        &self.people
    }

    /// Each image's track, numbered from 0 in order of first appearance.
    ///
    /// A track is a name within its camera, and within its person where the images name one. If
    /// some name one person and the others nobody, they are one track. An image with no track is a
    /// track of its own.
    pub fn tracks(&self) -> &[usize] {
        &self.tracks
    }

    /// The people and the tracks of these labels followed by `others`, without a copy of either.
    pub fn numbered_with(&self, others: &Self) -> (Vec<usize>, Vec<usize>) {
        people_and_tracks(self.rows.iter().chain(&others.rows))
    }

    /// Whether every image names its person.
    pub fn is_fully_named(&self) -> bool {
        self.rows.iter().all(|label| label.person.is_some())
    }

    /// The same images with no people, and the number of track names under which these labels name
    /// several people.
    ///
    /// The [`tracks`](Self::tracks) stay as they are, so those that only their people told apart
    /// get new names. But where the people contradict the tracks, changing from frame to frame,
    /// tracks go by camera and name alone.
    ///
    /// ```
    /// use reid_core::{Label, Labels};
    ///
    /// let frames = ["ann", "ann", "bob", "bob"].map(|name| Label::new(name).with_track("1"));
    /// let (unnamed, shared_names) = Labels::from_iter(frames).without_people();
    /// assert_eq!((unnamed.tracks(), shared_names), (&[0, 0, 1, 1][..], 1));
    /// ```
    pub fn without_people(&self) -> (Self, usize) {
        let named = named_frames(self.rows.iter());
        let shared_names = named.values().filter(|frames| only_person(frames).is_none()).count();
        let renames = shared_names > 0 && !self.people_contradict_tracks(named);
        let rows = self.rows.iter().zip(&self.tracks).map(|(label, number)| {
            let renamed = label.track().filter(|_| renames).map(|name| format!("{name}#{number}"));
            Label { person: None, track: renamed.or(label.track.clone()), ..label.clone() }
        });
        (rows.collect(), shared_names)
    }

    fn people_contradict_tracks(&self, named: HashMap<TrackName<'_>, Vec<&Label>>) -> bool {
        let names: HashSet<_> = self.rows.iter().filter_map(Label::track_name).collect();
        let people: HashSet<_> = self.rows.iter().filter_map(Label::known_person).collect();
        let (mut neighbors, mut changes) = (0, 0);
        for mut frames in named.into_values() {
            frames.sort_by_key(|label| label.microseconds);
            neighbors += frames.len() - 1;
            changes += frames.windows(2).filter(|pair| pair[0].person != pair[1].person).count();
        }
        names.len() >= people.len() && 2 * changes > neighbors
    }

    /// Each image's camera.
    pub fn cameras(&self) -> &[Option<CameraId>] {
        &self.cameras
    }

    /// The number of different [`people`](Self::people).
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
        let (people, tracks) = people_and_tracks(rows.iter());
        let person_count = people.iter().max().map_or(0, |last| last + 1);
        let cameras = rows.iter().map(|label| label.camera().map(CameraId::named)).collect();
        Self { rows, people, tracks, cameras, person_count }
    }
}

fn people_and_tracks<'a>(
    rows: impl Iterator<Item = &'a Label> + Clone,
) -> (Vec<usize>, Vec<usize>) {
    let named = named_frames(rows.clone()).into_iter();
    let owners: HashMap<_, _> =
        named.filter_map(|(name, frames)| Some((name, only_person(&frames)?))).collect();
    let names: Vec<Option<&str>> = (rows.clone())
        .map(|label| label.known_person().or_else(|| owners.get(&label.track_name()?).copied()))
        .collect();
    let tracks = numbered(rows.zip(&names).map(|(label, name)| label.track_name().zip(Some(name))));
    let people = numbered(names.iter().zip(&tracks).map(|(name, track)| Some(name.ok_or(track))));
    (people, tracks)
}

/// Each key's number in order of first appearance. A missing key gets a number of its own.
fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>) -> Vec<usize> {
    let (mut numbers, mut next) = (HashMap::new(), 0);
    let number = |key: Option<K>| {
        let number = key.map_or(next, |key| *numbers.entry(key).or_insert(next));
        next = next.max(number + 1);
        number
    };
    keys.map(number).collect()
}

/// The labels that name a person, under each track name that has any.
fn named_frames<'a>(
    rows: impl Iterator<Item = &'a Label>,
) -> HashMap<TrackName<'a>, Vec<&'a Label>> {
    let mut frames = HashMap::<_, Vec<_>>::new();
    for label in rows.filter(|label| label.person.is_some()) {
        if let Some(name) = label.track_name() {
            frames.entry(name).or_default().push(label);
        }
    }
    frames
}

fn only_person<'a>(frames: &[&'a Label]) -> Option<&'a str> {
    frames[0].known_person().filter(|_| frames.iter().all(|one| one.person == frames[0].person))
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
