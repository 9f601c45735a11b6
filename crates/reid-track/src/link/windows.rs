//! Divides long footage into windows of time.
//!
//! A step of the solver costs more the more it knows of a person, so somebody who stays all day
//! would make its time grow with the square of the footage.

use rayon::prelude::*;
use reid_core::{Context, Result, Span, Tracklet};

/// Up to this many tracklets make one window: half an hour of a camera that always shows five people.
const MOST_IN_ONE: usize = 8192;

/// More are divided into windows of about this many.
const WINDOW: usize = 2048;

/// The places of each window's tracklets, in ascending order. The earliest window comes first.
#[derive(Debug)]
pub(super) struct Windows(Vec<Vec<usize>>);

impl Windows {
    /// `None` if the tracklets are few, or are crops, of which nobody has many.
    pub(super) fn of(tracklets: &[Tracklet]) -> Option<Self> {
        let have_boxes = || tracklets.iter().all(|own| !own.sightings().is_empty());
        (tracklets.len() > MOST_IN_ONE && have_boxes())
            .then(|| Self::new(tracklets, tracklets.len().div_ceil(WINDOW)))
    }

    /// `count` windows with equally many tracklets.
    pub(super) fn new(tracklets: &[Tracklet], count: usize) -> Self {
        let mut order = Vec::from_iter(0..tracklets.len());
        order.sort_by_key(|&at| tracklets[at].span().map(Span::start));
        let edge = |window: usize| window * order.len() / count;
        let window = |window: usize| {
            let mut places = order[edge(window)..edge(window + 1)].to_vec();
            places.sort_unstable();
            places
        };
        Self((0..count).map(window).collect())
    }

    /// The window of each tracklet.
    pub(super) fn owners(&self) -> Vec<Option<usize>> {
        crate::solver::owners(&self.0, self.0.iter().map(Vec::len).sum())
    }

    /// The places of each window, with what `work` makes of its tracklets. Progress counts windows.
    pub(super) fn map<T: Send>(
        &self,
        stage: &str,
        tracklets: &[Tracklet],
        work: impl Fn(&[Tracklet], &Context) -> Result<T> + Sync,
        cx: &Context,
    ) -> Result<Vec<(&[usize], T)>> {
        let (mut all, silent) = (Vec::new(), cx.silent());
        // One window for each thread is in memory at a time.
        for batch in self.0.chunks(rayon::current_num_threads()) {
            cx.progress(stage, all.len(), self.0.len())?;
            let done = batch.par_iter().map(|places| {
                let own = Vec::from_iter(places.iter().map(|&at| tracklets[at].clone()));
                Ok((&places[..], work(&own, &silent)?))
            });
            all.extend(done.collect::<Result<Vec<_>>>()?);
        }
        cx.progress(stage, all.len(), self.0.len())?;
        Ok(all)
    }
}
