//! Judges queries that are asked together against each other, as CSLS does (Conneau et al., 2018).
//!
//! Somebody whom other queries resemble as much is a weaker match, and a weaker rival of the match. So each
//! candidate's distance is divided by a power of their *level*: the distance of their nearest other
//! queries. That is evidence only while most queries are of different people, and fades as they repeat.
//!
//! The constants were chosen by looking at VIPeR, PRID 2011 and Market-1501.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use reid_core::Rows;
use reid_linalg::squared_distance;

use crate::calibration::Lookup;

/// The candidates of each query that take part. The last one's distance is the highest level.
const CANDIDATES: usize = 16;

/// The other queries that set a level, and the most that are looked at to find them.
const RIVALS: usize = 2;
const MOST_CLAIMS: usize = 16;

const POWER: f32 = 0.8;

/// The lowest level, as a share of the query's best distance. Without it, a stranger would stand out
/// wherever all their other candidates are plainly somebody else.
const LOWEST_LEVEL: f32 = 0.8;

/// Another query within this share of the best distance is likely the same person, and so is no rival.
const SAME_PERSON: f32 = 0.6;

/// The evidence counts from nothing to in full, as this share of the matches are different people.
const DIFFERENT_SHARES: Range<f32> = 0.5..0.75;

/// Fewer strangers stand out among rivals, so where all levels are measured, the rate may rise by this share.
const WIDENING: f64 = 0.2;

/// Queries that are asked together.
pub(crate) struct Contest<'a> {
    lookups: &'a [Lookup<'a>],
    codes: Rows<'a>,
    /// For each person, the distances and places of the queries that came nearest, in ascending order.
    claims: HashMap<&'a str, Vec<(f32, usize)>>,
    /// From 0 to 1.
    trust: f32,
}

impl<'a> Contest<'a> {
    /// `codes` has a point in space for each of `lookups`. `matches` are the people whom those match alone.
    pub(crate) fn new(lookups: &'a [Lookup<'a>], codes: Rows<'a>, matches: &[&str]) -> Self {
        let mut claims = HashMap::<_, Vec<_>>::new();
        for (query, lookup) in lookups.iter().enumerate() {
            let candidates = lookup.names.unwrap_or_default().iter().zip(lookup.distances);
            for (&name, &distance) in candidates.take(CANDIDATES) {
                claims.entry(name).or_default().push((distance, query));
            }
        }
        claims.values_mut().for_each(|own| own.sort_by(|a, b| a.0.total_cmp(&b.0)));
        let people = HashSet::<_>::from_iter(matches).len();
        let different = (people + 1) as f32 / (matches.len() + 1) as f32;
        let Range { start, end } = DIFFERENT_SHARES;
        Self {
            lookups,
            codes,
            claims,
            trust: ((different - start) / (end - start)).clamp(0.0, 1.0),
        }
    }

    /// The distances of the lookup at `query`, with those after the first scaled by how much less their
    /// people are contested, and the factor by which its rate may rise. `None` if it is judged alone.
    pub(crate) fn judged(&self, query: usize) -> Option<(Vec<f32>, f64)> {
        let Lookup { distances, names, .. } = self.lookups[query];
        let (names, highest) = (names?.get(..CANDIDATES)?, *distances.get(CANDIDATES - 1)?);
        let (best, code) = (distances[0], self.codes.row(query));
        let is_rival = |other: usize| {
            other != query && squared_distance(code, self.codes.row(other)) > SAME_PERSON * best
        };
        let mut measured = 0;
        let log_levels = Vec::from_iter(names.iter().map(|name| {
            let claims = self.claims[name].iter().take(MOST_CLAIMS);
            let rivals = claims.filter(|own| is_rival(own.1)).inspect(|_| measured += 1);
            let rivals = rivals.map(|own| own.0.max(LOWEST_LEVEL * best).min(highest));
            let all = rivals.chain([highest; RIVALS]).take(RIVALS);
            all.map(f32::ln).sum::<f32>() / RIVALS as f32
        }));
        if measured == 0 || self.trust == 0.0 || best <= 0.0 {
            return None;
        }
        let mut scaled = distances.to_vec();
        for (distance, log_level) in scaled.iter_mut().zip(&log_levels) {
            *distance *= (self.trust * POWER * (log_levels[0] - log_level)).exp();
        }
        scaled[1..CANDIDATES].sort_by(f32::total_cmp);
        let share = f64::from(self.trust) * f64::from(measured) / (CANDIDATES * RIVALS) as f64;
        Some((scaled, 1.0 + WIDENING * share))
    }
}
