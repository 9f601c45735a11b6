//! A cue in a crate of its own.

use reid::{Component, Context, Cue, Error, FittedCue, Registry, Result, State, Time, Tracklet};

const KIND: &str = "badge-reader";

/// A badge is seldom lent or misread.
const EVIDENCE: f32 = 12.0;

/// Knows who badged at which camera, and when.
#[derive(Debug, Clone, Default)]
pub struct BadgeReader {
    swipes: Vec<Swipe>,
}

#[derive(Debug, Clone)]
struct Swipe {
    badge: u64,
    camera: String,
    time: Time,
}

impl BadgeReader {
    /// Adds that `badge` was read in the view of `camera`.
    #[must_use]
    pub fn with_swipe(mut self, badge: u64, camera: &str, time: Time) -> Self {
        self.swipes.push(Swipe { badge, camera: camera.to_owned(), time });
        self
    }

    /// Adds the loader of saved readers to `registry`.
    pub fn register(registry: &mut Registry) {
        registry.add_cue_loader(KIND, 1, |state, _| {
            let swipes = state.children().iter().map(|swipe| {
                let time = Time::from_seconds(swipe.parameter("seconds")?)?;
                let (badge, camera) = (swipe.parameter("badge")?, swipe.parameter("camera")?);
                Ok::<_, Error>(Swipe { badge, camera, time })
            });
            Ok(Box::new(Self { swipes: swipes.collect::<Result<_>>()? }))
        });
    }

    fn badge(&self, tracklet: &Tracklet) -> Option<u64> {
        self.swipes.iter().find(|swipe| swipe.is_during(tracklet)).map(|swipe| swipe.badge)
    }
}

impl Swipe {
    fn is_during(&self, tracklet: &Tracklet) -> bool {
        tracklet.camera() == self.camera
            && tracklet.span().is_some_and(|span| (span.start()..=span.end()).contains(&self.time))
    }
}

impl Component for BadgeReader {
    fn to_state(&self) -> Result<State> {
        let swipes = self.swipes.iter().map(|swipe| {
            State::new("swipe", 1)
                .with_parameter("badge", swipe.badge)
                .with_parameter("camera", swipe.camera.clone())
                .with_parameter("seconds", swipe.time.seconds())
        });
        Ok(swipes.fold(State::new(KIND, 1), State::with_child))
    }
}

impl Cue for BadgeReader {
    /// Keeps the swipes at which exactly one person was in view.
    fn fit(&self, tracklets: &[Tracklet], _: &Context) -> Result<Box<dyn FittedCue>> {
        let is_clear =
            |swipe: &&Swipe| tracklets.iter().filter(|own| swipe.is_during(own)).count() == 1;
        Ok(Box::new(Self { swipes: self.swipes.iter().filter(is_clear).cloned().collect() }))
    }
}

impl FittedCue for BadgeReader {
    fn name(&self) -> &str {
        "badge"
    }

    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32> {
        let badges = self.badge(a).zip(self.badge(b));
        Ok(badges.map_or(0.0, |(a, b)| if a == b { EVIDENCE } else { -EVIDENCE }))
    }

    fn pairs(&self, tracklets: &[Tracklet]) -> Option<Vec<[usize; 2]>> {
        let badged = (0..tracklets.len()).filter(|&at| self.badge(&tracklets[at]).is_some());
        let badged = Vec::from_iter(badged);
        let pairs = badged.iter().enumerate();
        Some(pairs.flat_map(|(at, &b)| badged[..at].iter().map(move |&a| [a, b])).collect())
    }
}
