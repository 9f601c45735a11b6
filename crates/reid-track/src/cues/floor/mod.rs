//! Two cameras that share a floor see one person's feet on one spot.
//!
//! Two views of a plane differ by a homography. It is found together with the offset of the clocks,
//! for each pair of cameras, from the boxes of people who walk:
//!
//! 1. A homography is locally linear, so the velocities in the two views correlate at the right
//!    offset, whatever the homography is. The peaks of that correlation make a shortlist.
//! 2. At each offset on the list, RANSAC draws two *meetings*, which are pairs of tracks seen at
//!    once, and fits a homography to them. The best ones are refined together with the offset.
//! 3. The winner must explain twice as much as the best at any other offset. Those had the same
//!    freedom to fit, so they measure what chance does on this site.
//! 4. Its matches show how far apart one person's boxes lie, and where and when the homography
//!    holds. Elsewhere, and after a camera is moved, the cue says nothing.
//!
//! The search looks at a sample of bounded size. Only the last step reads the whole recording.
//!
//! The evidence of a second is the log ratio of two densities of the distance between the feet, in
//! body heights: a heavy-tailed one for one person, and a flat one for strangers.
//!
//! A pair of cameras has one plane and one offset, so stairs and drifting clocks are not modelled.

mod adjust;
mod clock;
mod following;
mod homography;
mod meetings;
mod overlap;
mod saved;
mod search;
mod support;
#[cfg(test)]
mod tests;
mod view;

use std::collections::BTreeMap;

use rayon::prelude::*;
use reid_core::{Component, Context, Cue, FittedCue, Registry, Result, Span, State, Tracklet};

pub use overlap::Overlap;
use search::Search;
use view::View;

const KIND: &str = "shared-floors";

/// Finds from boxes alone which cameras share a floor, and how far their clocks differ.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Floor;

impl Floor {
    /// The cue, which has no parameters. Clocks may differ by a time zone, and by up to 100 seconds.
    pub fn new() -> Self {
        Self
    }
}

impl Component for Floor {}

impl Cue for Floor {
    fn fit(&self, tracklets: &[Tracklet], cx: &Context) -> Result<Box<dyn FittedCue>> {
        Ok(Box::new(SharedFloors::default().updated(tracklets, cx)?))
    }
}

/// The fitted [`Floor`]: the evidence of two cameras showing feet on one spot at one time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SharedFloors {
    overlaps: Vec<Overlap>,
}

impl SharedFloors {
    /// The pairs of cameras that share a floor, sorted by their names.
    pub fn overlaps(&self) -> &[Overlap] {
        &self.overlaps
    }

    /// Adds the loader of saved floors to `registry`.
    pub fn register(registry: &mut Registry) {
        registry.add_cue_loader(KIND, 1, |state, _| {
            let overlaps = state.children().iter().map(saved::load).collect::<Result<Vec<_>>>()?;
            if overlaps.len() != state.parameter::<usize>("overlaps")?
                || !overlaps.is_sorted_by(|a, b| a.cameras() < b.cameras())
            {
                return Err(state.damaged("its overlaps are missing, repeated or out of order"));
            }
            Ok(Box::new(Self { overlaps }))
        });
    }

    fn overlap(&self, cameras: [&str; 2]) -> Option<&Overlap> {
        let index = self.overlaps.binary_search_by(|overlap| overlap.cameras().cmp(&cameras));
        index.ok().map(|index| &self.overlaps[index])
    }

    /// Keeps the overlaps that explain `tracklets`, and searches all other pairs of cameras.
    fn updated(&self, tracklets: &[Tracklet], cx: &Context) -> Result<Self> {
        cx.check_cancelled()?;
        let views = View::all(tracklets);
        let pairs: Vec<_> =
            (0..views.len()).flat_map(|a| (a + 1..views.len()).map(move |b| [a, b])).collect();
        let find = |&[a, b]: &[usize; 2]| {
            cx.check_cancelled()?;
            let (a, b) = (&views[a], &views[b]);
            let saved = self.overlap([a.camera, b.camera]);
            let run = |search: Search<'_>| {
                let kept = saved.and_then(|saved| search.again(saved));
                kept.map_or_else(|| search.afresh(cx), |kept| Ok(Some(kept))).transpose()
            };
            run(Search::new(a, b)).or_else(|| run(Search::across_zones(a, b)?)).transpose()
        };
        let found = pairs.par_iter().map(find).collect::<Result<Vec<_>>>()?;
        Ok(Self { overlaps: found.into_iter().flatten().collect() })
    }
}

impl Component for SharedFloors {
    fn to_state(&self) -> Result<State> {
        let state = State::new(KIND, 1).with_parameter("overlaps", self.overlaps.len());
        Ok(self.overlaps.iter().map(saved::save).fold(state, State::with_child))
    }
}

impl FittedCue for SharedFloors {
    fn name(&self) -> &str {
        "floor"
    }

    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32> {
        let tracklets = if a.camera() < b.camera() { [a, b] } else { [b, a] };
        let overlap = self.overlap(tracklets.map(Tracklet::camera));
        Ok(overlap.map_or(0.0, |overlap| overlap.log_odds(tracklets) as f32))
    }

    fn pairs(&self, tracklets: &[Tracklet]) -> Option<Vec<[usize; 2]>> {
        let mut by_camera = BTreeMap::<_, Vec<_>>::new();
        for (index, tracklet) in tracklets.iter().enumerate() {
            by_camera.entry(tracklet.camera()).or_default().push(index);
        }
        let mut pairs = Vec::new();
        for overlap in &self.overlaps {
            let mut seen = Vec::new();
            for (side, camera) in overlap.cameras().into_iter().enumerate() {
                let presence = |&index: &usize| {
                    Some((overlap.presence(side, &tracklets[index])?, side, index))
                };
                seen.extend(by_camera.get(camera).into_iter().flatten().filter_map(presence));
            }
            sweep(seen, &mut pairs);
        }
        Some(pairs)
    }

    fn refit(&self, tracklets: &[Tracklet], cx: &Context) -> Result<Option<Box<dyn FittedCue>>> {
        Ok(Some(Box::new(self.updated(tracklets, cx)?)))
    }

    fn findings(&self) -> Vec<String> {
        self.overlaps.iter().map(Overlap::to_string).collect()
    }
}

/// Given each tracklet's span, side and index, adds the pairs from opposite sides that overlap.
fn sweep(mut seen: Vec<(Span, usize, usize)>, pairs: &mut Vec<[usize; 2]>) {
    seen.sort_unstable();
    let mut open: [Vec<(Span, usize)>; 2] = Default::default();
    for (span, side, index) in seen {
        open[1 - side].retain(|(other, _)| other.end() >= span.start());
        pairs.extend(open[1 - side].iter().map(|&(_, other)| [index.min(other), index.max(other)]));
        open[side].push((span, index));
    }
}
