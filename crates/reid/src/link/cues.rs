//! Chooses the cues of one linking, and fits them.

use std::sync::Arc;

use reid_core::{Context, Cue, Error, FittedCue, Result, Tracklet};
use reid_track::cues::{Floor, Motion, SharedFloors, SideBySide, Tracker};

pub(super) type Fitted = Arc<dyn FittedCue>;

/// Those that can be left out.
const BUILT_IN: [&str; 6] = ["tracker", "motion", "side by side", "floor", "travel", "looks"];

#[derive(Debug, Clone, Default)]
pub(super) struct Cues {
    pub(super) added: Vec<Arc<dyn Cue>>,
    /// By name.
    pub(super) left_out: Vec<String>,
}

impl Cues {
    pub(super) fn uses(&self, name: &str) -> bool {
        !self.left_out.iter().any(|own| own == name)
    }

    /// Fails if one that is left out is none of those that there are.
    fn check(&self, others: &[Fitted]) -> Result<()> {
        let known = BUILT_IN.into_iter().chain(others.iter().map(|cue| cue.name()));
        let unknown = self.left_out.iter().find(|name| known.clone().all(|own| own != *name));
        unknown.map_or(Ok(()), |name| Err(Error::unknown_name("cue", name, known)))
    }

    /// The built-in cues, which need no codes. Floors that a model has `saved` are checked and reused.
    pub(super) fn of_boxes(
        &self,
        tracklets: &[Tracklet],
        saved: &[Fitted],
        cx: &Context,
    ) -> Result<Vec<Fitted>> {
        let floors = match saved.iter().find(|cue| as_floors(cue).is_some()) {
            Some(floors) => refitted(floors, tracklets, cx),
            None => Floor::new().fit(tracklets, cx).map(Arc::from),
        };
        let others: [&dyn Cue; 3] = [&Tracker::new(), &Motion::new(), &SideBySide::new()];
        let others = others.into_iter().map(|cue| cue.fit(tracklets, cx).map(Arc::from));
        self.wanted(others.chain([floors]))
    }

    /// The cues that were added, and the `saved` ones of other names.
    pub(super) fn of_others(
        &self,
        tracklets: &[Tracklet],
        saved: &[Fitted],
        cx: &Context,
    ) -> Result<Vec<Fitted>> {
        let added = self.added.iter().map(|cue| cue.fit(tracklets, cx).map(Arc::from));
        let added: Vec<Fitted> = added.collect::<Result<_>>()?;
        self.check(&[saved, &added].concat())?;
        let is_replaced = |cue: &Fitted| added.iter().any(|own| own.name() == cue.name());
        let saved = saved.iter().filter(|cue| as_floors(cue).is_none() && !is_replaced(cue));
        self.wanted(
            saved.map(|cue| refitted(cue, tracklets, cx)).chain(added.iter().cloned().map(Ok)),
        )
    }

    /// Those that a model keeps. The rest are quickly fitted again.
    pub(super) fn worth_keeping(of_boxes: &[Fitted], others: &[Fitted]) -> Vec<Fitted> {
        let has_floors =
            |cue: &&Fitted| as_floors(cue).is_some_and(|own| !own.overlaps().is_empty());
        of_boxes.iter().filter(has_floors).chain(others).cloned().collect()
    }

    fn wanted(&self, cues: impl Iterator<Item = Result<Fitted>>) -> Result<Vec<Fitted>> {
        cues.filter(|cue| cue.as_ref().map_or(true, |cue| self.uses(cue.name()))).collect()
    }
}

fn as_floors(cue: &Fitted) -> Option<&SharedFloors> {
    cue.downcast_ref()
}

fn refitted(cue: &Fitted, tracklets: &[Tracklet], cx: &Context) -> Result<Fitted> {
    Ok(cue.refit(tracklets, cx)?.map_or_else(|| cue.clone(), Arc::from))
}
