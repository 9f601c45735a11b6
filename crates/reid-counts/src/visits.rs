//! What is counted: who was in which camera, and when.

use std::collections::HashMap;

use reid_core::{Span, Time};

use crate::clocks;

/// The seconds between the points that are kept of a path, in which a walker goes a foot.
const PATH_STEP: f64 = 0.25;

/// What is known of somebody beside their visits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Person {
    id: String,
    name: Option<String>,
    group: Option<String>,
    is_returning: bool,
}

impl Person {
    /// The person whose visits are under `id`.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), name: None, group: None, is_returning: false }
    }

    /// Gives them a name.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Puts them in a group. Those of the group `staff`, in any case, are no visitors.
    #[must_use]
    pub fn with_group(self, group: impl Into<String>) -> Self {
        Self { group: Some(group.into()), ..self }
    }

    /// Says whether they were known before their first visit here.
    #[must_use]
    pub fn with_returning(self, is_returning: bool) -> Self {
        Self { is_returning, ..self }
    }

    /// What their visits are under.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Their name, if they were given one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Their group, if they have one.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    /// Whether their group is `staff`.
    pub fn is_staff(&self) -> bool {
        self.group().is_some_and(|group| group.eq_ignore_ascii_case("staff"))
    }

    /// Whether they have been here before.
    pub fn is_returning(&self) -> bool {
        self.is_returning
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Visit {
    pub(crate) camera: usize,
    /// On the camera's own clock, like the path.
    pub(crate) span: Option<Span>,
    pub(crate) path: Vec<(Time, [f32; 2])>,
}

/// The visits of a site, in any order. They can be counted any number of times.
#[derive(Debug, Clone, Default)]
pub struct Visits {
    pub(crate) people: Vec<(Person, Vec<Visit>)>,
    pub(crate) cameras: Vec<String>,
    person_indices: HashMap<String, usize>,
    camera_indices: HashMap<String, usize>,
    /// The seconds by which a camera's clock is ahead of the site's.
    clock_offsets: HashMap<String, f64>,
}

impl Visits {
    /// No visits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a visit. One without a span makes a visitor, and counts for nothing else.
    pub fn add(&mut self, person: &str, camera: &str, span: impl Into<Option<Span>>) {
        let visit = Visit { camera: self.camera(camera), span: span.into(), path: Vec::new() };
        self.person(person).1.push(visit);
    }

    /// Adds a visit by where the feet were, in pixels. Zones and heat maps need that.
    pub fn add_path(
        &mut self,
        person: &str,
        camera: &str,
        feet: impl IntoIterator<Item = (Time, [f32; 2])>,
    ) {
        let mut path = Vec::from_iter(feet);
        path.sort_by_key(|&(time, _)| time);
        let span = Span::of(path.iter().map(|&(time, _)| time));
        let end = span.map(Span::end);
        path.dedup_by(|next, kept| next.0 - kept.0 < PATH_STEP && Some(next.0) != end);
        path.shrink_to_fit();
        let visit = Visit { camera: self.camera(camera), span, path };
        self.person(person).1.push(visit);
    }

    /// Replaces what is known of a person.
    pub fn describe(&mut self, person: Person) {
        let known = &mut self.person(&person.id).0;
        *known = person;
    }

    /// Takes pairs of cameras, each with the seconds by which the second one's clock is ahead.
    /// Cameras that are so connected are counted on the clock of the first of them by name.
    pub fn align_clocks<'a>(&mut self, pairs: impl IntoIterator<Item = ([&'a str; 2], f64)>) {
        self.clock_offsets = clocks::offsets(pairs);
    }

    /// Everybody who has a visit.
    pub fn people(&self) -> impl Iterator<Item = &Person> {
        self.people.iter().filter(|(_, visits)| !visits.is_empty()).map(|(person, _)| person)
    }

    /// The cameras that have a visit.
    pub fn cameras(&self) -> impl Iterator<Item = &str> {
        self.cameras.iter().map(String::as_str)
    }

    /// From the first sighting to the last, if visits have times.
    pub fn span(&self) -> Option<Span> {
        let offsets = self.clock_offsets();
        let spans = self.all().filter_map(|own| Some(own.span?.shifted(-offsets[own.camera])));
        spans.reduce(Span::with)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Visit> {
        self.people.iter().flat_map(|(_, visits)| visits)
    }

    /// In the order of the cameras.
    pub(crate) fn clock_offsets(&self) -> Vec<f64> {
        self.cameras().map(|name| self.clock_offsets.get(name).copied().unwrap_or(0.0)).collect()
    }

    fn camera(&mut self, name: &str) -> usize {
        self.camera_indices.get(name).copied().unwrap_or_else(|| {
            self.camera_indices.insert(name.to_owned(), self.cameras.len());
            self.cameras.push(name.to_owned());
            self.cameras.len() - 1
        })
    }

    fn person(&mut self, id: &str) -> &mut (Person, Vec<Visit>) {
        let index = self.person_indices.get(id).copied().unwrap_or_else(|| {
            self.person_indices.insert(id.to_owned(), self.people.len());
            self.people.push((Person::new(id), Vec::new()));
            self.people.len() - 1
        });
        &mut self.people[index]
    }
}
