//! Gives each link and each near miss its probability and its reasons.

use rayon::prelude::*;
use reid_core::{Context, Result};

use super::evidence::Evidence;
use super::nobody::is_whole;
use super::scorer::{Scorer, Summary};
use super::tree;
use crate::solver::{Group, Odds, groups_near, owners};
use crate::statistics::probability;

/// A pair of people is a near miss from this probability on.
const LEAST_NEAR_MISS: f32 = 0.02;

/// The ends of a link are chosen among this many of the clearest legs of each side.
const MOST_ENDS: usize = 8;

/// The evidence on two groups of tracklets.
#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    tracklets: [usize; 2],
    probability: f32,
    evidence: Evidence,
    /// Whether the smaller side would count as a person on its own.
    pub(super) is_whole: bool,
}

impl Decision {
    /// The place of a tracklet on each side: those that tie the two together best.
    pub fn tracklets(&self) -> [usize; 2] {
        self.tracklets
    }

    /// The probability that both are one person. It is lower than the evidence alone says where
    /// somebody else fits too.
    pub fn probability(&self) -> f32 {
        self.probability
    }

    /// The prior, and each cue's share.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }
}

pub(super) struct Explainer<'a> {
    scorer: Scorer<'a>,
    people: Vec<Summary<'a>>,
    owners: Vec<Option<usize>>,
}

impl<'a> Explainer<'a> {
    pub(super) fn new(scorer: Scorer<'a>, people: &[Group]) -> Self {
        let owners = owners(people, scorer.item_count());
        Self { scorer, people: people.par_iter().map(|own| scorer.summary(own)).collect(), owners }
    }

    /// The merges that make `people` from their legs.
    pub(super) fn links(&self, people: &[Group], cx: &Context) -> Result<Vec<Decision>> {
        tree::merges(self.scorer, people, cx)?
            .into_par_iter()
            .map(|sides| self.link(sides))
            .collect()
    }

    fn link(&self, mut sides: [Group; 2]) -> Result<Decision> {
        let pieces = &self.scorer.site.pieces;
        sides.sort_by(|a, b| pieces.clear_seconds(a).total_cmp(&pieces.clear_seconds(b)));
        let [small, large] = sides.map(|side| self.scorer.summary(&side));
        let mut decision = self.decision(&small, &large)?;
        let log_odds = decision.evidence.log_odds();
        let rivals = self.others(&small)?.into_iter().map(|(_, own)| (own - log_odds).exp());
        decision.probability = 1.0 / (1.0 + (-log_odds).exp() + rivals.sum::<f32>());
        Ok(decision)
    }

    /// Each person with the likeliest other, if that is likely enough to mention.
    pub(super) fn near_misses(&self) -> Result<Vec<Decision>> {
        let likeliest = |(person, own): (usize, &Summary<'a>)| {
            let best = self.others(own)?.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
            let best = best.filter(|best| probability(best.1) >= LEAST_NEAR_MISS);
            Ok(best.map(|(other, _)| [person.min(other), person.max(other)]))
        };
        let pairs: Vec<_> =
            self.people.par_iter().enumerate().map(likeliest).collect::<Result<_>>()?;
        let mut pairs = Vec::from_iter(pairs.into_iter().flatten());
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter().map(|[a, b]| self.decision(&self.people[a], &self.people[b])).collect()
    }

    /// The log odds of `part` with each person nearby but its own.
    fn others(&self, part: &Summary<'a>) -> Result<Vec<(usize, f32)>> {
        let near = groups_near(&self.scorer, &part.pieces, &self.owners).into_iter();
        let others = near.filter(|&other| Some(other) != self.owners[part.pieces[0]]);
        others.map(|other| Ok((other, self.scorer.log_odds(part, &self.people[other])?))).collect()
    }

    fn decision(&self, a: &Summary<'a>, b: &Summary<'a>) -> Result<Decision> {
        let (site, evidence) = (self.scorer.site, self.scorer.evidence(a, b)?);
        let clearest = |side: &Summary<'a>| -> Vec<Summary<'a>> {
            let legs = site.pieces.clearest_legs(&side.pieces);
            legs.into_iter().take(MOST_ENDS).map(|leg| self.scorer.summary(leg)).collect()
        };
        let (own, others) = (clearest(a), clearest(b));
        let mut best = (f32::NEG_INFINITY, [a.pieces[0], b.pieces[0]]);
        for (own, other) in own.iter().flat_map(|own| others.iter().map(move |other| (own, other)))
        {
            let log_odds = self.scorer.log_odds(own, other)?;
            if log_odds > best.0 {
                best = (log_odds, [own.pieces[0], other.pieces[0]]);
            }
        }
        Ok(Decision {
            tracklets: best.1.map(|piece| site.pieces.ranges[piece].start),
            probability: probability(evidence.log_odds()),
            evidence,
            is_whole: [a, b].iter().all(|side| is_whole(site, &side.pieces)),
        })
    }
}
