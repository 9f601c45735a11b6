//! A part of a track.

use std::collections::HashMap;
use std::sync::Arc;

use reid_core::{Span, Stretch, Time};

/// Times are written to the millisecond, so a stretch reaches this many seconds beyond them.
pub(super) const SLACK: f64 = 0.0005;

/// A part of a track that shows one person throughout, or nobody.
#[derive(Debug, Clone, PartialEq)]
pub struct Leg {
    pub(super) camera: Arc<str>,
    pub(super) track: Arc<str>,
    pub(super) span: Option<Span>,
    pub(super) clear_seconds: f32,
    pub(super) person: Option<usize>,
    pub(super) name: Option<Arc<str>>,
    pub(super) is_certain: bool,
    pub(super) trim: Option<Trim>,
}

/// How a leg's visit differs from the leg, which only the boxes tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trim {
    /// The times of its first box and its last.
    To(Span),
    /// All its boxes are second ones on their person.
    Duplicate,
}

impl Leg {
    /// A leg that is nobody's.
    pub fn new(camera: &str, track: &str, span: Option<Span>, clear_seconds: f32) -> Self {
        let (camera, track, (person, name, trim)) =
            (camera.into(), track.into(), Default::default());
        Self { camera, track, span, clear_seconds, person, name, is_certain: false, trim }
    }

    /// A person's visit, of which nothing else is known. It counts as clear, and as long enough to
    /// be somebody.
    pub fn of_visit(person: usize, camera: &str, track: &str, span: Option<Span>) -> Self {
        let seconds = span.map_or(0.0, Span::seconds).max(1.0);
        Self::new(camera, track, span, seconds as f32).with_person(person)
    }

    /// Gives it to a person.
    #[must_use]
    pub fn with_person(self, person: usize) -> Self {
        Self { person: Some(person), ..self }
    }

    /// Sets the name that the data gives its track, which is certain.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The track's name.
    pub fn track(&self) -> &str {
        &self.track
    }

    /// When, if that is known.
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    /// The same, but from its first box to its last where those are [known](super::Proposal::matching).
    pub fn visit_span(&self) -> Option<Span> {
        if let Some(Trim::To(span)) = self.trim { Some(span) } else { self.span }
    }

    /// The seconds for which it shows somebody whole, with nobody in front.
    pub fn clear_seconds(&self) -> f32 {
        self.clear_seconds
    }

    /// The person's number.
    pub fn person(&self) -> Option<usize> {
        self.person
    }

    /// The same, unless the leg is known to be only a second box on them.
    pub fn visitor(&self) -> Option<usize> {
        self.person.filter(|_| self.trim != Some(Trim::Duplicate))
    }

    /// Whether somebody has said who it is, by a name or as the same as another.
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// The leg as a correction names it.
    pub fn stretch(&self) -> Stretch {
        let track = Stretch::new(&self.camera, &self.track);
        self.span().iter().fold(track, |track, span| track.since(span.start()).until(span.end()))
    }

    /// Whether a box of its track at this time is one of its own.
    pub fn has(&self, time: Time) -> bool {
        let moment = Span::between(time.shifted(-SLACK), time.shifted(SLACK));
        self.visit_span().is_none_or(|span| span.overlaps(moment))
    }

    /// The seconds that it shares with `stretch`, if they meet. A stretch that ends as the leg starts
    /// does not meet it.
    pub fn seconds_in(&self, stretch: &Stretch) -> Option<f64> {
        if (self.track(), self.camera()) != (stretch.track(), stretch.camera()) {
            return None;
        }
        let Some(span) = self.span else { return Some(0.0) };
        let (start, end) =
            (stretch.start().unwrap_or(Time::MIN), stretch.end().unwrap_or(Time::MAX));
        let seconds = end.min(span.end()) - start.max(span.start());
        let only_touches = end == span.start() && start < end && span.seconds() > 0.0;
        (seconds >= -SLACK && !only_touches).then_some(seconds.max(0.0))
    }
}

/// The places among `legs` of each [visitor's](Leg::visitor), in order of time. People come in order
/// of their first appearance.
pub fn journeys(legs: &[Leg]) -> Vec<Vec<usize>> {
    let visits = legs.iter().enumerate();
    let visits = visits
        .filter_map(|(at, leg)| Some((leg.visit_span().map(Span::start), at, leg.visitor()?)));
    let mut visits = Vec::from_iter(visits);
    visits.sort_unstable();
    let (mut journeys, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for (_, at, person) in visits {
        let place = *places.entry(person).or_insert(journeys.len());
        journeys.resize_with(places.len(), Vec::new);
        journeys[place].push(at);
    }
    journeys
}
