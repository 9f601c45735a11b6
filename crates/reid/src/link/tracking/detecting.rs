//! Finds and follows the people of a video, in one pass.

use std::collections::BTreeMap;

use rayon::prelude::*;
use reid_core::{Context, Detector, Image, Result, ScoredBox};
use reid_data::{MotionGate, Recording, RecordingWriter, TrackRow, VideoFrame};
use reid_track::cutting::clarities;
use reid_track::tracking::{BoxTracker, LOOK_SECONDS};

use super::Progress;
use super::cropping::small_enough;

const FRAMES_PER_THREAD: usize = 4;

/// Gives `recording` its rows: a box in every frame from each track's first look to its last.
pub(super) fn track(
    recording: &mut Recording,
    detector: &dyn Detector,
    crops_per_second: usize,
    writer: &mut RecordingWriter<'_>,
    progress: &Progress<'_>,
    cx: &Context,
) -> Result<()> {
    let mut frames = recording.video()?.sample(LOOK_SECONDS.recip(), cx);
    let mut follower = Follower { crops_per_second, ..Follower::default() };
    let (mut gate, mut boxes) = (MotionGate::new(), Vec::new());
    while frames.remaining() > 0 {
        let batch = frames.by_ref().take(FRAMES_PER_THREAD * rayon::current_num_threads());
        let batch = batch.map(|frame| frame.map(|own| (gate.has_changed(own.image()), own)));
        let batch: Vec<_> = batch.collect::<Result<_>>()?;
        let look = |(has_changed, frame): &(bool, VideoFrame)| {
            has_changed.then(|| detector.detect(frame.image())).transpose()
        };
        let found: Vec<_> = batch.par_iter().map(look).collect::<Result<_>>()?;
        for ((_, frame), found) in batch.iter().zip(found) {
            // Where nothing has moved, everybody is still there.
            boxes = found.unwrap_or(boxes);
            follower.follow(frame, &boxes, writer)?;
            progress.reach(frame.time())?;
        }
    }
    follower.keep_crops(writer)?;
    recording.set_rows(follower.rows);
    Ok(())
}

#[derive(Default)]
struct Follower {
    tracker: BoxTracker,
    rows: Vec<TrackRow>,
    /// The rows of the last look.
    last: Vec<TrackRow>,
    /// A second has this many stretches, in each of which a track keeps its clearest crop.
    crops_per_second: usize,
    /// The number of the stretch, and each track's best clarity, row and crop in it.
    stretch: u64,
    clearest: BTreeMap<u64, (f32, usize, Image)>,
}

impl Follower {
    fn follow(
        &mut self,
        frame: &VideoFrame,
        boxes: &[ScoredBox],
        writer: &mut RecordingWriter<'_>,
    ) -> Result<()> {
        writer.add_frame(frame.image(), &Vec::from_iter(boxes.iter().map(|own| own.bounds())));
        let tracks = self.tracker.update(frame.time(), boxes).into_iter().zip(boxes);
        let (tracks, boxes): (Vec<_>, Vec<_>) =
            tracks.filter_map(|(track, &own)| Some((track?, own))).unzip();
        let rows = Vec::from_iter(tracks.iter().zip(&boxes).map(|(&track, own)| {
            let row =
                TrackRow::new(frame.number(), Some(track), own.bounds().bounds().map(f64::from));
            row.with_confidence(own.confidence().into())
        }));
        self.rows.extend(between(&self.last, &rows));

        let stretch = (frame.time().seconds() * self.crops_per_second as f64) as u64;
        if std::mem::replace(&mut self.stretch, stretch) != stretch {
            self.keep_crops(writer)?;
        }
        for (at, clarity) in clarities(&boxes).into_iter().enumerate() {
            if self.clearest.get(&tracks[at]).is_none_or(|best| clarity > best.0)
                && let Ok(crop) = frame.image().crop(boxes[at].bounds())
            {
                self.clearest.insert(tracks[at], (clarity, self.rows.len() + at, crop.to_image()));
            }
        }
        self.rows.extend(&rows);
        self.last = rows;
        Ok(())
    }

    fn keep_crops(&mut self, writer: &mut RecordingWriter<'_>) -> Result<()> {
        let mut crops = std::mem::take(&mut self.clearest).into_values();
        crops.try_for_each(|(_, row, crop)| writer.add_crop(row, &small_enough(crop.view())?))
    }
}

/// The rows of the frames between two looks, for the tracks that are in both.
fn between(before: &[TrackRow], after: &[TrackRow]) -> Vec<TrackRow> {
    let mut rows = Vec::new();
    for &to in after {
        let Some(&from) = before.iter().find(|own| own.track() == to.track()) else { continue };
        rows.extend((from.frame() + 1..to.frame()).map(|frame| {
            let share = (frame - from.frame()) as f64 / (to.frame() - from.frame()) as f64;
            let side =
                |at: usize| from.bounds()[at] + share * (to.bounds()[at] - from.bounds()[at]);
            if share < 0.5 { from } else { to }.placed(frame, [0, 1, 2, 3].map(side))
        }));
    }
    rows.sort_by_key(|row| row.frame());
    rows
}
