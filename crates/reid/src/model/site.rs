//! What a model knows of its site: cameras, travel times, cues, and its pseudo-labels.

use std::collections::BTreeSet;
use std::sync::Arc;

use reid_core::{CameraId, Context, Event, FittedCue, Registry, Result, State};
use reid_metric::forgetting::are_equal_but_for_people;
use reid_track::{Joins, TravelTimes};

use super::Model;

/// None of it changes a code, so the fingerprint leaves it out.
#[derive(Debug, Clone, Default)]
pub(crate) struct Site {
    pub(crate) travel_times: TravelTimes,
    /// `None` if no pseudo-labels were needed.
    pub(crate) joins: Option<Vec<Joins>>,
    /// The fitted cues that are worth keeping: shared floors, and those from other crates.
    pub(crate) cues: Vec<Arc<dyn FittedCue>>,
}

impl Site {
    pub(super) fn is_empty(&self) -> bool {
        self.travel_times.routes().is_empty() && self.joins.is_none() && self.cues.is_empty()
    }

    /// Version 2 has cues after the joins.
    pub(super) fn to_state(&self) -> Result<State> {
        let state = match self.cues.len() {
            0 => State::new("site", 1),
            count => State::new("site", 2).with_parameter("cues", count),
        };
        let state = state
            .with_parameter("guessed", self.joins.is_some())
            .with_child(self.travel_times.to_state());
        let state = self.joins.iter().flatten().map(Joins::to_state).fold(state, State::with_child);
        self.cues.iter().try_fold(state, |state, cue| Ok(state.with_child(cue.to_state()?)))
    }

    pub(super) fn from_state(state: &State, registry: &Registry) -> Result<Self> {
        state.check("site", 2)?;
        let travel_times = TravelTimes::from_state(state.child(0)?)?;
        let (rest, cues) = (
            &state.children()[1..],
            if state.version() > 1 { state.parameter("cues")? } else { 0 },
        );
        let joins =
            rest.len().checked_sub(cues).ok_or_else(|| state.damaged("a cue is missing"))?;
        let (joins, cues) = rest.split_at(joins);
        let joins = joins.iter().map(Joins::from_state).collect::<Result<_>>()?;
        Ok(Self {
            travel_times,
            joins: state.parameter::<bool>("guessed")?.then_some(joins),
            cues: cues
                .iter()
                .map(|cue| registry.load_cue(cue).map(Arc::from))
                .collect::<Result<_>>()?,
        })
    }
}

impl Model {
    /// The travel times between its cameras, if training had times and found a pattern in them.
    pub fn travel_times(&self) -> Option<&TravelTimes> {
        Some(&self.site.travel_times).filter(|times| !times.routes().is_empty())
    }

    /// The cues that [linking](crate::Linking) fitted to its site and kept: the
    /// [floors](reid_track::cues::SharedFloors) that its cameras share, and any of your own.
    pub fn cues(&self) -> impl Iterator<Item = &dyn FittedCue> {
        self.site.cues.iter().map(|cue| &**cue)
    }

    pub(crate) fn site(&self) -> &Site {
        &self.site
    }

    /// For a model that learned without labels, what it joined for each pair of cameras. The list is
    /// empty if the cameras seemed to share too few people, so that it learned only their means.
    pub fn joins(&self) -> Option<&[Joins]> {
        self.site.joins.as_deref()
    }

    /// Whether the model takes each camera's mean from its crops, and so should be told their cameras.
    pub fn has_camera_means(&self) -> bool {
        self.metric().centered_cameras().is_some_and(|cameras| !cameras.is_empty())
    }

    /// Whether the model has means for other cameras but not for this one, whose crops then get the
    /// overall mean and rank less well. [`adapted`](Self::adapted) adds it.
    pub fn lacks_camera(&self, camera: &str) -> bool {
        let known = self.metric().centered_cameras();
        known.is_some_and(|known| !known.is_empty() && !known.contains(&CameraId::named(camera)))
    }

    /// Whether a model of the same fingerprint gives every camera the same codes too.
    pub(crate) fn has_means_of(&self, other: &Self) -> bool {
        let state = |model: &Self| model.metric().to_state().ok();
        let are_equal = || match (state(self), state(other)) {
            (Some(own), Some(other)) => are_equal_but_for_people(&own, &other),
            (own, other) => own == other,
        };
        self.metric().centered_cameras() == other.metric().centered_cameras()
            && (!self.has_camera_means() || are_equal())
    }

    /// Tells the observer of `cx` which of `cameras` get the overall mean.
    pub fn warn_of_unseen<'a>(
        &self,
        cameras: impl IntoIterator<Item = Option<&'a str>>,
        cx: &Context,
    ) {
        if !self.has_camera_means() {
            return;
        }
        for camera in BTreeSet::from_iter(cameras) {
            let cause = match camera {
                None => "crops that name no camera get the mean of all cameras".to_owned(),
                Some(name) if self.lacks_camera(name) => format!(
                    "the model has not seen the camera `{name}`, which gets the mean of all cameras \
                     until the model is calibrated on it"
                ),
                Some(_) => continue,
            };
            cx.emit(&Event::Warning(&format!("{cause}; that ranks less well")));
        }
    }
}
