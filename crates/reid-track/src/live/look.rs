//! A part of a track, with what it looks like.

use std::sync::Arc;

use reid_core::{Span, Tracklet};

/// A tracklet, and what its code is made of.
#[derive(Debug, Clone)]
pub(super) struct Look {
    pub(super) tracklet: Tracklet,
    /// The mean descriptor, for as long as looks are being learned. Otherwise it is empty.
    pub(super) descriptor: Arc<[f32]>,
    /// What stands behind those two.
    weight: f32,
}

impl Look {
    pub(super) fn new(tracklet: Tracklet) -> Self {
        Self { tracklet, descriptor: Arc::new([]), weight: 0.0 }
    }

    /// The linker's own number of its track, and its place in that.
    pub(super) fn id(&self) -> (usize, usize) {
        (self.tracklet.track(), self.tracklet.place())
    }

    pub(super) fn is_described(&self) -> bool {
        self.weight > 0.0
    }

    pub(super) fn describe(&mut self, code: &[f32], descriptor: &[f32], weight: f32) {
        let weight = weight.max(1e-4);
        self.weight += weight;
        let share = weight / self.weight;
        self.descriptor = blend(&self.descriptor, descriptor, share).into();
        self.set_code(blend(self.tracklet.code(), code, share));
    }

    pub(super) fn set_code(&mut self, code: Vec<f32>) {
        self.tracklet = self.tracklet.clone().with_code(code, self.tracklet.clear_seconds());
    }

    /// Takes in a later part of the track. Their boxes are dropped.
    pub(super) fn absorb(&mut self, later: &Self) {
        let seconds = [&*self, later].map(|own| own.tracklet.clear_seconds().max(1e-4));
        let share = seconds[1] / (seconds[0] + seconds[1]);
        self.descriptor = blend(&self.descriptor, &later.descriptor, share).into();
        self.tracklet = pooled(&[&self.tracklet, &later.tracklet]);
        self.weight += later.weight;
    }
}

/// Some tracklets of one track as one, without their boxes. There is at least one.
pub(super) fn pooled(tracklets: &[&Tracklet]) -> Tracklet {
    let (mut code, mut total) = (Vec::new(), 0.0);
    for own in tracklets.iter().filter(|own| !own.code().is_empty()) {
        let weight = own.clear_seconds().max(1e-4);
        total += weight;
        let share = weight / total;
        code.resize(own.code().len(), 0.0);
        code.iter_mut().zip(own.code()).for_each(|(mean, new)| *mean += share * (new - *mean));
    }
    Tracklet::new(tracklets[0].camera(), tracklets[0].track())
        .with_place(tracklets[0].place())
        .with_span(tracklets.iter().filter_map(|own| own.span()).reduce(Span::with))
        .with_code(code, tracklets.iter().map(|own| own.clear_seconds()).sum())
}

/// The mean in which `new` has `share`, or whichever is not empty.
fn blend(old: &[f32], new: &[f32], share: f32) -> Vec<f32> {
    if old.is_empty() || new.is_empty() {
        return [old, new].concat();
    }
    old.iter().zip(new).map(|(old, new)| old + share * (new - old)).collect()
}
