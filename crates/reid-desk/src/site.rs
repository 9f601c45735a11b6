//! Who is who at one moment, ready to be looked up.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use reid::track::review::{Leg, journeys};
use reid::{Error, ErrorKind, Result, Span, Stretch};
use serde::Serialize;

use crate::times;
use crate::visit_id::VisitId;

/// Somebody whom the site has seen.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Person {
    /// Their number, or their name in a gallery. A change may give them another.
    pub id: String,
    /// Their clearest visit, which stands for them in pictures and changes.
    pub key: VisitId,
    /// Their name, if they have one.
    pub name: Option<String>,
    /// Their group, such as `staff`.
    pub group: Option<String>,
    /// From their first sighting to their last.
    #[serde(serialize_with = "times::write_span")]
    pub span: Option<Span>,
    /// For how long any camera saw them.
    pub seconds_seen: f64,
    /// How many visits they have.
    pub visit_count: usize,
    /// The cameras that saw them, by name.
    pub cameras: Vec<String>,
}

/// One person's part of one track.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Visit {
    /// What other calls name it by.
    pub id: VisitId,
    /// The camera's name.
    pub camera: String,
    /// The track's name.
    pub track: String,
    /// When, if that is known.
    #[serde(serialize_with = "times::write_span")]
    pub span: Option<Span>,
}

/// A person with all their visits.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Journey {
    /// Who it is.
    pub person: Person,
    /// In order of time.
    pub visits: Vec<Visit>,
}

/// What somebody is called.
#[derive(Debug)]
pub(crate) struct Identity {
    pub(crate) id: String,
    pub(crate) name: Option<String>,
    pub(crate) group: Option<String>,
}

/// A person, whose visits are places among the site's legs.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) who: Identity,
    /// In order of time.
    pub(crate) visits: Vec<usize>,
    pub(crate) key: usize,
    pub(crate) span: Option<Span>,
    pub(crate) seconds_seen: f64,
}

impl Entry {
    /// What a sentence calls them.
    pub(crate) fn title(&self) -> String {
        self.who.name.clone().unwrap_or_else(|| format!("person {}", self.who.id))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Site {
    /// Differs whenever anything else does.
    pub(crate) version: String,
    pub(crate) legs: Vec<Leg>,
    /// In order of their first appearance.
    pub(crate) people: Vec<Entry>,
    pub(crate) count_range: Option<[usize; 2]>,
    /// The description of the latest change that can be undone.
    pub(crate) undo: Option<String>,
    /// The place among `people` of each number that legs have.
    places: HashMap<usize, usize>,
    /// The hash of each leg's camera and track with the leg's place, sorted.
    by_track: Vec<(u64, usize)>,
}

impl Site {
    pub(crate) fn new(legs: Vec<Leg>, identity: impl Fn(usize) -> Identity) -> Self {
        let (mut people, mut places) = (Vec::new(), HashMap::new());
        for visits in journeys(&legs) {
            let number = legs[visits[0]].person().unwrap_or_default();
            let clearest = visits
                .iter()
                .copied()
                .max_by(|&a, &b| legs[a].clear_seconds().total_cmp(&legs[b].clear_seconds()));
            let (mut span, mut seconds_seen) = (None::<Span>, 0.0);
            for own in visits.iter().filter_map(|&at| legs[at].visit_span()) {
                let first_new = span.map_or(own.start(), |span| span.end().max(own.start()));
                seconds_seen += (own.end() - first_new).max(0.0);
                span = Some(span.map_or(own, |span| span.with(own)));
            }
            places.insert(number, people.len());
            people.push(Entry {
                who: identity(number),
                key: clearest.unwrap_or(visits[0]),
                visits,
                span,
                seconds_seen,
            });
        }
        let hashes = legs.iter().map(|leg| hash((leg.camera(), leg.track())));
        let mut by_track = Vec::from_iter(hashes.zip(0..));
        by_track.sort_unstable();
        Self { legs, people, places, by_track, ..Self::default() }
    }

    /// Whose a leg is.
    pub(crate) fn owner(&self, leg: usize) -> Option<&Entry> {
        Some(&self.people[*self.places.get(&self.legs[leg].person()?)?])
    }

    /// The places of the legs that `stretch` meets, each with the seconds that they share.
    pub(crate) fn legs_in(&self, stretch: &Stretch) -> impl Iterator<Item = (usize, f64)> {
        let track = hash((stretch.camera(), stretch.track()));
        let own = self.by_track[self.by_track.partition_point(|own| own.0 < track)..].iter();
        let own = own.take_while(move |own| own.0 == track);
        own.filter_map(move |&(_, at)| Some((at, self.legs[at].seconds_in(stretch)?)))
    }

    /// The leg of somebody's that has the most of `stretch`, and that person.
    pub(crate) fn find(&self, stretch: &Stretch) -> Option<(usize, &Entry)> {
        let owned = self
            .legs_in(stretch)
            .filter_map(|(at, seconds)| Some((seconds, (at, self.owner(at)?))));
        owned.max_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1)
    }

    pub(crate) fn locate(&self, visit: &VisitId) -> Result<(usize, &Entry)> {
        self.find(&visit.0).ok_or_else(|| not_found("this visit is nobody's now"))
    }

    /// Whoever has this id, or else this name.
    pub(crate) fn called(&self, text: &str) -> Option<&Entry> {
        let by_id = self.people.iter().find(|own| own.who.id == text);
        by_id.or_else(|| self.people.iter().find(|own| own.who.name.as_deref() == Some(text)))
    }

    pub(crate) fn person(&self, entry: &Entry) -> Person {
        let cameras = BTreeSet::from_iter(entry.visits.iter().map(|&at| self.legs[at].camera()));
        Person {
            id: entry.who.id.clone(),
            key: VisitId::of(&self.legs[entry.key]),
            name: entry.who.name.clone(),
            group: entry.who.group.clone(),
            span: entry.span,
            seconds_seen: entry.seconds_seen,
            visit_count: entry.visits.len(),
            cameras: cameras.into_iter().map(str::to_owned).collect(),
        }
    }

    pub(crate) fn visit(&self, leg: usize) -> Visit {
        let leg = &self.legs[leg];
        let (camera, track) = (leg.camera().to_owned(), leg.track().to_owned());
        Visit { id: VisitId::of(leg), camera, track, span: leg.visit_span() }
    }

    pub(crate) fn journey(&self, entry: &Entry) -> Journey {
        Journey {
            person: self.person(entry),
            visits: entry.visits.iter().map(|&at| self.visit(at)).collect(),
        }
    }
}

/// It is the same throughout one run of a program, and is never stored.
pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn not_found(problem: impl Into<String>) -> Error {
    Error::new(ErrorKind::NotFound, problem)
}
