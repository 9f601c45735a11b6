//! The result of linking.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use reid_core::{Image, Matrix, Result};
use reid_data::Dataset;
use reid_track::{Solution, Span};

use super::material::{Material, key_of};
use crate::model::Model;
use crate::pipeline::Input;

const VIEWS_PER_LEG: usize = 3;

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
        self.span.map(|span| span.start as f64 / 1e6)
    }

    /// The time of the last frame, in seconds.
    pub fn end(&self) -> Option<f64> {
        self.span.map(|span| span.end as f64 / 1e6)
    }
}

/// A decision that two legs, and all that were joined to them by then, are one person.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    pub(super) legs: [usize; 2],
    pub(super) confidence: f32,
}

impl Link {
    /// Their places in [`Links::legs`].
    pub fn legs(&self) -> [usize; 2] {
        self.legs
    }

    /// From a half, for a link that was only just made, to 1. It orders links for checking, and is no
    /// probability.
    pub fn confidence(&self) -> f32 {
        self.confidence
    }
}

/// The clear crops or the embeddings of all legs.
#[derive(Debug, Clone)]
pub(super) enum Looks {
    Crops(Dataset),
    Embeddings(Matrix),
}

/// Who is who. People are numbered from 1, in order of their first appearance.
#[derive(Debug, Clone)]
pub struct Links {
    pub(super) model: Model,
    pub(super) people: Vec<Option<usize>>,
    pub(super) legs: Vec<Leg>,
    links: Vec<Link>,
    track_count: usize,
    /// The names that the data gave.
    pub(super) names: BTreeMap<usize, String>,
    pub(super) looks: Looks,
    /// The key and time of each of the looks.
    pub(super) views: Vec<(String, Option<f64>)>,
}

/// [`Links`] but for its order and its pictures.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub(super) people: Vec<Option<usize>>,
    pub(super) legs: Vec<Leg>,
    pub(super) links: Vec<Link>,
    pub(super) track_count: usize,
    pub(super) names: BTreeMap<usize, String>,
}

impl Links {
    /// The model that compared looks.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The same result, with its model [for the embeddings](Model::for_source) of `network`.
    #[doc(hidden)]
    pub fn for_source(self, network: &str) -> Result<Self> {
        Ok(Self { model: self.model.for_source(network)?, ..self })
    }

    /// The person of each row. A row that belongs to no track has none.
    pub fn people(&self) -> &[Option<usize>] {
        &self.people
    }

    /// The name that the data gave this person, or else the number as text.
    pub fn name_of(&self, person: usize) -> String {
        self.names.get(&person).cloned().unwrap_or_else(|| person.to_string())
    }

