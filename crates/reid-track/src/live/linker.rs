//! The state of live linking, and its settings.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reid_core::{Error, ErrorKind, FittedCue, Metric, Result, Span, Time};

use super::clocks::{ClockOffsets, Clocks};
use super::history::History;
use super::knowledge::{Fittings, Knowledge};
use super::light::Light;
use super::marks::Rule;
use super::memory::Memory;
use super::news::{Answer, Merge};
use super::refit::{Schedule, Teacher};
use super::window::{Following, TrackKey, Window};
use crate::cues::{SharedFloors, TravelTimes};

const DAY: f64 = 24.0 * 3600.0;
const MOST_CAMERAS: usize = 1000;

/// The tracklets that a refit learns from. Descriptors are far longer than codes.
const MOST_HISTORY: usize = 6000;
const MOST_HISTORY_WITH_DESCRIPTORS: usize = 3000;

#[derive(Debug, Default)]
pub(super) struct Camera {
    pub(super) name: String,
    /// The usual seconds between two boxes of a track, once that is known.
    pub(super) step: Option<f64>,
    /// The detector's highest confidence so far.
    pub(super) surest: f32,
}

/// Tells who is who, frame by frame. It reads no clock and starts no thread.
///
/// For each frame, describe the detections that it [`wants`](Self::wants), call
/// [`update`](Self::update), and [`take_news`](Self::take_news). Whenever it offers a
/// [`refit`](Self::refit), run that and [`adopt`](Self::adopt) the lesson.
#[derive(Debug)]
pub struct LiveLinker {
    pub(super) knowledge: Knowledge,
    /// For as long as looks are being learned.
    pub(super) teacher: Option<Arc<dyn Teacher>>,
    pub(super) caution: f32,
    pub(super) memory_seconds: f64,

    pub(super) cameras: Vec<Camera>,
    places: HashMap<String, usize>,
    pub(super) clocks: Clocks,
    pub(super) light: Light,
    pub(super) window: Window,
    pub(super) memory: Memory,
    pub(super) history: History,
    pub(super) schedule: Schedule,
    pub(super) rules: HashMap<TrackKey, Vec<Rule>>,

    pub(super) code_dim: Option<usize>,
    pub(super) track_count: usize,
    pub(super) pin_count: usize,
    pub(super) last_number: usize,
    /// Whether anything has changed since the window was solved.
    pub(super) has_changed: bool,
    /// When it was last solved, moved on, and cleared of old people.
    pub(super) solved: Time,
    pub(super) moved: Time,
    pub(super) swept: Time,
    pub(super) answers: Vec<Answer>,
    pub(super) merges: Vec<Merge>,
}

impl Default for LiveLinker {
    fn default() -> Self {
        Self::new()
    }
}

impl LiveLinker {
    /// A linker that knows nothing, and compares codes by their cosine.
    pub fn new() -> Self {
        Self {
            knowledge: Knowledge::of(Fittings::default()),
            teacher: None,
            caution: 0.0,
            memory_seconds: DAY,
            cameras: Vec::new(),
            places: HashMap::new(),
            clocks: Clocks::default(),
            light: Light::default(),
            window: Window::default(),
            memory: Memory::default(),
            history: History::default(),
            schedule: Schedule::default(),
            rules: HashMap::new(),
            code_dim: None,
            track_count: 0,
            pin_count: 0,
            last_number: 0,
            has_changed: false,
            solved: Time::MIN,
            moved: Time::MIN,
            swept: Time::MIN,
            answers: Vec::new(),
            merges: Vec::new(),
        }
    }

    /// Names the metric that makes the codes.
    #[must_use]
    pub fn with_metric(self, metric: Arc<dyn Metric>) -> Self {
        self.with_fittings(|own| own.given = Some(metric))
    }

    /// Takes the codes for descriptors, on which `teacher` fits a metric as tracks come in. That ends
    /// after 3,000 tracklets.
    #[must_use]
    pub fn with_teacher(self, teacher: Arc<dyn Teacher>) -> Self {
        Self { teacher: Some(teacher), ..self }
    }

    /// Adds a cue that was fitted earlier: [`SharedFloors`], or one of your own.
    #[must_use]
    pub fn with_cue(self, cue: Arc<dyn FittedCue>) -> Self {
        self.with_fittings(|own| match cue.downcast_ref::<SharedFloors>() {
            Some(floors) => own.floors = Arc::new(floors.renewed()),
            None => own.other_cues[usize::from(cue.pairs(&[]).is_none())].push(cue.clone()),
        })
    }

