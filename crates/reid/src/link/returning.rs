//! Gives the people of a run the names that a gallery has for them.

use std::collections::{BTreeMap, HashMap, HashSet};

use reid_core::{Context, Geometry, Matrix, Result, Span, Time, Tracklet};
use reid_gallery::{Item, Record};
use reid_track::recognition::recognize;

use super::links::{Leg, Links, Views};
use super::relinking::Holdings;
use crate::gallery::{Gallery, number_named, track_of};

/// The latest views of a stored person that are compared, and the most that are encoded again.
const MOST_VIEWS: usize = 768;
const MOST_ENCODED_VIEWS: usize = 12;

/// Trackers reuse their numbers, so views that lie further apart than this are of two tracks.
const LONGEST_PAUSE_SECONDS: f64 = 3600.0;

/// Two legs of one camera that share more than this are two people.
const BESIDE_SECONDS: f64 = 0.5;

/// Times from here on are dates, and so comparable between any cameras.
const SINCE_1970_SECONDS: f64 = 1e8;

impl Links {
    /// The stored name of each person whom the gallery holds: by the name that they were given, by
    /// the pictures of an earlier run on the same footage, or by their looks.
    pub(super) fn stored_names(
        &self,
        codes: &Matrix,
        (gallery, holdings): (&Gallery, &Holdings),
        cx: &Context,
    ) -> Result<BTreeMap<usize, String>> {
        let held = holdings.records.iter().filter_map(|own| own.item().person());
        let held =
            HashSet::<_>::from_iter(held.chain(holdings.visits.iter().map(|own| own.person())));
        let mut stored = self.names.clone();
        stored.retain(|_, name| held.contains(name.as_str()));

        let mut candidates = Vec::from_iter(holdings.shared_pictures.iter());
        candidates.sort_by_key(|&(pair, count)| (std::cmp::Reverse(count), pair));
        let candidates = candidates.into_iter().map(|own| own.0.clone());
        let legs_of =
            HashMap::<_, _>::from_iter(self.journeys().map(|legs| (legs[0].person, legs)));
        let from_other_runs =
            HashSet::<_>::from_iter(holdings.kept_items().filter_map(Item::person));
        let mut bearers =
            HashMap::<_, Vec<_>>::from_iter(stored.iter().map(|own| (own.1.clone(), vec![*own.0])));
        for (person, name) in candidates.chain(self.look_alikes(codes, (gallery, holdings), cx)?) {
            let others = bearers.entry(name.clone()).or_default();
            // A name can be given to a number, but two names are two people.
            let may_bear = self
                .names
                .get(&person)
                .is_none_or(|given| number_named(&name).is_some() && number_named(given).is_none());
            let may_join = |other: &usize| {
                from_other_runs.contains(&*name) && self.may_join(legs_of[&person], legs_of[other])
            };
            if !stored.contains_key(&person) && may_bear && others.iter().all(may_join) {
                others.push(person);
                stored.insert(person, name);
            }
        }
        Ok(stored)
    }

    fn may_join(&self, a: &[Leg], b: &[Leg]) -> bool {
        let is_free = |leg: &Leg| {
            !self.names.contains_key(&leg.person)
                && !self.provenance.corrected.contains(&(leg.camera.clone(), leg.track.clone()))
        };
        let shared = |(a, b): (Span, Span)| a.end().min(b.end()) - a.start().max(b.start());
        let is_beside = |a: &Leg, b: &Leg| {
            a.camera == b.camera
                && a.span.zip(b.span).is_some_and(|both| shared(both) > BESIDE_SECONDS)
        };
        a.iter().chain(b).all(is_free) && !a.iter().any(|a| b.iter().any(|b| is_beside(a, b)))
    }

