//! Tells people from scraps, duplicates and furniture.

use std::collections::{BTreeMap, HashSet};

use reid_core::{BoundingBox, CameraId, Sighting, Span, Tracklet};

use super::site::Site;
use crate::solver::Group;
use crate::statistics::{evenly, median};

/// Somebody is seen clearly for at least this long, where nothing tells how long people usually are.
pub(crate) const LEAST_SECONDS: f32 = 0.6;

/// Otherwise it is this share of the usual time, within these bounds. A glimpse may be all there is of
/// somebody where people hurry by, but hardly where they linger. What does not move needs the upper bound.
const SHARE_OF_USUAL: f32 = 0.1;
const BRIEFEST_SECONDS: f32 = 0.25;
const ENOUGH_SECONDS: f32 = 1.5;

/// A person may stand still for this long, in a recording that shows no more of them.
const LONGEST_PAUSE: f64 = 20.0;

/// A box that stays within this many of its heights has not moved. One that comes and goes also
/// jumps about, and has not moved within that many.
const STILL: f32 = 0.25;
const STILL_IF_FLICKERING: f32 = 0.7;

/// No flicker is seen clearly for this long.
const LONGEST_FLICKER: f32 = 3.0;

/// Boxes that overlap by this much are on one spot.
const ONE_SPOT: f32 = 0.7;
const MOST_SPOTS: usize = 200;

/// How a group of pieces moves.
struct Presence {
    /// From its first box to its last, and the seconds in which it has one.
    span: Span,
    seconds: f64,
    /// The farthest that any of its legs gets, in body heights.
    reach: f32,
    /// Whether a leg that moves at all is seen too well for that to be a flicker.
    is_seen_moving: bool,
    spot: (CameraId, BoundingBox),
}

impl Presence {
    /// `None` if it has no boxes, or somebody has said that it is a person.
    fn of(site: &Site<'_>, group: &[usize]) -> Option<Self> {
        if site.tracklets(group).any(|own| site.problem.corrections.vouches_for(own)) {
            return None;
        }
        let spans = || site.tracklets(group).filter_map(Tracklet::span);
        let longest = site.tracklets(group).max_by_key(|own| own.sightings().len())?;
        let middle = longest.sightings().get(longest.sightings().len() / 2)?;
        let sightings =
            |leg| Vec::from_iter(site.tracklets(leg).flat_map(Tracklet::sightings).copied());
        let legs = site.pieces.legs(group);
        let reaches = Vec::from_iter(
            legs.map(|leg| (reach(&sightings(leg)), site.pieces.clear_seconds(leg))),
        );
        Some(Self {
            span: spans().reduce(Span::with)?,
            seconds: spans().map(Span::seconds).sum(),
            reach: reaches.iter().map(|own| own.0).fold(0.0, f32::max),
            is_seen_moving: reaches
                .iter()
                .any(|&(reach, seconds)| reach >= STILL && seconds >= LONGEST_FLICKER),
            spot: (longest.camera_id(), middle.bounds()),
        })
    }
}

/// Those of `groups` that are somebody.
pub(super) fn people_among(site: &Site<'_>, groups: Vec<Group>) -> Vec<Group> {
    let presences = Vec::from_iter(groups.iter().map(|group| Presence::of(site, group)));
    let mut still = BTreeMap::<_, Vec<_>>::new();
    for own in presences.iter().flatten().filter(|own| own.reach < STILL) {
        still.entry(own.spot.0).or_default().push(own);
    }
    let is_furniture = |own: &Presence| {
        let is_flickering = 2.0 * own.seconds < own.span.seconds() && !own.is_seen_moving;
        // Its boxes come and go under new numbers, so the others on its spot count as well.
        let others = still.get(&own.spot.0).into_iter().flat_map(|all| evenly(all, MOST_SPOTS));
        let others = others.filter(|other| own.spot.1.overlap(other.spot.1) >= ONE_SPOT);
        own.reach < if is_flickering { STILL_IF_FLICKERING } else { STILL }
            && others.map(|other| other.span).fold(own.span, Span::with).seconds() > LONGEST_PAUSE
    };
    let mut all = Vec::from_iter(groups.into_iter().zip(&presences));
    all.retain(|(_, presence)| !presence.as_ref().is_some_and(is_furniture));
    let seconds = all.iter().map(|(group, _)| site.pieces.clear_seconds(group));
    let least = median(seconds.filter(|&own| own >= LEAST_SECONDS).collect())
        .map_or(LEAST_SECONDS, |own| {
            (SHARE_OF_USUAL * own).clamp(BRIEFEST_SECONDS, ENOUGH_SECONDS)
        });
    all.retain(|(group, own)| own.as_ref().is_none_or(|own| !is_scrap(site, group, own, least)));
    all.into_iter().map(|own| own.0).collect()
}

/// Whether `group` is seen enough to count as a person on its own.
pub(super) fn is_whole(site: &Site<'_>, group: &[usize]) -> bool {
    Presence::of(site, group).is_none_or(|own| !is_scrap(site, group, &own, LEAST_SECONDS))
}

fn is_scrap(site: &Site<'_>, group: &[usize], presence: &Presence, if_moving: f32) -> bool {
    // Half-hidden boxes of several people look alike, so many glimpses count less than one long look.
    let squares = site.pieces.legs(group).map(|leg| site.pieces.clear_seconds(leg).powi(2));
    squares.sum::<f32>().sqrt() < if presence.reach < STILL { ENOUGH_SECONDS } else { if_moving }
}

/// How far a box gets, in its own heights. A few stray boxes do not count.
fn reach(sightings: &[Sighting]) -> f32 {
    let Some(height) = median(sightings.iter().map(|own| own.height()).collect()) else {
        return 0.0;
    };
    let range = |axis: usize| {
        let mut values = Vec::from_iter(sightings.iter().map(|own| own.center()[axis]));
        values.sort_unstable_by(f32::total_cmp);
        let strays = (values.len() / 10).min(3);
        values[values.len() - 1 - strays] - values[strays]
    };
    range(0).hypot(range(1)) / height
}

/// A person has one box in a frame: that of the leg that is seen most clearly. This gives the others,
/// each a tracklet and a place among its sightings, in ascending order. A leg that has nothing else
/// leaves its person.
pub(super) fn drop_duplicates(site: &Site<'_>, people: &mut [Group]) -> Vec<[usize; 2]> {
    let mut duplicates = Vec::new();
    for person in people {
        let mut legs = site.pieces.clearest_legs(person);
        let mut taken = HashSet::new();
        legs.retain(|leg| {
            let before = (taken.len(), duplicates.len());
            for at in leg.iter().flat_map(|&piece| site.pieces.ranges[piece].clone()) {
                let tracklet = &site.problem.tracklets[at];
                let sightings = tracklet.sightings().iter().enumerate();
                let late =
                    sightings.filter(|(_, own)| !taken.insert((tracklet.camera_id(), own.time())));
                duplicates.extend(late.map(|(place, _)| [at, place]));
            }
            taken.len() > before.0 || duplicates.len() == before.1
        });
        *person = legs.concat();
        person.sort_unstable();
    }
    duplicates.sort_unstable();
    duplicates
}
