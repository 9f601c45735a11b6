//! A gallery keeps no doubts, so its questions are about the people who look most alike.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use reid::track::review::Leg;
use reid::{ErrorKind, Result, Search, Statement, Stretch};

use super::Stored;
use crate::site::{Entry, Site};
use crate::source::stretch_of;

/// The look-alikes that are kept of each person, who is usually one of them.
const NEAREST: usize = 4;

/// Each call looks for the look-alikes of a few more people, the latest first: as many as make this
/// many comparisons of codes, within these bounds.
const COMPARISONS: usize = 1_000_000;
const PEOPLE_AT_ONCE: [usize; 2] = [2, 48];

/// Two visits of one camera that share more seconds than this are two people.
const BESIDE_SECONDS: f64 = 0.5;

/// For the clearest visit of each person so far, moments of others and their distances.
#[derive(Debug, Default)]
pub(super) struct LookAlikes(HashMap<Stretch, Vec<(Stretch, f32)>>);

impl LookAlikes {
    /// The open pairs of legs, the most alike first.
    pub(super) fn pairs(
        &mut self,
        stored: &Stored,
        site: &Site,
        is_skipped: &dyn Fn([&Leg; 2]) -> bool,
    ) -> Result<Vec<[usize; 2]>> {
        let mut waiting = Vec::from_iter(
            site.people.iter().filter(|own| !self.0.contains_key(&site.legs[own.key].stretch())),
        );
        waiting.sort_by_key(|own| Reverse(own.span.map(|span| span.end())));
        let at_once = (COMPARISONS / stored.gallery.len()?.max(1))
            .clamp(PEOPLE_AT_ONCE[0], PEOPLE_AT_ONCE[1]);
        let (mut waiting, mut settled) = (waiting.chunks(at_once), HashSet::new());
        for row in stored.gallery.corrections()? {
            if let Statement::Different([a, b]) = row.statement() {
                settled.extend(site.find(a).zip(site.find(b)).map(|(a, b)| pair_of(a.1, b.1)));
            }
        }
        loop {
            let more = waiting.next();
            for person in more.unwrap_or_default() {
                self.0.insert(site.legs[person.key].stretch(), nearest(stored, site, person)?);
            }
            let mut pairs = self.open_pairs(site, settled.clone());
            pairs.retain(|legs| !is_skipped(legs.map(|at| &site.legs[at])));
            if !pairs.is_empty() || more.is_none() {
                return Ok(pairs);
            }
        }
    }

    fn open_pairs(&self, site: &Site, mut settled: HashSet<[usize; 2]>) -> Vec<[usize; 2]> {
        let all = self.0.iter().flat_map(|(own, others)| {
            others.iter().map(move |(other, distance)| (own, other, *distance))
        });
        let mut all = Vec::from_iter(all.filter_map(|(own, other, distance)| {
            Some((distance, site.find(own)?, site.find(other)?))
        }));
        all.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.1.0, a.2.0).cmp(&(b.1.0, b.2.0))));
        all.retain(|&(_, (_, a), (_, b))| {
            a.key != b.key && settled.insert(pair_of(a, b)) && may_be_one(site, a, b)
        });
        all.into_iter().map(|(_, a, b)| [a.0, b.0]).collect()
    }
}

fn pair_of(a: &Entry, b: &Entry) -> [usize; 2] {
    [a.key.min(b.key), a.key.max(b.key)]
}

fn nearest(stored: &Stored, site: &Site, person: &Entry) -> Result<Vec<(Stretch, f32)>> {
    let Some(item) = stored.item_of(site, person.key)? else { return Ok(Vec::new()) };
    match stored.gallery.search_key(item.key(), Search::people(NEAREST)) {
        // A linker has just thinned their views.
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        hits => Ok(hits?.iter().map(|hit| (stretch_of(hit.item()), hit.distance())).collect()),
    }
}

fn may_be_one(site: &Site, a: &Entry, b: &Entry) -> bool {
    let is_beside = |a: &Leg, b: &Leg| {
        let shared = a
            .span()
            .zip(b.span())
            .map_or(0.0, |(a, b)| a.end().min(b.end()) - a.start().max(b.start()));
        shared > BESIDE_SECONDS && a.camera() == b.camera()
    };
    (a.who.name.is_none() || b.who.name.is_none())
        && !a
            .visits
            .iter()
            .any(|&a| b.visits.iter().any(|&b| is_beside(&site.legs[a], &site.legs[b])))
}
