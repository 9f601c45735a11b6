//! Puts a result together.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use reid_linalg::evenly;
use reid_track::Evidence;

use super::links::{Leg, Link, Links, Views};
use super::material::key_of;
use super::provenance::Provenance;
use crate::model::Model;
use crate::pipeline::Input;

const VIEWS_PER_LEG: usize = 3;

/// [`Links`] but for its order and its pictures.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub(super) people: Vec<Option<usize>>,
    pub(super) legs: Vec<Leg>,
    pub(super) links: Vec<Link>,
    pub(super) near_misses: Vec<Link>,
    pub(super) evidence: Vec<Evidence>,
    pub(super) track_count: usize,
}

impl Draft {
    pub(super) fn new(row_count: usize) -> Self {
        Self { people: vec![None; row_count], ..Self::default() }
    }
}

impl Links {
    /// Puts the legs in order, and keeps a few views of each. People keep their numbers.
    pub(super) fn of_draft(model: Model, input: Input<'_>, draft: Draft) -> Self {
        let Draft { people, legs, mut links, mut near_misses, evidence, track_count } = draft;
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
            images.extend(evenly(all, VIEWS_PER_LEG).copied());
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
            names: BTreeMap::new(),
            proposal: None,
            questions: Vec::new(),
            groups: BTreeMap::new(),
            returning: BTreeSet::new(),
            provenance: Provenance::default(),
            looks,
            views: images.iter().map(view).collect(),
        }
    }
}
