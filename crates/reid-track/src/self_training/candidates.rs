//! Finds pseudo-labels: tracks of two cameras that are each other's best match.
//!
//! Cameras that share nobody have just as many mutual best matches, all wrong, and learning from them
//! does harm. So a pair of cameras is trusted only if its best matches lead the next best by more than
//! strangers do, or if their gaps in time show a pattern.

use std::collections::BTreeMap;

use reid_core::{Context, Result};

use super::camera_pair::{CameraPair, Match};
use crate::blocks::blocks;
use crate::codes::Codes;
use crate::cues::Timetable;
use crate::people::People;
use crate::track::by_camera;
use crate::{Track, TravelTimes};

/// With fewer tracks on a camera, nothing can be said to stand out.
const FEWEST_TRACKS: usize = 18;

/// A pair of cameras also counts if a candidate's gap in time gives this much evidence on average.
const LEAST_INFORMATION: f32 = 0.5;

/// The mutual best matches of each pair of cameras.
#[derive(Debug)]
pub(super) struct Candidates(BTreeMap<[usize; 2], CameraPair>);

/// The people who are named, and those who are made of best matches.
#[derive(Debug, Clone)]
pub(super) struct PseudoLabels {
    /// The tracks of each person.
    pub(super) people: Vec<Vec<usize>>,
    /// Each pair of cameras that is trusted.
    pub(super) pairs: BTreeMap<[usize; 2], PairSummary>,
}

/// The pseudo-labels of one pair of cameras.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct PairSummary {
    /// The pairs of tracks that were joined.
    pub(super) joined: usize,
    /// From 0 to 1: how far the candidates stood out from strangers before anything was learned
    /// from them.
    pub(super) sureness: f32,
}

impl Candidates {
    /// Finds them by `looks`, and by `timetable` as far as it knows the cameras.
    pub(super) fn find(
        tracks: &[Track],
        looks: &Codes<'_>,
        timetable: &Timetable,
        cx: &Context,
    ) -> Result<Self> {
        let mut pairs = BTreeMap::<_, CameraPair>::new();
        for block in blocks(&timetable.on_one_clock(tracks), looks) {
            let mut cameras = by_camera(tracks, &block);
            cameras.retain(|own| own.len() >= FEWEST_TRACKS);
            for (place, first) in cameras.iter().enumerate() {
                for second in &cameras[place..] {
                    let found = CameraPair::compare(tracks, [first, second], looks, timetable, cx)?;
                    let key = [tracks[first[0]].camera, tracks[second[0]].camera];
                    pairs.entry(key).or_default().absorb(found);
                }
            }
        }
        pairs.values_mut().for_each(CameraPair::settle);
        Ok(Self(pairs))
    }

    /// How far best matches across cameras stand out by looks. Of two ways to describe the same
    /// tracks, the one with more is likely the better.
    pub(super) fn standout(&self) -> f32 {
        self.across_cameras().standout()
    }

    /// Whether these get less than a third as far beyond strangers as `other` do.
    pub(super) fn stands_out_far_less_than(&self, other: &Self) -> bool {
        self.across_cameras().surplus() < other.across_cameras().surplus() / 3.0
    }

    fn across_cameras(&self) -> CameraPair {
        let across = self.0.iter().filter(|([first, second], _)| first != second);
        let mut all = CameraPair::default();
        across.for_each(|(_, pair)| all.absorb_leads(pair));
        all
    }

    /// The travel times of the surest `share` of each pair's candidates, and of the people who are
    /// certain.
    pub(super) fn travel_times(
        &self,
        cameras: &[String],
        tracks: &[Track],
        share: f64,
    ) -> TravelTimes {
        let certain = People::new(tracks);
        let matched = self.0.values().flat_map(|pair| pair.surest(share));
        let matched =
            matched.filter(|one| certain.can_join(one.tracks[0], one.tracks[1], |_, _| false));
        let mut people = certain.groups();
        people.extend(matched.map(|one| one.tracks.to_vec()));
        TravelTimes::learn(cameras, tracks, &people)
    }

    /// The pairs of different cameras that share enough people, and how sure that is. `timetable`
    /// must come from candidates that were found without it.
    pub(super) fn trusted_pairs(&self, timetable: &Timetable) -> BTreeMap<[usize; 2], f32> {
        let pairs = self.0.iter().filter(|([first, second], _)| first != second);
        let pairs = pairs.map(|(&cameras, pair)| {
            let information = timetable.information(cameras[0], cameras[1]);
            (
                cameras,
                pair,
                information,
                pair.surely_stands_out() || information >= LEAST_INFORMATION,
            )
        });
        // Once one pair is sure, people do walk between cameras, and the others need less proof.
        let is_any_sure = pairs.clone().any(|(.., is_sure)| is_sure);
        let trusted =
            pairs.filter(|&(_, pair, _, is_sure)| is_sure || is_any_sure && pair.stands_out());
        let sureness = |pair: &CameraPair, information: f32| {
            pair.sureness().max(1.0 - (-information / 2.0).exp())
        };
        trusted
            .map(|(cameras, pair, information, _)| (cameras, sureness(pair, information)))
            .collect()
    }

    /// Joins the surest `share` of the candidates of the `trusted` pairs, giving nobody two tracks
    /// of one camera.
    pub(super) fn pseudo_labels(
        &self,
        tracks: &[Track],
        trusted: &BTreeMap<[usize; 2], f32>,
        share: f64,
    ) -> PseudoLabels {
        let own = trusted.keys().filter_map(|cameras| self.0.get(cameras));
        let mut matches: Vec<&Match> = own.flat_map(|pair| pair.surest(1.0)).collect();
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        matches.truncate((share * matches.len() as f64) as usize);

        let mut people = People::new(tracks);
        let mut joined = BTreeMap::new();
        for &Match { tracks: [a, b], .. } in matches {
            if people.can_join(a, b, |a, b| tracks[a].camera == tracks[b].camera) {
                people.join(a, b);
            }
            let count = joined.entry([tracks[a].camera, tracks[b].camera]).or_default();
            *count += usize::from(people.of(a) == people.of(b));
        }
        let pairs = trusted.iter().map(|(cameras, &sureness)| {
            (*cameras, PairSummary { joined: joined.get(cameras).copied().unwrap_or(0), sureness })
        });
        PseudoLabels { people: people.groups(), pairs: pairs.collect() }
    }
}
