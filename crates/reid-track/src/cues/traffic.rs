//! Some pairs of cameras share many people, and others none.
//!
//! Some also make strangers look alike, above all a camera with itself, which shows them before one
//! background. So the evidence of a pair of cameras is its share of the links, over its share of the
//! look-alikes.

use std::collections::BTreeMap;

use reid_core::{CameraId, Component, FittedCue, Result, Tracklet};

/// Before any link is known, each pair of cameras is given about this many.
const GUESSED_LINKS: f32 = 2.0;

/// How often something occurs for each pair of cameras.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally(BTreeMap<[CameraId; 2], f32>);

impl Tally {
    pub(crate) fn add(&mut self, a: &Tracklet, b: &Tracklet) {
        *self.0.entry(key(a.camera_id(), b.camera_id())).or_default() += 1.0;
    }

    /// All pairs of `tracks`.
    pub(crate) fn of_all<'a>(tracks: impl Iterator<Item = &'a Tracklet>) -> Self {
        let mut counts = BTreeMap::<_, f32>::new();
        tracks.for_each(|track| *counts.entry(track.camera_id()).or_default() += 1.0);
        let pairs = counts.iter().flat_map(|(&a, &own)| {
            counts.range(a..).map(move |(&b, &other)| {
                ([a, b], if a == b { own * own / 2.0 } else { own * other })
            })
        });
        Self(pairs.collect())
    }

    /// Those on one camera, over those on two.
    pub(super) fn odds_of_one_camera(&self) -> f32 {
        let [within, across] = [true, false].map(|is_one| {
            self.0.iter().filter(|([a, b], _)| (a == b) == is_one).map(|own| own.1).sum::<f32>()
        });
        within / across.max(1.0)
    }

    /// The share of each pair that `all` has, drawn towards its share there.
    fn shares(&self, all: &Self) -> impl Iterator<Item = f32> {
        let (total, all_total) = (self.0.values().sum::<f32>(), all.0.values().sum::<f32>());
        let guessed = GUESSED_LINKS * all.0.len() as f32;
        all.0.iter().map(move |(pair, usual)| {
            (self.0.get(pair).unwrap_or(&0.0) + guessed * usual / all_total) / (total + guessed)
        })
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Traffic(BTreeMap<[CameraId; 2], f32>);

impl Traffic {
    pub(crate) const NAME: &str = "cameras";

    pub(crate) fn of(links: &Tally, look_alikes: &Tally, all: &Tally) -> Self {
        let ratios = links.shares(all).zip(look_alikes.shares(all)).map(|(a, b)| (a / b).ln());
        // One background also makes the nearest strangers, so a camera's links with itself prove nothing.
        let bounded = |([a, b], ratio): ([CameraId; 2], f32)| {
            ([a, b], if a == b { ratio.min(0.0) } else { ratio })
        };
        Self(all.0.keys().copied().zip(ratios).map(bounded).collect())
    }
}

impl Component for Traffic {}

impl FittedCue for Traffic {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32> {
        let evidence = self.0.get(&key(a.camera_id(), b.camera_id()));
        Ok(evidence.copied().filter(|_| a.track() != b.track()).unwrap_or(0.0))
    }
}

fn key(a: CameraId, b: CameraId) -> [CameraId; 2] {
    [a.min(b), a.max(b)]
}
