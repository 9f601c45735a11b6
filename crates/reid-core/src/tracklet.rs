//! Pieces of tracks: what linking reasons about.

use std::sync::Arc;

use crate::{BoundingBox, CameraId, Span, Time};

/// One box of a track.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sighting {
    time: Time,
    bounds: BoundingBox,
    overlap: f32,
    shows_feet: bool,
}

impl Sighting {
    /// A box that stands alone, with its feet inside the frame.
    pub fn new(time: Time, bounds: BoundingBox) -> Self {
        Self { time, bounds, overlap: 0.0, shows_feet: true }
    }

    /// Sets its greatest intersection over union with another box of the frame.
    #[must_use]
    pub fn with_overlap(self, overlap: f32) -> Self {
        Self { overlap, ..self }
    }

    /// Sets whether its lower edge is where the person stands, and not where the frame ends.
    #[must_use]
    pub fn with_feet(self, shows_feet: bool) -> Self {
        Self { shows_feet, ..self }
    }

    /// When, on its camera's clock.
    pub fn time(self) -> Time {
        self.time
    }

    /// Where, in pixels.
    pub fn bounds(self) -> BoundingBox {
        self.bounds
    }

    /// Its greatest intersection over union with another box of the frame.
    pub fn overlap(self) -> f32 {
        self.overlap
    }

    /// The middle of the box.
    pub fn center(self) -> [f32; 2] {
        let [left, top, width, height] = self.bounds.bounds();
        [left + width / 2.0, top + height / 2.0]
    }

    /// The height of the box, but at least a pixel.
    pub fn height(self) -> f32 {
        self.bounds.bounds()[3].max(1.0)
    }

    /// The middle of its lower edge, unless the frame cuts the feet off.
    pub fn feet(self) -> Option<[f32; 2]> {
        let [left, top, width, height] = self.bounds.bounds();
        self.shows_feet.then_some([left + width / 2.0, top + height])
    }
}

/// A piece of a track that is short enough to show one person, whatever mistakes the tracker made.
///
/// Only the camera and the track are always known. A [`Cue`](crate::Cue) says nothing where it
/// misses what it needs.
///
/// ```
/// use reid_core::{BoundingBox, Sighting, Time, Tracklet};
///
/// let at = |seconds| Ok(Sighting::new(Time::from_seconds(seconds)?, BoundingBox::new(0.0, 0.0, 40.0, 100.0)));
/// let tracklet = Tracklet::new("door", 7).with_sightings(vec![at(2.0)?, at(2.5)?]);
/// assert_eq!(tracklet.span().map(|span| span.seconds()), Some(0.5));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Tracklet {
    camera: Arc<str>,
    camera_id: CameraId,
    track: usize,
    place: usize,
    span: Option<Span>,
    sightings: Arc<[Sighting]>,
    code: Vec<f32>,
    clear_seconds: f32,
}

impl Tracklet {
    /// The first piece of the track numbered `track`. No two tracks of a site share a number.
    pub fn new(camera: &str, track: usize) -> Self {
        Self {
            camera: camera.into(),
            camera_id: CameraId::named(camera),
            track,
            place: 0,
            span: None,
            sightings: Arc::new([]),
            code: Vec::new(),
            clear_seconds: 0.0,
        }
    }

    /// Sets its place among the pieces of its track, from 0.
    #[must_use]
    pub fn with_place(self, place: usize) -> Self {
        Self { place, ..self }
    }

    /// Sets when it was seen, on its camera's clock.
    #[must_use]
    pub fn with_span(self, span: Option<Span>) -> Self {
        Self { span, ..self }
    }

    /// Sets its boxes, in any order, and with them its span.
    #[must_use]
    pub fn with_sightings(self, mut sightings: Vec<Sighting>) -> Self {
        sightings.sort_by_key(|sighting| sighting.time);
        let span = Span::of(sightings.iter().map(|sighting| sighting.time));
        Self { span, sightings: sightings.into(), ..self }
    }

    /// Sets the mean gallery code of its crops, and the seconds of clear sight that those stand for.
    /// A lone crop counts as one second.
    #[must_use]
    pub fn with_code(self, code: Vec<f32>, clear_seconds: f32) -> Self {
        Self { code, clear_seconds, ..self }
    }

    /// The camera's name, which is empty if there is none.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The same as a number, which is quicker to compare.
    pub fn camera_id(&self) -> CameraId {
        self.camera_id
    }

    /// The number of its track.
    pub fn track(&self) -> usize {
        self.track
    }

    /// Its place among the pieces of its track.
    pub fn place(&self) -> usize {
        self.place
    }

    /// When it was seen, on its camera's clock.
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    /// Its boxes in order of time. There are none where only crops are known.
    pub fn sightings(&self) -> &[Sighting] {
        &self.sightings
    }

    /// What it looks like. It is empty if no crop has been described.
    pub fn code(&self) -> &[f32] {
        &self.code
    }

    /// The seconds of clear sight behind its code.
    pub fn clear_seconds(&self) -> f32 {
        self.clear_seconds
    }

    /// Whether one camera sees both at some moment.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.camera_id == other.camera_id
            && self.span.zip(other.span).is_some_and(|(own, other)| own.overlaps(other))
    }
}
