//! Who was where, and when.

use std::sync::Arc;

use reid_core::{Error, ErrorKind, Result, Span, Time};

use crate::item::check_name;

/// A camera and a track must fit together in one entry of a PostgreSQL index.
const MAX_PART_BYTES: usize = 1024;

/// One track of a person. Visits have no codes, so a cap on views leaves them alone.
///
/// The camera, the track and the start tell one visit from another.
///
/// ```
/// use std::time::{Duration, SystemTime};
///
/// let start = SystemTime::now();
/// let visit = reid_gallery::Visit::new("Ann", "door", "17", start, start + Duration::from_secs(4));
/// assert_eq!((visit.person(), visit.track()), ("Ann", "17"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Visit {
    pub(crate) person: Arc<str>,
    pub(crate) camera: Arc<str>,
    pub(crate) track: Arc<str>,
    pub(crate) start: Time,
    pub(crate) end: Time,
}

/// The start, the camera and the track.
pub(crate) type VisitKey = (Time, Arc<str>, Arc<str>);

impl Visit {
    /// The camera and the track may have 1,024 bytes each.
    pub fn new(
        person: impl AsRef<str>,
        camera: impl AsRef<str>,
        track: impl AsRef<str>,
        start: impl Into<Time>,
        end: impl Into<Time>,
    ) -> Self {
        let [person, camera, track] =
            [person.as_ref(), camera.as_ref(), track.as_ref()].map(Arc::from);
        Self { person, camera, track, start: start.into(), end: end.into() }
    }

    /// The person's name.
    pub fn person(&self) -> &str {
        &self.person
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The track's name within its camera.
    pub fn track(&self) -> &str {
        &self.track
    }

    /// The time of the first sighting.
    pub fn start(&self) -> Time {
        self.start
    }

    /// The time of the last sighting.
    pub fn end(&self) -> Time {
        self.end
    }

    /// From the first sighting to the last.
    pub fn span(&self) -> Span {
        Span::between(self.start, self.end)
    }

    pub(crate) fn key(&self) -> VisitKey {
        (self.start, self.camera.clone(), self.track.clone())
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_name("person", &self.person)?;
        check_key_part("camera", &self.camera)?;
        check_key_part("track", &self.track)?;
        if self.end < self.start {
            let Self { camera, track, .. } = self;
            return Err(Error::input(format!(
                "track {track:?} of camera {camera:?} ends before it starts"
            )));
        }
        Ok(())
    }
}

pub(crate) fn check_key_part(what: &str, name: &str) -> Result<()> {
    if name.len() > MAX_PART_BYTES {
        let message = format!("a visit's {what} is over the limit of {MAX_PART_BYTES} bytes");
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    check_name(what, name)
}
