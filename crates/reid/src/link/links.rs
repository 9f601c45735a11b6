//! The result of linking.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use reid_core::{Image, Matrix, Result, Span, Stretch};
use reid_data::Dataset;
use reid_track::Evidence;
use reid_track::review::Proposal;

use super::provenance::Provenance;
use crate::model::Model;

/// One person's part of one track: the whole of it, unless the tracker jumped.
#[derive(Debug, Clone, PartialEq)]
pub struct Leg {
    pub(super) person: usize,
    pub(super) camera: String,
    pub(super) track: String,
    pub(super) span: Option<Span>,
    /// Images while the result is being put together, and then places among its views.
    pub(super) views: Vec<usize>,
}

impl Leg {
    /// The person's number.
    pub fn person(&self) -> usize {
        self.person
    }

    /// The camera's name, which is empty if there is none.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The track's name. For an image with no track, that is its key. Where a camera has several
    /// recordings, track 7 of the second is `2-7`.
    pub fn track(&self) -> &str {
        &self.track
    }

    /// The time of the first frame, in seconds.
    pub fn start(&self) -> Option<f64> {
        self.span.map(|span| span.start().seconds())
    }

    /// The time of the last frame, in seconds.
    pub fn end(&self) -> Option<f64> {
        self.span.map(|span| span.end().seconds())
    }
}

/// The judgement that two legs, each with all that belongs to it, are one person.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    pub(super) legs: [usize; 2],
    pub(super) confidence: f32,
    /// Its place among the result's evidence.
    pub(super) evidence: Option<usize>,
}

impl Link {
    /// Their places in [`Links::legs`].
    pub fn legs(&self) -> [usize; 2] {
        self.legs
    }

    /// The probability that they are. [`Links::evidence`] has the reasons. From a
    /// [`Linker`](crate::Linker) it only orders the links, from a half to 1.
    pub fn confidence(&self) -> f32 {
        self.confidence
    }
}

/// The clear crops or the embeddings of all legs.
#[derive(Debug, Clone)]
pub(super) enum Views {
    Crops(Dataset),
    Embeddings(Matrix),
}

/// Who is who. People are numbered from 1, in order of their first appearance.
#[derive(Debug, Clone)]
pub struct Links {
    pub(super) model: Model,
    pub(super) people: Vec<Option<usize>>,
    pub(super) legs: Vec<Leg>,
    pub(super) links: Vec<Link>,
    pub(super) near_misses: Vec<Link>,
    pub(super) evidence: Vec<Evidence>,
    pub(super) track_count: usize,
    pub(super) unassigned_track_count: usize,
    pub(super) count_range: Option<RangeInclusive<usize>>,
    pub(super) findings: Vec<String>,
    /// The names that the data gave.
    pub(super) names: BTreeMap<usize, String>,
    pub(super) groups: BTreeMap<usize, String>,
    /// Those whom a gallery already held.
    pub(super) returning: BTreeSet<usize>,
    pub(super) proposal: Option<Arc<Proposal>>,
    pub(super) questions: Vec<([Stretch; 2], f32)>,
    pub(super) provenance: Provenance,
    pub(super) looks: Views,
    /// The key and time of each of the looks.
    pub(super) views: Vec<(String, Option<f64>)>,
}

impl Links {
    /// The model that compared looks.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The same result, with its model [for the embeddings](Model::for_source) of `network`.
    pub fn for_source(self, network: &str) -> Result<Self> {
        Ok(Self { model: self.model.for_source(network)?, ..self })
    }

    /// The person of each row. A row has none if it belongs to no track, or is a scrap, a
    /// duplicate or a thing that never moves.
    pub fn people(&self) -> &[Option<usize>] {
        &self.people
    }

    /// The name that the data gave this person, or else the number as text.
    pub fn name_of(&self, person: usize) -> String {
        self.names.get(&person).cloned().unwrap_or_else(|| person.to_string())
    }

    /// The group, such as `staff`, that a correction or a gallery gave this person.
    pub fn group_of(&self, person: usize) -> Option<&str> {
        self.groups.get(&person).map(String::as_str)
    }

    /// Whether the gallery into which they were [indexed](Self::index) has an earlier visit of theirs.
    pub fn is_returning(&self, person: usize) -> bool {
        self.returning.contains(&person)
    }

    /// How many people there were.
    pub fn person_count(&self) -> usize {
        self.journeys().count()
    }

    /// How many there may have been, if doubtful links are wrong or near misses are right. A
    /// [`Linker`](crate::Linker) gives no range.
    pub fn count_range(&self) -> Option<RangeInclusive<usize>> {
        self.count_range.clone()
    }

    /// How many of the tracks were left to nobody.
    pub fn unassigned_track_count(&self) -> usize {
        self.unassigned_track_count
    }

    /// What the cues found out about the site, such as which cameras share a floor, as sentences.
    pub fn findings(&self) -> &[String] {
        &self.findings
    }

    /// How many tracks there were.
    pub fn track_count(&self) -> usize {
        self.track_count
    }

    /// All legs, person after person.
    pub fn legs(&self) -> &[Leg] {
        &self.legs
    }

    /// The legs of each person, in order of time.
    pub fn journeys(&self) -> impl Iterator<Item = &[Leg]> {
        self.legs.chunk_by(|a, b| a.person == b.person)
    }

    /// The links, the least sure first.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The pairs of people who were nearly taken for one, the likeliest first.
    pub fn near_misses(&self) -> &[Link] {
        &self.near_misses
    }

    /// The prior and each cue's share in one of the links or near misses. A
    /// [`Linker`](crate::Linker) gives none.
    pub fn evidence(&self, link: &Link) -> Option<&Evidence> {
        self.evidence.get(link.evidence?)
    }

    /// The pairs that are most worth an operator's answer, best first, each with the probability that
    /// it is one person. An answer is a [`Correction`](reid_core::Correction).
    pub fn questions(&self) -> &[([Stretch; 2], f32)] {
        &self.questions
    }

    /// The result before any correction, from which those of other corrections follow at once.
    /// A [`Linker`](crate::Linker) gives none.
    pub fn proposal(&self) -> Option<&Proposal> {
        self.proposal.as_deref()
    }

    /// A clear crop of one of the legs. There is none for embeddings.
    pub fn picture(&self, leg: &Leg) -> Result<Option<Image>> {
        match (&self.looks, leg.views.get(leg.views.len() / 2)) {
            (Views::Crops(crops), Some(&view)) => crops.image(view).map(Some),
            _ => Ok(None),
        }
    }

    /// Writes the legs as a CSV file with the columns `person,camera,track,start,end`.
    pub fn write_visits(&self, path: impl AsRef<Path>) -> Result<()> {
        let row = |leg: &Leg| {
            ([self.name_of(leg.person), leg.camera.clone(), leg.track.clone()], leg.span)
        };
        reid_data::results::write_visits(path.as_ref(), self.legs.iter().map(row))
    }
}
