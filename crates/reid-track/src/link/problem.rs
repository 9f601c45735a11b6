//! What there is to link, and what is known of it.

use std::sync::Arc;

use reid_core::{Error, FittedCue, Metric, Result, Tracklet};

use super::corrections::Corrections;
use crate::cues::TravelTimes;

/// Tracklets to be linked into people. [`solve`](Self::solve) does it.
#[derive(Debug, Clone)]
pub struct Problem<'a> {
    pub(super) tracklets: &'a [Tracklet],
    pub(super) cues: Vec<Arc<dyn FittedCue>>,
    pub(super) metric: Option<&'a dyn Metric>,
    pub(super) travel: Option<TravelTimes>,
    pub(super) corrections: Corrections,
    pub(super) caution: f32,
}

impl<'a> Problem<'a> {
    /// `tracklets` come track after track, each track's in order. Looks and travel times are learned
    /// on the way, and count beside `cues`.
    pub fn new(tracklets: &'a [Tracklet], cues: Vec<Arc<dyn FittedCue>>) -> Self {
        let (travel, corrections) = (Some(TravelTimes::default()), Corrections::new());
        Self { tracklets, cues, metric: None, travel, corrections, caution: 0.0 }
    }

    /// Names the metric that made the codes. Without one, they are compared by their cosine.
    #[must_use]
    pub fn with_metric(self, metric: &'a dyn Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    /// Sets the travel times that are known already. With `None`, none are learned or used.
    #[must_use]
    pub fn with_travel_times(self, travel: Option<TravelTimes>) -> Self {
        Self { travel, ..self }
    }

    /// Sets what a person has said.
    #[must_use]
    pub fn with_corrections(self, corrections: Corrections) -> Self {
        Self { corrections, ..self }
    }

    /// Sets the log odds that a link needs. The default of 0 joins what is more likely than not.
    #[must_use]
    pub fn with_caution(self, caution: f32) -> Self {
        Self { caution, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.tracklets.is_empty() {
            return Err(Error::input("there are no tracks to link"));
        }
        if !self.caution.is_finite() {
            return Err(Error::parameter(
                "caution",
                format!("must be finite, not {}", self.caution),
            ));
        }
        if !self.tracklets.is_sorted_by(|a, b| (a.track(), a.place()) < (b.track(), b.place())) {
            return Err(Error::input("the tracklets must be in order of their tracks and places"));
        }
        let mut codes = self.tracklets.iter().map(Tracklet::code).filter(|code| !code.is_empty());
        let dim = codes.clone().next().map_or(0, <[_]>::len);
        if !codes.all(|code| code.len() == dim && code.iter().all(|value| value.is_finite())) {
            return Err(Error::input("the tracklets' codes must be finite, and of one length"));
        }
        Ok(())
    }
}
