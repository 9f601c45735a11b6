//! What is known about the site, as opposed to its people.

use std::sync::Arc;

use reid_core::{
    CameraId, Context, FittedCue, Layout, Matrix, Metric, Result, Samples, Side, Tracklet,
};

use crate::cues::{Likeness, Motion, Profile, SharedFloors, SideBySide, Tracker, TravelTimes};
use crate::link::{Judge, Portrait, Tail};

type Fitted = Arc<dyn FittedCue>;

/// The cues, and how codes are made and compared. Cloning it is cheap.
#[derive(Debug, Clone)]
pub(super) struct Fittings {
    pub(super) motion: Fitted,
    pub(super) floors: Arc<SharedFloors>,
    /// The caller's: those that speak of neighbors, and those that speak of any two.
    pub(super) other_cues: [Vec<Fitted>; 2],
    /// `None` if travel times are not used.
    pub(super) travel: Option<TravelTimes>,
    /// What made the caller's codes.
    pub(super) given: Option<Arc<dyn Metric>>,
    /// What has been learned on top of those.
    pub(super) learned: Option<Arc<dyn Metric>>,
}

impl Default for Fittings {
    fn default() -> Self {
        Self {
            motion: Motion::usual().into(),
            floors: Arc::default(),
            other_cues: Default::default(),
            travel: Some(TravelTimes::default()),
            given: None,
            learned: None,
        }
    }
}

impl Fittings {
    pub(super) fn metric(&self) -> Option<&dyn Metric> {
        self.learned.as_deref().or(self.given.as_deref())
    }

    pub(super) fn near_cues(&self) -> Vec<Fitted> {
        let (tracker, side_by_side) = (Arc::new(Tracker::new()), Arc::new(SideBySide::new()));
        let own: [Fitted; 4] = [tracker, self.motion.clone(), side_by_side, self.floors.clone()];
        [&own[..], &self.other_cues[0]].concat()
    }

    /// The codes that the learned metric makes of descriptors. Without one they are empty, and so is
    /// that of an empty descriptor.
    pub(super) fn encode(&self, descriptors: &[(CameraId, &[f32])]) -> Result<Vec<Vec<f32>>> {
        const BATCH: usize = 128;
        let mut codes = vec![Vec::new(); descriptors.len()];
        let Some(metric) = &self.learned else { return Ok(codes) };
        let plain = Layout::vector(metric.input_dim());
        let layout = self.given.as_ref().map_or(&plain, |given| given.code_layout());
        let places = (0..descriptors.len()).filter(|&at| !descriptors[at].1.is_empty());
        for batch in Vec::from_iter(places).chunks(BATCH) {
            let rows = Vec::from_iter(batch.iter().map(|&at| descriptors[at].1)).concat();
            let rows = Matrix::new(rows, layout.dim())?;
            let cameras = Vec::from_iter(batch.iter().map(|&at| Some(descriptors[at].0)));
            let samples = Samples::new(&rows).with_layout(layout)?.with_cameras(&cameras)?;
            let encoded = metric.encode(&samples, Side::Gallery, &Context::new())?;
            batch.iter().zip(encoded.iter()).for_each(|(&at, code)| codes[at] = code.to_vec());
        }
        Ok(codes)
    }
}

#[derive(Debug)]
pub(super) struct Knowledge {
    pub(super) fittings: Fittings,
    pub(super) judge: Judge,
}

impl Knowledge {
    /// Before the first refit.
    pub(super) fn of(fittings: Fittings) -> Self {
        Self { judge: Judge::new(fittings.travel.clone().unwrap_or_default()), fittings }
    }

    pub(super) fn likeness(&self) -> Likeness<'_> {
        Likeness::of(self.fittings.metric())
    }

    pub(super) fn profile(&self, tracks: &[(&Tracklet, Option<Tail>)]) -> Profile {
        self.judge.profile(self.likeness(), tracks)
    }

    /// As [`Judge::log_odds`].
    pub(super) fn log_odds(&self, pair: [Portrait<'_>; 2], near: f32, share: f32) -> Result<f32> {
        self.judge.log_odds((self.likeness(), &self.fittings.other_cues[1]), pair, near, share)
    }
}
