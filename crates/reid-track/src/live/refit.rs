//! Links the recent past at once, to learn the site from it.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Arc;

use reid_core::{Context, Cue, Event, FittedCue, Metric, Result, Time, Tracklet};

use super::knowledge::{Fittings, Knowledge};
use super::look::Look;
use super::window::PieceId;
use crate::cues::{Motion, SharedFloors, TravelTimes};
use crate::link::{Judge, Problem, sure_groups};

/// The next refit is due when the history has grown or changed by this share, and the next fit of a
/// metric at that share.
const GROWTH: f32 = 0.35;
const GROWTH_FOR_TEACHING: f32 = 0.7;
const FEWEST_PIECES: usize = 4;

/// A camera may have been moved, so a refit is also due after these seconds and that many pieces.
const LONGEST_PAUSE: f64 = 300.0;
const PIECES_FOR_FLOOR: usize = 200;

/// A teacher may well fail on fewer tracklets.
const ENOUGH_TO_TEACH: usize = 100;

/// Fits a metric to a site's tracks, whose people are not known.
pub trait Teacher: Debug + Send + Sync {
    /// The codes of `tracklets` are descriptors. Where there are boxes, `sure_groups` has the number
    /// of each one's group, which is one person beyond doubt.
    fn teach(
        &self,
        tracklets: &[Tracklet],
        sure_groups: Option<&[usize]>,
        cx: &Context,
    ) -> Result<Arc<dyn Metric>>;
}

/// When refits are due, and what the last one found.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    /// The pieces that there have been in all.
    piece_count: usize,
    /// At the last refit, and at the last that taught: that count, and the size of the history.
    refitted: [usize; 2],
    taught: [usize; 2],
    time: Time,
    /// The people that the history then held.
    pub(super) person_count: usize,
    /// The group in which it put each piece.
    pub(super) groups: HashMap<PieceId, usize>,
}

impl Schedule {
    pub(super) fn count_piece(&mut self) {
        self.piece_count += 1;
    }

    /// Whether there are `share` as many new pieces as there were at that refit.
    fn has_grown(&self, [count, size]: [usize; 2], share: f32) -> bool {
        self.piece_count - count >= FEWEST_PIECES.max((share * size as f32) as usize)
    }

    pub(super) fn is_due(&self, now: Time, has_floors: bool) -> bool {
        let is_late = now - self.time >= LONGEST_PAUSE
            && self.piece_count - self.refitted[0] >= PIECES_FOR_FLOOR;
        self.has_grown(self.refitted, GROWTH) || has_floors && is_late
    }

    pub(super) fn has_news(&self) -> bool {
        self.has_grown(self.refitted, GROWTH / 10.0)
    }

    /// Notes a refit of `size` pieces, and tells whether it should fit a metric.
    pub(super) fn start(&mut self, now: Time, size: usize) -> bool {
        (self.refitted, self.time) = ([self.piece_count, size], now);
        let teaches = self.has_grown(self.taught, GROWTH_FOR_TEACHING);
        self.taught = if teaches { self.refitted } else { self.taught };
        teaches
    }
}

/// A copy of a linker's recent past. Running it takes seconds, so give it a thread of its own.
#[derive(Debug)]
pub struct Refit {
    /// In order of their tracks and places.
    pub(super) pieces: Vec<Arc<Look>>,
    /// Those of the people, if they may need new codes.
    pub(super) legs: Vec<Look>,
    pub(super) fittings: Fittings,
    pub(super) teacher: Option<Arc<dyn Teacher>>,
    pub(super) is_last_teaching: bool,
    pub(super) caution: f32,
}

/// What a [`Refit`] has learned.
#[derive(Debug)]
pub struct Lesson {
    pub(super) knowledge: Knowledge,
    pub(super) groups: HashMap<PieceId, usize>,
    /// If the metric is new: the codes of the refit's pieces, and those of its legs.
    pub(super) codes: Option<[HashMap<PieceId, Vec<f32>>; 2]>,
    pub(super) is_last_teaching: bool,
}

impl Lesson {
    /// The floors that the cameras share, and the offsets of their clocks.
    pub fn floors(&self) -> &Arc<SharedFloors> {
        &self.knowledge.fittings.floors
    }

