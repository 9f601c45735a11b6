//! Puts a result together.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use reid_core::{Span, Tracklet};
use reid_track::{Decision, Evidence, Solution};

use super::links::{Leg, Link, Links, Views};
use super::material::{Material, key_of};
use crate::model::Model;
use crate::pipeline::Input;

const VIEWS_PER_LEG: usize = 3;

/// [`Links`] but for its order and its pictures.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub(super) people: Vec<Option<usize>>,
    pub(super) legs: Vec<Leg>,
    pub(super) links: Vec<Link>,
    near_misses: Vec<Link>,
    evidence: Vec<Evidence>,
    pub(super) track_count: usize,
    names: BTreeMap<usize, String>,
}

impl Draft {
    pub(super) fn new(row_count: usize) -> Self {
        Self { people: vec![None; row_count], ..Self::default() }
    }

    /// Adds the tracklets at `places` as one leg of `person`, unless they hold only duplicates.
    fn add_leg(
        &mut self,
        places: &[usize],
        person: usize,
        material: &Material,
        solution: &Solution,
    ) -> Option<usize> {
        let (mut span, mut shown) = (None, Vec::new());
        for &at in places {
            let (source, sightings) = (&material.sources[at], material.tracklets[at].sightings());
            let kept = Vec::from_iter(
                (0..source.rows.len()).filter(|&place| !solution.is_duplicate(at, place)),
            );
            kept.iter().for_each(|&place| self.people[source.rows[place]] = Some(person));
            let own = match sightings {
                [] => source.span,
                _ => Span::of(kept.iter().map(|&place| sightings[place].time())),
            };
            span = span.into_iter().chain(own).reduce(Span::with);
            shown.extend((!kept.is_empty()).then_some(at));
        }
        let track = material.tracklets[*shown.first()?].track();
        let clarity = |&at: &usize| clarity(&material.tracklets[at]);
        let clearest = shown.iter().map(clarity).fold(0.0, f32::max);
        shown.retain(|at| clarity(at) >= 0.7 * clearest);
        let (name, given) = material.names[track].clone();
        self.names.extend(given.map(|given| (person, given)));
        let views = shown.iter().flat_map(|&at| &material.sources[at].images).copied().collect();
        self.legs.push(Leg {
            person,
            camera: material.camera(track).to_owned(),
            track: name,
            span,
            views,
        });
        Some(self.legs.len() - 1)
    }

    fn links_of(&mut self, decisions: &[Decision], leg_of: &[Option<usize>]) -> Vec<Link> {
        let link = |decision: &Decision| {
            let [a, b] = decision.tracklets().map(|at| leg_of[at]);
            let (legs, evidence) = ([a?, b?], Some(self.evidence.len()));
            self.evidence.push(decision.evidence().clone());
            Some(Link { legs, confidence: decision.probability(), evidence })
        };
        decisions.iter().filter_map(link).collect()
    }
}

/// The clear seconds for each of its boxes.
fn clarity(tracklet: &Tracklet) -> f32 {
    tracklet.clear_seconds() / tracklet.sightings().len().max(1) as f32
}

impl Links {
    pub(super) fn of_solution(
        model: Model,
        input: Input<'_>,
        material: &Material,
        solution: &Solution,
        findings: Vec<String>,
    ) -> Self {
        let (tracklets, people) = (&material.tracklets, solution.people());
        let mut draft =
            Draft { track_count: material.names.len(), ..Draft::new(material.row_count) };
        let (places, mut leg_of) = (Vec::from_iter(0..tracklets.len()), Vec::new());
        let owner = |at: usize| (tracklets[at].track(), people[at]);
        for own in places.chunk_by(|&a, &b| owner(a) == owner(b)) {
            let leg =
                people[own[0]].and_then(|person| draft.add_leg(own, person, material, solution));
            leg_of.resize(leg_of.len() + own.len(), leg);
        }
        draft.links = draft.links_of(solution.links(), &leg_of);
        draft.near_misses = draft.links_of(solution.near_misses(), &leg_of);
        let assigned = tracklets.iter().zip(&leg_of).filter(|(_, leg)| leg.is_some());
        let assigned = HashSet::<_>::from_iter(assigned.map(|(own, _)| own.track()));
        let mut links = Self {
            unassigned_track_count: draft.track_count - assigned.len(),
            count_range: Some(solution.count_range()),
            findings,
            ..Self::of_draft(model, input, draft)
        };
        links.number_from(1);
        links
    }

    /// Puts the legs in order, and keeps a few views of each. People keep their numbers.
    pub(super) fn of_draft(model: Model, input: Input<'_>, draft: Draft) -> Self {
        let Draft { people, legs, mut links, mut near_misses, evidence, track_count, names } =
            draft;
        let mut order = Vec::from_iter(0..legs.len());
        order.sort_by_key(|&at| legs[at].span.map(|span| span.start()));
        let mut firsts = HashMap::new();
        for (place, &at) in order.iter().enumerate() {
            firsts.entry(legs[at].person).or_insert(place);
        }
        order.sort_by_key(|&at| firsts[&legs[at].person]);
        let mut place_of = vec![0; legs.len()];
        order.iter().enumerate().for_each(|(place, &at)| place_of[at] = place);
        links
            .iter_mut()
            .chain(&mut near_misses)
            .for_each(|link| link.legs = link.legs.map(|at| place_of[at]));
        links.sort_by(|a, b| a.confidence.total_cmp(&b.confidence));
        near_misses.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));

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
            Input::Images(dataset) => Views::Crops(dataset.select(&images)),
            Input::Embeddings(rows, _) => Views::Embeddings(rows.select(&images)),
        };
        Self {
            model,
            people,
            legs,
            links,
            near_misses,
            evidence,
            track_count,
            unassigned_track_count: 0,
            count_range: None,
            findings: Vec::new(),
            names,
            groups: BTreeMap::new(),
            returning: BTreeSet::new(),
            looks,
            views: images.iter().map(view).collect(),
        }
    }
}
