//! The state of online linking, and its settings.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use reid_core::{Context, Error, ErrorKind, Result, Time};
use reid_track::Timetable;
use reid_track::live::Memory;

use super::answer::Answer;
use super::following::Following;
use crate::gallery::Gallery;
use crate::model::Model;

const DAY: Duration = Duration::from_secs(24 * 3600);

const MOST_CAMERAS: usize = 1000;

#[derive(Debug)]
pub(super) struct Camera {
    pub(super) name: String,
    /// The time of its last frame.
    pub(super) time: Time,
    /// The seconds that are taken from its times to put them on the shared clock.
    pub(super) offset: f64,
}

/// Tells who is who while the cameras run.
///
/// Give it each frame with the tracker's boxes, and it answers at once with a person's number for
/// each. That answer is provisional. Ten seconds after a track was last seen it is final, and only
/// then is the person remembered. [`answers`](Self::answers) tells of both. It uses nothing from the
/// future, and forgets people after a day, so its memory is flat.
///
/// A track that jumps to somebody who looks quite different gets a final answer, and starts anew.
///
/// Numbers count from 1, and are never given out twice. A provisional one may go unused.
///
/// ```
/// use reid::{Linker, Model};
///
/// let mut linker = Linker::new(Model::for_embeddings("my network", 3)?);
/// let (ann, bob) = ([1.0, 0.1, 0.0], [0.0, 0.1, 1.0]);
/// assert_eq!(linker.update_with("door", 0.0, [(1, &ann), (2, &bob)])?, [1, 2]);
/// assert_eq!(linker.update_with("hall", 60.0, [(1, &bob)])?, [2]);
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug)]
pub struct Linker {
    pub(super) model: Model,
    pub(super) gallery: Option<Gallery>,
    pub(super) caution: f64,
    pub(super) uses_time: bool,
    pub(super) memory_span: Duration,
    pub(super) cx: Context,

    pub(super) cameras: Vec<Camera>,
    places: HashMap<String, usize>,
    pub(super) timetable: Timetable,
    /// The latest time of any camera.
    pub(super) clock: Option<Time>,
    /// By camera and track.
    pub(super) following: BTreeMap<(usize, u64), Following>,
    pub(super) memory: Memory,
    pub(super) last_number: usize,
    pub(super) answers: Vec<Answer>,
}

impl Linker {
    /// A linker that knows nobody yet. Train `model` on earlier tracks of the same cameras, so that it
    /// has their means and travel times.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            gallery: None,
            caution: 0.0,
            uses_time: true,
            memory_span: DAY,
            cx: Context::new(),
            cameras: Vec::new(),
            places: HashMap::new(),
            timetable: Timetable::default(),
            clock: None,
            following: BTreeMap::new(),
            memory: Memory::default(),
            last_number: 0,
            answers: Vec::new(),
        }
    }

    /// Forgets people who have not been seen for `span`: a day by default. A gallery keeps them until
    /// they [expire](Gallery::with_max_age) there.
    #[must_use]
    pub fn with_memory(self, span: Duration) -> Self {
        Self { memory_span: span, ..self }
    }

    /// Trades false merges against splits, as for [`Linking`](crate::Linking::with_caution).
    #[must_use]
    pub fn with_caution(self, caution: f64) -> Self {
        Self { caution, ..self }
    }

    /// Leaves the model's travel times out.
    #[must_use]
    pub fn without_time(self) -> Self {
        Self { uses_time: false, timetable: Timetable::default(), ..self }
    }

    /// Sets the observer, which hears of cameras that the model has not seen, and the cancellation.
    #[must_use]
    pub fn with_context(self, cx: Context) -> Self {
        Self { cx, ..self }
    }

    /// The model that compares looks.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// What the last call changed or made final, in order.
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// The number of people that it remembers.
    pub fn person_count(&self) -> usize {
        self.memory.person_count()
    }

    /// The place of a camera, which may be new and is then first seen at `time`.
    pub(super) fn camera(&mut self, name: &str, time: Time) -> Result<usize> {
        if let Some(&place) = self.places.get(name) {
            return Ok(place);
        }
        if name.is_empty() {
            return Err(Error::input("a camera needs a name"));
        }
        if self.cameras.len() == MOST_CAMERAS {
            let message =
                format!("the camera `{name}` is over the limit of {MOST_CAMERAS} cameras");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        // A clock that was never set must not make everyone seem long gone.
        let offset = self.clock.map_or(0.0, |clock| time - clock);
        let offset = if offset.abs() > DAY.as_secs_f64() { offset } else { 0.0 };
        self.model.warn_of_unseen([Some(name)], &self.cx);
        self.places.insert(name.to_owned(), self.cameras.len());
        self.cameras.push(Camera { name: name.to_owned(), time, offset });
        if let Some(times) = self.model.travel_times().filter(|_| self.uses_time) {
            self.timetable =
                times.timetable(&Vec::from_iter(self.cameras.iter().map(|own| own.name.clone())));
        }
        Ok(self.cameras.len() - 1)
    }
}
