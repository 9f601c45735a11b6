//! The images of an input, gathered into tracks.

use reid_calibrate::Observation;
use reid_core::{Context, Labels, Result};
use reid_metric::training::Examples;
use reid_track::{Timeline, Track};

use super::input::Input;

/// A few frames of each track, in an order that owes nothing to rows or file names.
#[derive(Debug)]
pub(crate) struct Tracked {
    /// Its frames are places among the examples.
    pub(crate) timeline: Timeline,
    /// Track after track, each as a person of its own.
    pub(crate) examples: Examples,
}

impl Tracked {
    /// `labels` belong to the images of `input` at `indices`.
    pub(crate) fn new(
        input: Input<'_>,
        indices: &[usize],
        labels: &Labels,
        cx: &Context,
    ) -> Result<Self> {
        let timeline = Timeline::sorted(labels, |row| input.digest(indices[row]), cx)?;
        Ok(Self::of(timeline, &Examples::of(input.labels(), indices)))
    }

    /// As much as is worth learning from.
    pub(super) fn for_training(self) -> Self {
        Self::of(self.timeline.for_training(), &self.examples)
    }

    fn of(mut timeline: Timeline, examples: &Examples) -> Self {
        let (rows, people) = timeline.renumber();
        Self { timeline, examples: Examples { people, ..examples.select(&rows) } }
    }

    pub(super) fn observations(&self) -> Vec<Observation> {
        let observation = |(at, &Track { span, person, .. })| {
            let (frames, camera) = (&self.timeline.frames, self.timeline.camera_id(at));
            Observation { frames: frames[at].clone(), camera, span, person }
        };
        self.timeline.tracks.iter().enumerate().map(observation).collect()
    }
}