    /// Those that were given, and those that have been learned.
    pub fn travel_times(&self) -> Option<&TravelTimes> {
        self.knowledge.fittings.travel.as_ref()
    }
}

impl Refit {
    /// Does the work. It is a pure function of the refit and the seed.
    pub fn run(mut self, cx: &Context) -> Result<Lesson> {
        let quiet = &cx.silent();
        let mut tracklets = Vec::from_iter(self.pieces.iter().map(|own| own.tracklet.clone()));
        self.fittings.motion = Motion::new().fit(&tracklets, quiet)?.into();
        self.fittings.floors = Arc::new(self.fittings.floors.followed(&tracklets, quiet)?);
        let is_taught = self.teach(&tracklets, cx)?;
        let mut codes = None;
        if is_taught {
            let of_pieces = encoded(&self.fittings, self.pieces.iter().map(|own| &**own))?;
            for own in &mut tracklets {
                let code = of_pieces[&(own.track(), own.place())].clone();
                *own = own.clone().with_code(code, own.clear_seconds());
            }
            codes = Some([of_pieces, encoded(&self.fittings, self.legs.iter())?]);
        }
        for cue in self.fittings.other_cues.iter_mut().flatten() {
            *cue = cue.refit(&tracklets, quiet)?.map_or_else(|| cue.clone(), Arc::from);
        }

        let cues: Vec<Arc<dyn FittedCue>> =
            [self.fittings.near_cues(), self.fittings.other_cues[1].clone()].concat();
        let problem = Problem::new(&tracklets, cues)
            .with_travel_times(self.fittings.travel.clone())
            .with_caution(self.caution);
        let problem = self.fittings.metric().into_iter().fold(problem, Problem::with_metric);
        let (judge, groups, travel) = Judge::of(&problem, quiet)?;
        let ids = tracklets.iter().map(|own| (own.track(), own.place()));
        let groups = ids.zip(groups).filter_map(|(id, group)| Some((id, group?))).collect();
        self.fittings.travel = self.fittings.travel.map(|_| travel);
        let is_last_teaching = self.is_last_teaching && is_taught;
        Ok(Lesson {
            knowledge: Knowledge { fittings: self.fittings, judge },
            groups,
            codes,
            is_last_teaching,
        })
    }

    /// Whether there is a new metric.
    fn teach(&mut self, tracklets: &[Tracklet], cx: &Context) -> Result<bool> {
        let Some(teacher) = &self.teacher else { return Ok(false) };
        let mut group_of = vec![0; tracklets.len()];
        let groups = sure_groups(tracklets, &self.fittings.near_cues(), &cx.silent())?;
        for (group, places) in groups.iter().enumerate() {
            places.iter().for_each(|&at| group_of[at] = group);
        }
        let described = self.pieces.iter().zip(group_of).filter(|own| !own.0.descriptor.is_empty());
        let with_descriptor = |(own, group): (&Arc<Look>, usize)| {
            let seconds = own.tracklet.clear_seconds();
            (own.tracklet.clone().with_code(own.descriptor.to_vec(), seconds), group)
        };
        let (described, group_of): (Vec<_>, Vec<_>) = described.map(with_descriptor).unzip();
        let has_boxes = tracklets.iter().any(|own| !own.sightings().is_empty());
        let metric = teacher.teach(&described, has_boxes.then_some(&group_of), &cx.silent());
        cx.check_cancelled()?;
        if let Err(error) = &metric
            && described.len() >= ENOUGH_TO_TEACH
        {
            cx.emit(&Event::Warning(&format!("looks could not be learned this time: {error}")));
        }
        Ok(metric.map(|metric| self.fittings.learned = Some(metric)).is_ok())
    }
}

/// The codes that the learned metric makes of the descriptors of `looks`.
pub(super) fn encoded<'a>(
    fittings: &Fittings,
    looks: impl Iterator<Item = &'a Look>,
) -> Result<HashMap<PieceId, Vec<f32>>> {
    let parts = looks.map(|own| (own.id(), (own.tracklet.camera_id(), &own.descriptor[..])));
    let (ids, descriptors): (Vec<_>, Vec<_>) = parts.unzip();
    Ok(ids.into_iter().zip(fittings.encode(&descriptors)?).collect())
}
