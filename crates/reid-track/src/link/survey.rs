//! A sample of a site's sure groups, from which its looks are learned.

use rayon::prelude::*;
use reid_core::Result;

use super::graph::Graph;
use super::scorer::Summary;
use super::site::Site;
use crate::cues::{Compared, NeverTogether, Spread};
use crate::solver::{Group, owners};
use crate::statistics::{evenly, highest, pairs_among};

/// All pairs of this many groups stand for the site, and that many pairs of each other kind.
const SAMPLE_GROUPS: usize = 250;
const SAMPLE_PAIRS: usize = 4000;
pub(super) const MOST_OF_ONE_PERSON: usize = 32;

/// A group that was seen less says little about what people look like.
const LEAST_SECONDS: f32 = 0.3;

/// Groups with this much evidence against them are known to be two people.
const KNOWN_APART: f32 = -5.0;

/// The share of pairs that count as looking alike.
const ALIKE_SHARE: f32 = 0.06;

pub(super) struct Survey<'a> {
    site: &'a Site<'a>,
    groups: Vec<Summary<'a>>,
    /// Pairs of the groups that stand for all.
    sample: Vec<([usize; 2], Compared)>,
    /// The pairs that are known to be two people.
    apart: Vec<[usize; 2]>,
}

impl<'a> Survey<'a> {
    pub(super) fn of(site: &'a Site<'a>) -> Result<Self> {
        let is_seen = |group: &&Group| site.pieces.clear_seconds(group) >= LEAST_SECONDS;
        let seen = Vec::from_iter(site.sure_groups.iter().filter(is_seen).cloned());
        let owners = owners(&seen, site.pieces.len());
        let edges =
            site.near.edges().filter_map(|([a, b], own)| Some(([owners[a]?, owners[b]?], own)));
        let near = Graph::new(seen.len(), edges);
        let mut survey = Self {
            site,
            groups: seen.par_iter().map(|group| Summary::of(site, group)).collect(),
            sample: Vec::new(),
            apart: near.edges().filter(|edge| edge.1 <= KNOWN_APART).map(|edge| edge.0).collect(),
        };
        survey.sample =
            survey.compared(pairs_among(&Vec::from_iter(0..seen.len()), SAMPLE_GROUPS))?;
        Ok(survey)
    }

    pub(super) fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// How often two are known to have met. Brief sightings count less.
    pub(super) fn meetings(&self) -> f32 {
        self.apart
            .iter()
            .map(|pair| pair.iter().map(|&at| self.groups[at].profile.visits).product::<f32>())
            .sum()
    }

    pub(super) fn never_together(&self) -> NeverTogether {
        let total: f32 = self.groups.iter().map(|group| group.profile.visits).sum();
        NeverTogether { meeting_share: 2.0 * self.meetings() / total.powi(2).max(1.0) }
    }

    /// How often those who are known to be two look alike, over how often any two do. It is near 0
    /// where whoever looks alike is one person, and at least 1 where they are mostly strangers.
    pub(super) fn look_alike_ratio(&self) -> Result<f32> {
        let is_seen_well =
            |pair: &[usize; 2]| pair.iter().all(|&at| self.groups[at].profile.visits >= 0.5);
        let all = self.sample.iter().filter(|own| is_seen_well(&own.0));
        let all = Vec::from_iter(all.map(|own| own.1.likeness()));
        let alike = highest(&all, 1 + (ALIKE_SHARE * all.len() as f32) as usize);
        let least = alike.last().map_or(f32::MAX, |own| own.1);
        let apart = Vec::from_iter(self.apart.iter().copied().filter(is_seen_well));
        let apart = self.compared(evenly(&apart, SAMPLE_PAIRS).copied().collect())?;
        let found = apart.iter().filter(|own| own.1.likeness() >= least).count();
        Ok((found as f32 + 2.0) / (ALIKE_SHARE * apart.len() as f32 + 2.0))
    }

    pub(super) fn guessed_spread(&self) -> Spread {
        let pairs = Vec::from_iter(self.sample.iter().map(|own| own.1));
        Spread::guessed(
            &pairs,
            self.site.pieces.within_track,
            self.site.rivals.best_across,
            self.site.likeness.opaque().is_none(),
        )
    }

    /// The spread of looks, given the person and the visit of each piece. Looks change more from one
    /// visit to the next than within one, so only pairs of visits count.
    pub(super) fn spread(
        &self,
        [person_of, visit_of]: [&[Option<usize>]; 2],
        closeness: f32,
    ) -> Result<Spread> {
        let person = |group: usize| person_of[self.groups[group].pieces[0]];
        let mut order = Vec::from_iter(0..self.groups.len());
        order.sort_by_key(|&group| person(group));
        let people = order.chunk_by(|&a, &b| person(a) == person(b));
        let visit = |group: usize| visit_of[self.groups[group].pieces[0]];
        let same = people.flat_map(|own| pairs_among(own, MOST_OF_ONE_PERSON));
        let same = Vec::from_iter(
            same.filter(|&[a, b]| visit(a).zip(visit(b)).is_some_and(|(a, b)| a != b)),
        );
        let same = self.compared(evenly(&same, SAMPLE_PAIRS).copied().collect())?;
        let matched = (same.len() as f32 / self.groups.len().max(1) as f32).min(1.0);
        let others = self.sample.iter().filter(|([a, b], _)| person(*a) != person(*b));
        let [same, others] = [same, others.copied().collect()]
            .map(|own| Vec::from_iter(own.iter().map(|own| own.1)));
        Ok(self.guessed_spread().measured([&same, &others], matched, closeness))
    }

    fn compared(&self, pairs: Vec<[usize; 2]>) -> Result<Vec<([usize; 2], Compared)>> {
        let compare = |[a, b]: [usize; 2]| {
            let compared =
                self.site.likeness.compare(&self.groups[a].profile, &self.groups[b].profile);
            compared.transpose().map(|own| Ok(([a, b], own?)))
        };
        pairs.into_par_iter().filter_map(compare).collect()
    }
}