    /// Sets the travel times that are known already. With `None`, none are learned or used.
    #[must_use]
    pub fn with_travel_times(self, travel: Option<TravelTimes>) -> Self {
        self.with_fittings(|own| own.travel = travel)
    }

    /// Sets the log odds that a link needs.
    #[must_use]
    pub fn with_caution(self, caution: f32) -> Self {
        Self { caution, ..self }
    }

    /// Forgets people who have not been seen for `span`: a day by default.
    #[must_use]
    pub fn with_memory(self, span: Duration) -> Self {
        Self { memory_seconds: span.as_secs_f64(), ..self }
    }

    /// Numbers new people after `person`.
    #[must_use]
    pub fn with_last_number(self, person: usize) -> Self {
        Self { last_number: person, ..self }
    }

    /// The number of people that it remembers: those with a final answer.
    pub fn person_count(&self) -> usize {
        self.memory.people.values().filter(|own| own.is_somebody).count()
    }

    /// Whether a track has frames without a final answer.
    pub fn follows(&self, camera: &str, track: u64) -> bool {
        self.window.tracks.contains_key(&(self.place(camera), track))
    }

    /// Its own clock, which never goes back or jumps.
    pub fn now(&self) -> Time {
        self.clocks.now()
    }

    /// How it reads a camera's clock, unless it has not heard of the camera.
    pub fn clock_offsets(&self, camera: &str) -> Option<ClockOffsets> {
        self.places.get(camera).map(|&place| self.clocks.offsets(place))
    }

    /// Reads a camera's clock as an earlier run did.
    pub fn set_clock_offsets(&mut self, camera: &str, offsets: ClockOffsets) -> Result<()> {
        let camera = self.camera(camera)?;
        self.clocks.set_offsets(camera, offsets);
        Ok(())
    }

    /// The answers and the merges since the last call. The merges hold for those answers too.
    pub fn take_news(&mut self) -> (Vec<Answer>, Vec<Merge>) {
        (std::mem::take(&mut self.answers), std::mem::take(&mut self.merges))
    }

    fn with_fittings(self, change: impl FnOnce(&mut Fittings)) -> Self {
        let mut fittings = self.knowledge.fittings.clone();
        change(&mut fittings);
        Self { knowledge: Knowledge::of(fittings), ..self }
    }

    /// The place that a camera has, or would get.
    pub(super) fn place(&self, name: &str) -> usize {
        self.places.get(name).copied().unwrap_or(self.cameras.len())
    }

    /// The place of a camera, which may be new.
    pub(super) fn camera(&mut self, name: &str) -> Result<usize> {
        let place = self.place(name);
        if place == MOST_CAMERAS {
            let message =
                format!("the camera `{name}` is over the limit of {MOST_CAMERAS} cameras");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        if place == self.cameras.len() {
            self.places.insert(name.to_owned(), place);
            self.cameras.push(Camera { name: name.to_owned(), ..Camera::default() });
        }
        Ok(place)
    }

    pub(super) fn most_history(&self) -> usize {
        if self.teacher.is_some() { MOST_HISTORY_WITH_DESCRIPTORS } else { MOST_HISTORY }
    }

    /// A provisional answer for the run of a track's pieces from `first` to `last`.
    pub(super) fn answer(
        &self,
        key: TrackKey,
        own: &Following,
        [first, last]: [usize; 2],
    ) -> Answer {
        let (first, last) = (&own.pieces[first], &own.pieces[last]);
        Answer {
            camera: self.cameras[key.0].name.clone(),
            track: key.1,
            person: last.person,
            previous: last.person,
            name: self.name_of(last.person).map(str::to_owned),
            confidence: last.confidence,
            span: Span::with(first.span, last.span).shifted(own.jumps),
            is_final: false,
            is_nobody: false,
        }
    }

    /// The name that somebody has given to a person.
    pub fn name_of(&self, person: usize) -> Option<&str> {
        let in_view = self.window.pieces().filter(|own| own.person == person).map(|own| &own.marks);
        let remembered = self.memory.people.get(&person).map(|own| &own.marks);
        remembered.into_iter().chain(in_view).find_map(|marks| marks.name())
    }
}