    /// People of the run with the stored names that they match, the likeliest first.
    fn look_alikes(
        &self,
        codes: &Matrix,
        (gallery, holdings): (&Gallery, &Holdings),
        cx: &Context,
    ) -> Result<Vec<(usize, String)>> {
        let forgotten = self.forgotten_before(gallery)?;
        let latest = |most: usize| {
            let mut views = Vec::from_iter(holdings.records.iter());
            views.retain(|own| own.item().time().is_none_or(|time| time >= forgotten));
            views.sort_by_key(|own| {
                (own.item().person(), std::cmp::Reverse(own.item().time().unwrap_or(Time::MAX)))
            });
            let people = views.chunk_by(|a, b| a.item().person() == b.item().person());
            Vec::from_iter(people.flat_map(|own| own.iter().take(most)).copied())
        };
        // A gallery that began with a few enrolled crops has an untrained model. The run's is better.
        let is_untrained = gallery.model().metric().geometry() != Geometry::SquaredEuclidean
            && gallery.model().fingerprint() != self.model.fingerprint()
            && matches!(self.looks, Views::Crops(_));
        let encoded =
            is_untrained.then(|| gallery.encoded_by(&self.model, &latest(MOST_ENCODED_VIEWS), cx));
        let (encoded, own_codes) = (encoded.transpose()?.flatten(), codes);
        let by_own_model =
            encoded.as_ref().map(|_| self.view_codes(&self.model, cx)).transpose()?;
        let (mut views, codes, model) = match (&encoded, &by_own_model) {
            (Some(encoded), Some(codes)) => (Vec::from_iter(encoded), codes, &self.model),
            _ => (latest(MOST_VIEWS), own_codes, gallery.model()),
        };

        views.sort_by_key(|own| (own.item().person(), track_of(own.item()), own.item().time()));
        let known = Vec::from_iter(views.chunk_by(|a, b| a.item().person() == b.item().person()));
        let seen = Vec::from_iter(
            self.journeys().filter(|legs| legs.iter().any(|leg| !leg.views.is_empty())),
        );
        let of_legs = |legs: &&[Leg]| {
            let views = legs
                .iter()
                .enumerate()
                .flat_map(|(at, leg)| leg.views.iter().map(move |&view| (at, leg, view)));
            Vec::from_iter(views.map(|(at, leg, view)| tracklet(&leg.camera, at, codes.row(view))))
        };
        let matches = recognize(
            &Vec::from_iter(known.iter().map(|views| tracklets_of(views))),
            &Vec::from_iter(seen.iter().map(of_legs)),
            model.metric(),
            cx,
        )?;
        let named = matches.iter().filter_map(|own| {
            Some((
                seen[own.newcomer()][0].person,
                known[own.known()][0].item().person()?.to_owned(),
            ))
        });
        Ok(named.collect())
    }

    /// The stored names of those who came before this run.
    pub(super) fn earlier_visitors<'a>(
        &self,
        gallery: &Gallery,
        holdings: &'a Holdings,
    ) -> Result<HashSet<&'a str>> {
        let (forgotten, end) = (self.forgotten_before(gallery)?, self.end().unwrap_or(Time::MAX));
        let cameras = HashSet::<_>::from_iter(self.legs.iter().map(Leg::camera));
        let visits = holdings
            .visits
            .iter()
            .enumerate()
            .filter(|own| !holdings.replaced_visits.contains(&own.0));
        let earlier = visits.map(|own| own.1).filter(|own| {
            let shares_a_clock =
                cameras.contains(own.camera()) || end.seconds() >= SINCE_1970_SECONDS;
            own.end() >= forgotten && !(shares_a_clock && own.start() > end)
        });
        // Crops without times leave no visits. A number shows that they were linked, and not enrolled.
        let with_visits = HashSet::<_>::from_iter(holdings.visits.iter().map(|own| own.person()));
        let without_visits = holdings.kept_items().filter_map(Item::person);
        let without_visits =
            without_visits.filter(|own| number_named(own).is_some() && !with_visits.contains(own));
        Ok(earlier.map(|own| own.person()).chain(without_visits).collect())
    }

    fn end(&self) -> Option<Time> {
        self.legs.iter().filter_map(|leg| leg.span).map(Span::end).max()
    }

    /// What is earlier than this expires with the run's write, so nobody is recognized by it.
    fn forgotten_before(&self, gallery: &Gallery) -> Result<Time> {
        Ok(self.end().map(|end| gallery.expiry_at(end)).transpose()?.flatten().unwrap_or(Time::MIN))
    }
}

impl Holdings {
    pub(super) fn kept_items(&self) -> impl Iterator<Item = &Item> {
        let kept =
            self.records.iter().enumerate().filter(|own| !self.replaced_records.contains(&own.0));
        kept.map(|own| own.1.item())
    }
}

/// `views` are one person's, by track and time. A view without a track is a track of its own.
fn tracklets_of(views: &[&Record]) -> Vec<Tracklet> {
    let tracks = views.chunk_by(|a, b| {
        let (a, b) = (a.item(), b.item());
        let pause = b.time().zip(a.time()).map_or(0.0, |(later, earlier)| later - earlier);
        track_of(a).is_some() && track_of(a) == track_of(b) && pause < LONGEST_PAUSE_SECONDS
    });
    let views =
        tracks.enumerate().flat_map(|(track, views)| views.iter().map(move |view| (track, view)));
    views
        .map(|(track, view)| tracklet(view.item().camera().unwrap_or_default(), track, view.code()))
        .collect()
}

fn tracklet(camera: &str, track: usize, code: &[f32]) -> Tracklet {
    Tracklet::new(camera, track).with_code(code.to_vec(), 1.0)
}
