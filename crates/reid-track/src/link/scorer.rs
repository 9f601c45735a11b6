//! The sum of evidence between two groups of pieces.

use std::borrow::Cow;

use reid_core::{FittedCue, Result, Tracklet};

use super::corrections::VETO;
use super::evidence::Evidence;
use super::graph::{Edge, checked};
use super::nobody::LEAST_SECONDS;
use super::prior::Prior;
use super::site::Site;
use crate::cues::{Company, Looks, NeverTogether, Profile, Returns, Spread, Traffic, TravelTimes};
use crate::solver::{Group, Odds};

/// A person is known by this many of their clearest tracks, and to a cue by that many.
const MOST_TRACKS: usize = 48;
const MOST_TRACKS_FOR_CUES: usize = 10;

/// What has been learned about a site's people.
#[derive(Debug, Clone)]
pub(super) struct Beliefs {
    pub(super) prior: Prior,
    pub(super) spread: Spread,
    /// `None` until the people have been counted.
    pub(super) company: Option<Company>,
    pub(super) never_together: NeverTogether,
    pub(super) traffic: Traffic,
    pub(super) returns: Returns,
    pub(super) travel: TravelTimes,
}

#[derive(Clone, Copy)]
pub(super) struct Scorer<'a> {
    pub(super) site: &'a Site<'a>,
    pub(super) beliefs: &'a Beliefs,
}

/// A group of pieces.
pub(super) struct Summary<'a> {
    pub(super) pieces: Group,
    /// The clearest first.
    tracks: Vec<Cow<'a, Tracklet>>,
    pub(super) profile: Profile,
    name: Option<usize>,
    is_scrap: bool,
}

impl<'a> Summary<'a> {
    pub(super) fn of(site: &'a Site<'a>, group: &[usize]) -> Self {
        let pieces = &site.pieces;
        let mut tracks =
            Vec::from_iter(pieces.by_track(group).map(|own| (pieces.clear_seconds(own), own)));
        tracks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tracks = tracks.into_iter().take(MOST_TRACKS).map(|(_, own)| match own {
            &[piece] => Cow::Borrowed(&pieces.pooled[piece]),
            _ => Cow::Owned(pieces.pool(own)),
        });
        let mut tracks = Vec::from_iter(tracks);
        let profile = Looks::profile(
            site.likeness,
            &site.rivals,
            &Vec::from_iter(tracks.iter().map(|own| &**own)),
        );
        tracks.truncate(MOST_TRACKS_FOR_CUES);
        let name =
            group.iter().find_map(|&piece| site.problem.corrections.name(&pieces.pooled[piece]));
        let is_scrap = pieces.clear_seconds(group) < LEAST_SECONDS;
        Self { pieces: group.to_vec(), tracks, profile, name, is_scrap }
    }
}

impl Scorer<'_> {
    /// The same as [`Odds::log_odds`], in parts.
    pub(super) fn evidence(&self, a: &Summary<'_>, b: &Summary<'_>) -> Result<Evidence> {
        let mut evidence =
            Evidence::new(self.prior(self.site.near.total(&a.pieces, &b.pieces), a, b));
        for (name, graph) in &self.site.graphs {
            evidence.add(name, graph.total(&a.pieces, &b.pieces));
        }
        self.pooled(a, b, |name, log_odds| evidence.add(name, log_odds))?;
        Ok(evidence)
    }

    pub(super) fn looks(&self) -> Looks<'_> {
        let (Site { likeness, rivals, .. }, Beliefs { spread, company, .. }) =
            (self.site, self.beliefs);
        Looks {
            likeness: *likeness,
            spread: *spread,
            rivals,
            company: company.unwrap_or(Company::CROWD),
        }
    }

    fn prior(&self, near: f32, a: &Summary<'_>, b: &Summary<'_>) -> f32 {
        let prior = self.beliefs.prior;
        let prior = if a.is_scrap == b.is_scrap { prior } else { prior.for_scrap() };
        prior.log_odds(near, [a.tracks.len(), b.tracks.len()])
    }

    fn pooled(
        &self,
        a: &Summary<'_>,
        b: &Summary<'_>,
        mut add: impl FnMut(&str, f32),
    ) -> Result<()> {
        let (site, Beliefs { never_together, traffic, returns, travel, .. }) =
            (self.site, self.beliefs);
        add(Looks::NAME, self.looks().log_odds(&a.profile, &b.profile)?);
        add(NeverTogether::NAME, never_together.log_odds([a.profile.visits, b.profile.visits]));
        let travel = (!travel.routes().is_empty()).then_some(travel as &dyn FittedCue);
        let [a, b] = [a, b].map(|own| Vec::from_iter(own.tracks.iter().map(|track| &**track)));
        add(Traffic::NAME, returns.log_odds(&a, &b));
        for cue in site.pooled_cues.iter().copied().chain([traffic as &dyn FittedCue]).chain(travel)
        {
            add(cue.name(), checked(cue, cue.pooled(&a, &b))?);
        }
        Ok(())
    }
}

impl<'a> Odds for Scorer<'a> {
    type Summary = Summary<'a>;

    fn item_count(&self) -> usize {
        self.site.pieces.len()
    }

    fn neighbors(&self, item: usize) -> &[usize] {
        &self.site.neighbors[item]
    }

    fn summary(&self, group: &[usize]) -> Summary<'a> {
        Summary::of(self.site, group)
    }

    fn log_odds(&self, a: &Summary<'a>, b: &Summary<'a>) -> Result<f32> {
        if a.name.zip(b.name).is_some_and(|(a, b)| a != b) {
            return Ok(f32::NEG_INFINITY);
        }
        let near = self.site.near.total(&a.pieces, &b.pieces);
        let mut total = self.prior(near, a, b) + near;
        self.pooled(a, b, |_, log_odds| total += log_odds)?;
        Ok(total)
    }

    fn clashes(&self, a: &Summary<'a>, b: &Summary<'a>) -> Vec<Edge> {
        let edges = self.site.near.between(&a.pieces, &b.pieces);
        let clashes = Vec::from_iter(edges.filter(|edge| edge.1 < 0.0));
        // Beside a veto, rounding would swallow all other evidence.
        if clashes.iter().any(|clash| clash.1 < VETO / 2.0) { Vec::new() } else { clashes }
    }
}
