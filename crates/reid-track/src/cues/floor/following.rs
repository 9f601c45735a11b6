//! Keeps floors up to date while the cameras run.

use rayon::prelude::*;
use reid_core::{Context, Result, Span, Time, Tracklet};

use super::SharedFloors;
use super::overlap::Overlap;
use super::search::Search;
use super::view::View;

impl SharedFloors {
    /// The same floors for a new recording, in which they have not yet fallen silent.
    pub(crate) fn renewed(&self) -> Self {
        let renewed = |own: &Overlap| Overlap { silences: Vec::new(), ..own.clone() };
        Self { overlaps: self.overlaps.iter().map(renewed).collect() }
    }

    /// The floors after the latest `tracklets`. Unlike a refit, this keeps a floor on which too few
    /// have walked to check it, and seeks a moved camera's only among the boxes since it was moved.
    pub(crate) fn followed(&self, tracklets: &[Tracklet], cx: &Context) -> Result<Self> {
        let views = View::all(tracklets);
        let pairs = (0..views.len()).flat_map(|a| (a + 1..views.len()).map(move |b| [a, b]));
        let follow = |pair: [usize; 2]| {
            cx.check_cancelled()?;
            let [a, b] = pair.map(|at| &views[at]);
            let search = Search::new(a, b);
            let Some(old) = self.overlap([a.camera, b.camera]) else { return search.afresh(cx) };
            let kept = search.again(old).unwrap_or_else(|| old.checked([a, b]));
            let Some(since) = kept.silent_since() else { return Ok(Some(kept)) };
            let [a, b] = [a.since(since), b.since(since.shifted(kept.offset))];
            let search = Search::new(&a, &b);
            let found = search.again(old).filter(|own| own.silent_since().is_none());
            let found = found.map_or_else(|| search.afresh(cx), |own| Ok(Some(own)))?;
            Ok(Some(found.map_or(kept, |own| own.holding_from(since))))
        };
        let found =
            Vec::from_iter(pairs).into_par_iter().map(follow).collect::<Result<Vec<_>>>()?;
        let is_seen = |camera: &&str| views.iter().any(|view| view.camera == *camera);
        let unseen = self.overlaps.iter().filter(|own| !own.cameras().iter().all(is_seen));
        let mut overlaps = Vec::from_iter(found.into_iter().flatten().chain(unseen.cloned()));
        overlaps.sort_by(|a, b| a.cameras.cmp(&b.cameras));
        Ok(Self { overlaps })
    }
}

impl Overlap {
    /// When it stopped holding, if it has not started again.
    fn silent_since(&self) -> Option<Time> {
        self.silences.last().filter(|span| span.end() == Time::MAX).map(|span| span.start())
    }

    fn holding_from(mut self, time: Time) -> Self {
        if time > Time::MIN && self.silences.first().is_none_or(|span| span.start() > time) {
            self.silences.insert(0, Span::between(Time::MIN, time));
        }
        self
    }
}
