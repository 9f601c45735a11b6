//! What linking at once has learned about a site, in a form that judges tracks that it has not seen.

use std::sync::Arc;

use reid_core::{Context, FittedCue, Result, Tracklet};

use super::graph::checked;
use super::prior::Prior;
use super::problem::Problem;
use super::scorer::{Beliefs, Scorer};
use super::site::Site;
use super::{learning, routes, settling};
use crate::cues::{
    Company, Likeness, Looks, NeverTogether, Profile, Returns, Rivals, Spread, Traffic, TravelTimes,
};
use crate::solver::owners;

/// Beliefs that rest on this many tracks are half trusted. Early links cannot be taken back, while
/// those that were missed can still be made.
const HALF_TRUSTED: f32 = 12.0;

/// Among fewer tracks, a few matches would pass for the spread of strangers.
const FEWEST_TRACKS: usize = 16;

/// The trust before any track, counted in tracks.
const FIRST_TRUST: f32 = 0.2;

/// A person is known to a cue by this many of their clearest tracks.
const MOST_TRACKS: usize = 10;

/// The level and the scale of a track's rivals.
pub(crate) type Tail = [f32; 2];

/// Some tracks, the clearest first, and what they look like together.
pub(crate) type Portrait<'a> = (&'a [&'a Tracklet], &'a Profile);

#[derive(Debug)]
pub(crate) struct Judge {
    beliefs: Beliefs,
    rivals: Rivals,
    /// The tracks among which rivals are sought, by their numbers.
    reference: Vec<(usize, Profile)>,
    track_count: usize,
}

impl Judge {
    /// Before any track is known.
    pub(crate) fn new(travel: TravelTimes) -> Self {
        let beliefs = Beliefs {
            prior: Prior::guessed(1),
            spread: Spread::guessed(&[], None, None, true),
            company: None,
            never_together: NeverTogether::default(),
            traffic: Traffic::default(),
            returns: Returns::default(),
            travel: travel.telling(),
        };
        Self { beliefs, rivals: Rivals::default(), reference: Vec::new(), track_count: 0 }
    }

    /// Learns from `problem`. It also gives the person of each tracklet, and the travel times.
    pub(crate) fn of(
        problem: &Problem<'_>,
        cx: &Context,
    ) -> Result<(Self, Vec<Option<usize>>, TravelTimes)> {
        problem.check()?;
        let site = Site { is_recent: true, ..Site::of(problem, cx)? };
        let beliefs = learning::learn(&site, cx)?.0;
        let people = settling::people(Scorer { site: &site, beliefs: &beliefs }, cx)?;
        let person_of = owners(&people, site.pieces.len());
        let person_of = site.pieces.owners().into_iter().map(|piece| person_of[piece]).collect();
        let travel = routes::travel_times(&site, &people);

        let tracks = site.sure_groups.iter().flat_map(|group| site.pieces.by_track(group));
        let tracks = tracks.map(|own| site.pieces.pool(own)).filter(|own| !own.code().is_empty());
        let profile = |own: Tracklet| (own.track(), site.likeness.profile(&[&own], |_| [0.0; 2]));
        let reference = Vec::from_iter(tracks.map(profile));
        let (mut beliefs, mut rivals) = (beliefs, site.rivals.without_nearest());
        if reference.len() < FEWEST_TRACKS && site.likeness.opaque().is_none() {
            let spread = beliefs.spread.usual();
            beliefs = Beliefs { spread, prior: Prior::guessed(1), company: None, ..beliefs };
            rivals = Rivals::default();
        }
        Ok((Self { beliefs, rivals, track_count: reference.len(), reference }, person_of, travel))
    }

    /// Forgets the looks of all tracks but those that it `keeps`.
    pub(crate) fn retain(&mut self, keeps: impl Fn(usize) -> bool) {
        self.reference.retain(|own| keeps(own.0));
    }

    /// From 0 among a few people to 1 among many.
    pub(crate) fn crowding(&self) -> f32 {
        self.beliefs.company.map_or(0.0, |own| own.crowding)
    }

    /// The tail of a track that it has learned from.
    pub(crate) fn known_tail(&self, track: usize) -> Option<Tail> {
        self.rivals.known_tail(track)
    }

    /// The tail of any track.
    pub(crate) fn tail(&self, likeness: Likeness<'_>, track: &Tracklet) -> Result<Option<Tail>> {
        let profile = likeness.profile(&[track], |_| [0.0; 2]);
        let others = self.reference.iter().filter(|own| own.0 != track.track());
        let scores = others.map(|own| likeness.of_means(&profile, &own.1));
        Ok(self.rivals.tail_among(&scores.collect::<Result<Vec<_>>>()?, likeness))
    }

    /// What `tracks` look like together. Those without a tail get the usual one.
    pub(crate) fn profile(
        &self,
        likeness: Likeness<'_>,
        tracks: &[(&Tracklet, Option<Tail>)],
    ) -> Profile {
        let tail = |track: &Tracklet| {
            let own = tracks.iter().find(|own| std::ptr::eq(own.0, track));
            own.and_then(|own| own.1).unwrap_or(self.rivals.usual_tail())
        };
        likeness.profile(&Vec::from_iter(tracks.iter().map(|own| own.0)), tail)
    }

    /// The prior, and the evidence of looks, cameras, travel and `cues`, for two of whom the cues of
    /// neighbors say `near`. `share` lowers the prior of two who are not neighbors.
    pub(crate) fn log_odds(
        &self,
        (likeness, cues): (Likeness<'_>, &[Arc<dyn FittedCue>]),
        [a, b]: [Portrait<'_>; 2],
        near: f32,
        share: f32,
    ) -> Result<f32> {
        let Beliefs { prior, spread, company, never_together, traffic, travel, .. } = &self.beliefs;
        let count = self.track_count as f32;
        let prior = prior.scaled(share * (count + FIRST_TRUST) / (count + HALF_TRUSTED));
        let mut total = near
            + prior.log_odds(near, [a.0.len().max(1), b.0.len().max(1)])
            + never_together.log_odds([a.1.visits, b.1.visits]);
        // A distance that is no cosine has no usual scale.
        if self.track_count > 0 || likeness.opaque().is_none() {
            let company = company.unwrap_or(Company::CROWD);
            let looks = Looks { likeness, spread: *spread, rivals: &self.rivals, company };
            total += looks.log_odds(a.1, b.1)?;
        }
        let [a, b] = [a, b].map(|own| &own.0[..own.0.len().min(MOST_TRACKS)]);
        let travel = (!travel.routes().is_empty()).then_some(travel as &dyn FittedCue);
        for cue in cues.iter().map(|cue| &**cue).chain([traffic as &dyn FittedCue]).chain(travel) {
            total += checked(cue, cue.pooled(a, b))?;
        }
        Ok(total)
    }
}
