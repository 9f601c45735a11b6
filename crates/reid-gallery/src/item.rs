//! What a gallery holds, and what a search returns.

use std::borrow::Cow;
use std::sync::Arc;

use reid_core::{CameraId, Error, ErrorKind, Image, Result, Time};

use crate::crop_loader::CropLoader;

/// Under the 2,704 bytes that fit in an entry of a PostgreSQL index.
const MAX_NAME_BYTES: usize = 2048;

/// A key, and what is known about the sighting kept under it.
///
/// Keys and names are any text of 1 to 2,048 bytes without a NUL character.
///
/// ```
/// use reid_gallery::Item;
///
/// let item = Item::new("lobby/0042").with_person("visitor 7").with_camera("lobby");
/// assert_eq!((item.person(), item.time()), (Some("visitor 7"), None));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub(crate) key: Arc<str>,
    pub(crate) person: Option<Arc<str>>,
    pub(crate) camera: Option<Arc<str>>,
    pub(crate) track: Option<Arc<str>>,
    /// The time as it is stored and checksummed. Old galleries can hold times that `Time` clamps.
    pub(crate) micros: Option<i64>,
}

impl Item {
    /// An item of which only the key is known.
    pub fn new(key: impl AsRef<str>) -> Self {
        Self { key: key.as_ref().into(), person: None, camera: None, track: None, micros: None }
    }

    /// Names the person.
    #[must_use]
    pub fn with_person(mut self, person: impl AsRef<str>) -> Self {
        self.person = Some(person.as_ref().into());
        self
    }

    /// Names the camera.
    #[must_use]
    pub fn with_camera(mut self, camera: impl AsRef<str>) -> Self {
        self.camera = Some(camera.as_ref().into());
        self
    }

    /// Names the track. Trackers count from 1 on every camera, so it is a name within its camera.
    #[must_use]
    pub fn with_track(mut self, track: impl AsRef<str>) -> Self {
        self.track = Some(track.as_ref().into());
        self
    }

    /// Sets the time of the sighting.
    #[must_use]
    pub fn with_time(mut self, time: impl Into<Time>) -> Self {
        self.micros = Some(time.into().micros());
        self
    }

    /// The key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The person's name.
    pub fn person(&self) -> Option<&str> {
        self.person.as_deref()
    }

    /// The camera's name.
    pub fn camera(&self) -> Option<&str> {
        self.camera.as_deref()
    }

    /// The track's name within its camera.
    pub fn track(&self) -> Option<&str> {
        self.track.as_deref()
    }

    /// The time of the sighting.
    pub fn time(&self) -> Option<Time> {
        self.micros.map(Time::from_micros)
    }

    /// Fails if a store would refuse the key or a name.
    pub fn check(&self) -> Result<()> {
        check_name("key", self.key())?;
        self.person().map_or(Ok(()), |person| check_name("person", person))?;
        self.track().map_or(Ok(()), |track| check_name("track", track))?;
        self.camera().map_or(Ok(()), |camera| check_name("camera", camera))
    }

    pub(crate) fn camera_id(&self) -> Option<CameraId> {
        self.camera().map(CameraId::named)
    }
}

impl From<&str> for Item {
    fn from(key: &str) -> Self {
        Self::new(key)
    }
}

impl From<String> for Item {
    fn from(key: String) -> Self {
        Self::new(key)
    }
}

impl From<&String> for Item {
    fn from(key: &String) -> Self {
        Self::new(key)
    }
}

/// The time that a label or a manifest gives in seconds. Short for [`Time::from_seconds`].
pub fn time_at(seconds: f64) -> Result<Time> {
    Time::from_seconds(seconds)
}

/// One rule for all stores, so that what fits in one fits in the others.
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    if name.len() > MAX_NAME_BYTES {
        let length = name.len();
        let message = format!("a {what} of {length} bytes is over the limit of {MAX_NAME_BYTES}");
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    if name.is_empty() || name.contains('\0') {
        return Err(Error::input(format!("the {what} {name:?} is empty or holds a NUL character")));
    }
    Ok(())
}

/// An item with its code and, if it is kept, its crop.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub(crate) item: Item,
    pub(crate) code: Vec<f32>,
    pub(crate) crop: Option<Image>,
    pub(crate) loader: Option<CropLoader>,
}

impl Record {
    /// A record without a crop.
    pub fn new(item: impl Into<Item>, code: impl Into<Vec<f32>>) -> Self {
        Self { item: item.into(), code: code.into(), crop: None, loader: None }
    }

    /// Sets the crop.
    #[must_use]
    pub fn with_crop(mut self, crop: Option<Image>) -> Self {
        self.crop = crop;
        self
    }

    /// Has a store call `load` for the crop when it comes to this record, so that one write can
    /// hold more crops than fit in memory. If that fails, so does the whole write.
    #[must_use]
    pub fn with_crop_from(
        self,
        load: impl Fn() -> Result<Option<Image>> + Send + Sync + 'static,
    ) -> Self {
        Self { loader: Some(CropLoader(Arc::new(load))), ..self }
    }

    /// Sets the item's time.
    #[must_use]
    pub fn with_time(self, time: Time) -> Self {
        Self { item: self.item.with_time(time), ..self }
    }

    pub(crate) fn loaded(&self) -> Result<Cow<'_, Self>> {
        let Some(CropLoader(load)) = &self.loader else { return Ok(Cow::Borrowed(self)) };
        Ok(Cow::Owned(Self { crop: load()?, loader: None, ..self.clone() }))
    }

    /// The key and what is known about it.
    pub fn item(&self) -> &Item {
        &self.item
    }

    /// The code.
    pub fn code(&self) -> &[f32] {
        &self.code
    }

    /// The crop, if it was kept.
    pub fn crop(&self) -> Option<&Image> {
        self.crop.as_ref()
    }

    /// Gives up the crop, if it was kept.
    pub fn into_crop(self) -> Option<Image> {
        self.crop
    }
}

/// An item that a search found.
#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    pub(crate) item: Item,
    pub(crate) distance: f32,
}

impl Hit {
    /// An item at a distance that the caller has worked out.
    pub fn new(item: Item, distance: f32) -> Self {
        Self { item, distance }
    }

    /// The item.
    pub fn item(&self) -> &Item {
        &self.item
    }

    /// The item's key.
    pub fn key(&self) -> &str {
        self.item.key()
    }

    /// The item's person.
    pub fn person(&self) -> Option<&str> {
        self.item.person()
    }

    /// The item's track.
    pub fn track(&self) -> Option<&str> {
        self.item.track()
    }

    /// The item's time.
    pub fn time(&self) -> Option<Time> {
        self.item.time()
    }

    /// The distance from the query. Lower is closer.
    pub fn distance(&self) -> f32 {
        self.distance
    }
}
