//! Gives each link and each near miss its probability and its reasons.

use rayon::prelude::*;
use reid_core::{Context, Result};

use super::evidence::Evidence;
use super::nobody::is_whole;
use super::scorer::{Scorer, Summary};
use super::tree;
use crate::solver::{Group, Odds, groups_near, owners};
use crate::statistics::{confidence, evenly, probability};

/// A pair of people is a near miss from this probability on.
const LEAST_NEAR_MISS: f32 = 0.02;

/// An operator may be asked about this many others for each person, and for each link that is cut.
const MOST_ALTERNATIVES: usize = 3;

/// The ends of a link are chosen among this many of the clearest legs of each side, and then among
/// as many of their pieces.
const MOST_ENDS: usize = 8;

/// The evidence on two groups of tracklets.
#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    tracklets: [usize; 2],
    /// Against being anybody else.
    pub(crate) log_odds: f32,
    evidence: Evidence,
    /// For a link: whether its smaller side would count as a person on its own.
    pub(crate) is_whole: bool,
    /// For a link: its smaller side with the others who fit that best.
    pub(crate) alternatives: Vec<Decision>,
}

impl Decision {
    /// The place of a tracklet on each side: those that tie the two together best.
    pub fn tracklets(&self) -> [usize; 2] {
        self.tracklets
    }

    /// The probability that both are one person. It is lower than the evidence alone says where
    /// somebody else fits too, and where the sum is large.
    pub fn probability(&self) -> f32 {
        confidence(self.log_odds)
    }

    /// The prior, and each cue's share.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// The same among more tracklets, where its own have these `places`.
    pub(super) fn placed(self, places: &[usize]) -> Self {
        let alternatives = self.alternatives.into_iter().map(|own| own.placed(places)).collect();
        Self { tracklets: self.tracklets.map(|at| places[at]), alternatives, ..self }
    }
}

pub(super) struct Explainer<'a> {
    scorer: Scorer<'a>,
    people: Vec<Summary<'a>>,
    /// The piece that shows each most clearly.
    clearest: Vec<usize>,
    owners: Vec<Option<usize>>,
}

impl<'a> Explainer<'a> {
    pub(super) fn new(scorer: Scorer<'a>, people: &[Group]) -> Self {
        let owners = owners(people, scorer.item_count());
        let clearest = people.iter().map(|own| scorer.site.pieces.clearest(own)).collect();
        let people = people.par_iter().map(|own| scorer.summary(own)).collect();
        Self { scorer, people, clearest, owners }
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
        let ends = self.ends(&small, &large)?;
        let mut link = self.decision([&small, &large], ends)?;
        link.is_whole =
            [&small, &large].iter().all(|side| is_whole(self.scorer.site, &side.pieces));
        let others = self.others(&small)?;
        // The logarithm of the summed odds of being somebody new or any of the others.
        let best = others.first().map_or(0.0, |own| own.1.max(0.0));
        let rest: f32 = others.iter().map(|own| (own.1 - best).exp()).sum();
        link.log_odds -= best + (rest + (-best).exp()).ln();
        for &(other, _) in others.iter().take(MOST_ALTERNATIVES) {
            let ends = [ends[0], self.clearest[other]];
            link.alternatives.push(self.decision([&small, &self.people[other]], ends)?);
        }
        Ok(link)
    }

    /// The near misses, which are each person with the likeliest other if that is likely enough to
    /// mention, and the long shots, which are the next few.
    pub(super) fn misses(&self) -> Result<[Vec<Decision>; 2]> {
        let pairs_of = |(person, own): (usize, &Summary<'a>)| {
            let others = self.others(own)?.into_iter().take(MOST_ALTERNATIVES).enumerate();
            Ok(Vec::from_iter(others.map(|(rank, (other, log_odds))| {
                let is_long_shot = rank > 0 || probability(log_odds) < LEAST_NEAR_MISS;
                ([person.min(other), person.max(other)], is_long_shot)
            })))
        };
        let pairs: Vec<_> =
            self.people.par_iter().enumerate().map(pairs_of).collect::<Result<_>>()?;
        let mut pairs = pairs.concat();
        pairs.sort_unstable();
        pairs.dedup_by_key(|own| own.0);
        let decide = |&(pair, is_long_shot): &([usize; 2], bool)| {
            let [a, b] = pair.map(|at| &self.people[at]);
            let ends =
                if is_long_shot { pair.map(|at| self.clearest[at]) } else { self.ends(a, b)? };
            self.decision([a, b], ends)
        };
        let (long_shots, near_misses): (Vec<_>, Vec<_>) = pairs.iter().partition(|own| own.1);
        let decided = |pairs: Vec<_>| pairs.into_par_iter().map(decide).collect::<Result<_>>();
        Ok([decided(near_misses)?, decided(long_shots)?])
    }

    /// The log odds of `part` with each person nearby but its own who may be it, the highest first.
    fn others(&self, part: &Summary<'a>) -> Result<Vec<(usize, f32)>> {
        let near = groups_near(&self.scorer, &part.pieces, &self.owners).into_iter();
        let others = near.filter(|&other| Some(other) != self.owners[part.pieces[0]]);
        let scored =
            others.map(|other| Ok((other, self.scorer.log_odds(part, &self.people[other])?)));
        let mut scored: Vec<_> = scored.collect::<Result<_>>()?;
        scored.retain(|own| own.1.is_finite());
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(scored)
    }

    /// The pieces that tie `a` and `b` together best.
    fn ends(&self, a: &Summary<'a>, b: &Summary<'a>) -> Result<[usize; 2]> {
        let clearest = |side: &Summary<'a>| -> Vec<Summary<'a>> {
            let legs = self.scorer.site.pieces.clearest_legs(&side.pieces);
            legs.into_iter().take(MOST_ENDS).map(|leg| self.scorer.summary(leg)).collect()
        };
        let (own, others) = (clearest(a), clearest(b));
        let pairs = own.iter().flat_map(|own| others.iter().map(move |other| [own, other]));
        let legs = best(pairs, |[a, b]| self.scorer.log_odds(a, b))?.unwrap_or([a, b]);
        let end = |leg: &Summary<'a>, other: &Summary<'a>| -> Result<usize> {
            let pieces = evenly(&leg.pieces, MOST_ENDS).copied().filter(|_| leg.pieces.len() > 1);
            let fit = |piece| self.scorer.log_odds(&self.scorer.summary(&[piece]), other);
            Ok(best(pieces, fit)?.unwrap_or(leg.pieces[0]))
        };
        Ok([end(legs[0], legs[1])?, end(legs[1], legs[0])?])
    }

    fn decision(&self, [a, b]: [&Summary<'a>; 2], ends: [usize; 2]) -> Result<Decision> {
        let (site, evidence) = (self.scorer.site, self.scorer.evidence(a, b)?);
        Ok(Decision {
            tracklets: ends.map(|piece| site.pieces.ranges[piece].start),
            log_odds: evidence.log_odds(),
            evidence,
            is_whole: false,
            alternatives: Vec::new(),
        })
    }
}

/// The first of `all` that has the highest `score`.
fn best<T: Copy>(
    all: impl Iterator<Item = T>,
    score: impl Fn(T) -> Result<f32>,
) -> Result<Option<T>> {
    let mut best = (f32::NEG_INFINITY, None);
    for own in all {
        let score = score(own)?;
        if score > best.0 {
            best = (score, Some(own));
        }
    }
    Ok(best.1)
}