    /// How many people there were.
    pub fn person_count(&self) -> usize {
        self.journeys().count()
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

    /// A clear crop of one of the legs. There is none for embeddings.
    pub fn picture(&self, leg: &Leg) -> Result<Option<Image>> {
        match (&self.looks, leg.views.get(leg.views.len() / 2)) {
            (Looks::Crops(crops), Some(&view)) => crops.image(view).map(Some),
            _ => Ok(None),
        }
    }

    /// Writes the legs as a CSV file with the columns `person,camera,track,start,end`.
    pub fn write_visits(&self, path: impl AsRef<Path>) -> Result<()> {
        let header = ["person", "camera", "track", "start", "end"].map(str::to_owned);
        let rows = self.legs.iter().map(|leg| {
            let [start, end] = [leg.start(), leg.end()]
                .map(|time| time.map_or(String::new(), |time| time.to_string()));
            [self.name_of(leg.person), leg.camera.clone(), leg.track.clone(), start, end]
        });
        reid_data::write_csv(path.as_ref(), [header].into_iter().chain(rows))
    }

    pub(super) fn of_solution(
        model: Model,
        input: Input<'_>,
        material: &Material,
        solution: &Solution,
    ) -> Self {
        let mut person_of = vec![0; solution.pieces.len()];
        for (person, pieces) in solution.people.iter().enumerate() {
            pieces.iter().for_each(|&piece| person_of[piece] = person);
        }
        let people = vec![None; material.row_count];
        let mut draft = Draft { people, track_count: material.names.len(), ..Draft::default() };
        let track_of = |piece: usize| material.takes[solution.pieces[piece].start].track;
        let (pieces, mut leg_of) = (Vec::from_iter(0..solution.pieces.len()), Vec::new());
        for own in
            pieces.chunk_by(|&a, &b| (track_of(a), person_of[a]) == (track_of(b), person_of[b]))
        {
            let (track, person) = (track_of(own[0]), person_of[own[0]]);
            let takes = &material.takes
                [solution.pieces[own[0]].start..solution.pieces[own[own.len() - 1]].end];
            takes
                .iter()
                .flat_map(|take| &take.rows)
                .for_each(|&row| draft.people[row] = Some(person));
            let any_is_clear = takes.iter().any(|take| take.is_clear);
            let shown = takes.iter().filter(|take| take.is_clear == any_is_clear);
            let (name, given) = material.names[track].clone();
            draft.names.extend(given.map(|given| (person, given)));
            leg_of.resize(leg_of.len() + own.len(), draft.legs.len());
            draft.legs.push(Leg {
                person,
                camera: material.camera(track).to_owned(),
                track: name,
                span: takes.iter().filter_map(|take| take.span).reduce(Span::with),
                views: shown.flat_map(|take| take.images.iter().copied()).collect(),
            });
        }
        let links = solution
            .links
            .iter()
            .map(|&(pieces, confidence)| Link { legs: pieces.map(|at| leg_of[at]), confidence });
        draft.links = links.filter(|link| link.legs[0] != link.legs[1]).collect();
        let mut links = Self::of_draft(model, input, draft);
        links.number_from(1);
        links
    }

    /// Puts the legs in order, and keeps a few views of each. People keep their numbers.
    pub(super) fn of_draft(model: Model, input: Input<'_>, draft: Draft) -> Self {
        let Draft { people, legs, mut links, track_count, names } = draft;
        let mut order = Vec::from_iter(0..legs.len());
        order.sort_by_key(|&at| legs[at].span.map(|span| span.start));
        let mut firsts = HashMap::new();
        for (place, &at) in order.iter().enumerate() {
            firsts.entry(legs[at].person).or_insert(place);
        }
        order.sort_by_key(|&at| firsts[&legs[at].person]);
        let mut place_of = vec![0; legs.len()];
        order.iter().enumerate().for_each(|(place, &at)| place_of[at] = place);
        links.iter_mut().for_each(|link| link.legs = link.legs.map(|at| place_of[at]));
        links.sort_by(|a, b| a.confidence.total_cmp(&b.confidence));

        let mut images = Vec::new();
        let with_views = |&at: &usize| {
            let (all, first) = (&legs[at].views, images.len());
            let count = all.len().min(VIEWS_PER_LEG);
            images.extend((0..count).map(|part| all[(2 * part + 1) * all.len() / (2 * count)]));
            Leg { views: (first..images.len()).collect(), ..legs[at].clone() }
        };
        let legs = order.iter().map(with_views).collect();
        let view = |&image: &usize| (key_of(input, image), input.labels().as_slice()[image].time());
        let looks = match input {
            Input::Images(dataset) => Looks::Crops(dataset.select(&images)),
            Input::Embeddings(rows, _) => Looks::Embeddings(rows.select(&images)),
        };
        Self {
            model,
            people,
            legs,
            links,
            track_count,
            names,
            looks,
            views: images.iter().map(view).collect(),
        }
    }

    /// Numbers the people in order, passing over numbers that are somebody's given name.
    pub(super) fn number_from(&mut self, first: usize) {
        let taken =
            HashSet::<usize>::from_iter(self.names.values().filter_map(|name| name.parse().ok()));
        let free = (first..).filter(|number| !taken.contains(number));
        let numbers: HashMap<_, _> = self.journeys().map(|legs| legs[0].person).zip(free).collect();
        let people = self.legs.iter_mut().map(|leg| &mut leg.person);
        people.chain(self.people.iter_mut().flatten()).for_each(|person| *person = numbers[person]);
        let names = std::mem::take(&mut self.names).into_iter();
        self.names = names.map(|(person, name)| (numbers[&person], name)).collect();
    }
}
