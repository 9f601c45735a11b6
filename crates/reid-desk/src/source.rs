//! What the desk needs of a folder or a gallery.

use std::fmt::Debug;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reid::counts::{SiteLog, TimeZone, Zone};
use reid::data::{KeptRecording, Video};
use reid::track::Evidence;
use reid::track::review::Leg;
use reid::{
    Context, Error, ErrorKind, Gallery, Image, Item, Result, Span, Stretch, Time, VideoFile,
};
use serde::Serialize;

use crate::change::Change;
use crate::site::{Entry, Site, hash};
use crate::times;

pub(crate) trait Source: Debug + Send + Sync {
    fn facts(&self) -> Result<Facts>;

    /// The site as it is now.
    fn site(&self) -> Result<Arc<Site>>;

    /// The same, or an earlier one that has `stretch`. A screen asks for many pictures at once.
    fn site_with(&self, _stretch: &Stretch) -> Result<Arc<Site>> {
        self.site()
    }

    fn log(&self, time_zone: Option<TimeZone>) -> Result<Arc<SiteLog>>;

    fn change(&self, change: &Change) -> Result<Done>;

    /// Takes back the change with this id, or else the latest.
    fn undo(&self, id: Option<&str>) -> Result<Done>;

    fn erase(&self, person: &Entry, cx: &Context) -> Result<()>;

    /// Replaces all zones by what `edit` makes of them.
    fn edit_zones(&self, edit: &dyn Fn(Vec<Zone>) -> Result<Vec<Zone>>) -> Result<()>;

    /// Waits until all files show all changes.
    fn flush(&self) -> Result<()> {
        Ok(())
    }

    /// The best doubt that is not passed over, among the legs of the site that it gives too, and the
    /// number of those from there on.
    fn doubt(
        &self,
        is_skipped: &dyn Fn([&Leg; 2]) -> bool,
    ) -> Result<(Arc<Site>, Option<Doubt>, usize)>;

    /// The clearest crop of a leg.
    fn crop(&self, site: &Site, leg: usize) -> Result<Option<Image>>;

    fn boxes(&self, leg: &Leg) -> Result<Vec<TimedBox>>;

    fn reels(&self) -> Result<Vec<Reel>>;

    /// A gallery that has crops of at least these legs.
    fn index(&self, legs: &[&Leg], cx: &Context) -> Result<Gallery>;

    /// The crop of an item of that gallery.
    fn crop_of(&self, item: &Item) -> Result<Option<Image>>;
}

/// Where a site is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// In the folder of a result.
    Folder,
    /// In SQLite or PostgreSQL.
    Gallery,
}

pub(crate) struct Facts {
    pub(crate) kind: Kind,
    pub(crate) title: String,
    pub(crate) has_pictures: bool,
    pub(crate) has_boxes: bool,
    pub(crate) can_search: bool,
    pub(crate) notices: Vec<String>,
}

/// A change that was made, or undone.
pub(crate) struct Done {
    pub(crate) id: String,
    pub(crate) description: String,
    /// A stretch of the person whom it concerns most.
    pub(crate) subject: Option<Stretch>,
}

/// Whether two legs are one person.
pub(crate) struct Doubt {
    pub(crate) legs: [usize; 2],
    pub(crate) is_linked: bool,
    /// The probability that they are, and the reasons.
    pub(crate) odds: Option<(f32, Evidence)>,
}

/// Where somebody was in the picture at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TimedBox {
    /// On the site's clock.
    #[serde(serialize_with = "times::write")]
    pub time: Time,
    /// The left, top, width and height, in the video's pixels.
    pub bounds: [f32; 4],
}

/// One video of one camera.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recording {
    /// What [`Desk::video`](crate::Desk::video) names it by. It is safe in a URL.
    pub id: String,
    /// The camera's name.
    pub camera: String,
    /// On the site's clock. It starts with the first frame.
    #[serde(serialize_with = "times::write_span")]
    pub span: Span,
    /// The width and height of the frames, if they were kept.
    pub size: Option<[usize; 2]>,
    /// Whether the video is still where it was.
    pub is_available: bool,
}

/// A recording, as a folder or a gallery knows it.
#[derive(Debug, Clone)]
pub(crate) enum Reel {
    Kept(Arc<KeptRecording>),
    Listed(VideoFile),
}

impl Reel {
    pub(crate) fn place(&self) -> (&str, Span) {
        match self {
            Self::Kept(own) => (own.camera(), own.span()),
            Self::Listed(own) => (own.camera(), own.span()),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::Kept(own) => own.frames_path(),
            Self::Listed(own) => own.path().as_ref(),
        }
    }

    pub(crate) fn id(&self) -> String {
        format!("{:016x}", hash((self.place(), self.path())))
    }

    pub(crate) fn shows(&self, camera: &str, time: Time) -> bool {
        let (own, span) = self.place();
        own == camera && span.overlaps(time.into())
    }

    pub(crate) fn open(&self) -> Result<Video> {
        match self {
            Self::Kept(own) => own.video(),
            Self::Listed(own) => Gallery::open_video(own),
        }
    }

    pub(crate) fn recording(&self) -> Recording {
        let (camera, span) = self.place();
        let size = if let Self::Kept(own) = self { Some(own.frame_size()) } else { None };
        Recording {
            id: self.id(),
            camera: camera.to_owned(),
            span,
            size,
            is_available: self.path().exists(),
        }
    }
}

/// The moment that an item shows. One without a track is a track of its own.
pub(crate) fn stretch_of(item: &Item) -> Stretch {
    let track = Stretch::new(item.camera().unwrap_or_default(), item.track().unwrap_or(item.key()));
    item.time().iter().fold(track, |track, &time| track.since(time).until(time))
}

pub(crate) fn unsupported(problem: &str) -> Error {
    Error::new(ErrorKind::Unsupported, problem)
}

/// What the mutexes guard is replaced whole, so a panic leaves it sound.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
