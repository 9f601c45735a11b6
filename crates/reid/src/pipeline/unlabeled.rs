//! Fits a pipeline to tracks, of whose people few or none are named.

use std::collections::HashSet;

use reid_core::{Context, Error, Labels, Result, Samples, Side, TrainingSet};
use reid_track::Rounds;

use super::crowds::Crowds;
use super::descriptors::Descriptors;
use super::examples::{Examples, Lineup};
use super::fitted::Fitted;
use super::for_linking::{Described, ForLinking};
use super::front::{Front, MOST_WHOLE_IMAGES, Sample};
use super::recipe::Pipeline;
use super::teaching::{Judge, Taught, Teaching};
use super::tracked::{Timeline, Tracked};
use super::{held_out, travel};
use crate::calibration::{Calibration, distances_among};
use crate::model::Site;

impl Pipeline {
    /// `labels` belong to the images at `indices`.
    pub(super) fn fit_tracks(
        &self,
        descriptors: &Descriptors<'_>,
        (indices, labels): (&[usize], &Labels),
        held_out_share: f64,
        linking: Option<ForLinking<'_>>,
        cx: &Context,
    ) -> Result<Fitted> {
        if indices.is_empty() {
            return Err(Error::input("there are no images to train on"));
        }
        let tracked @ Tracked { timeline, examples } =
            &Tracked::new(descriptors.input, indices, labels, cx)?.for_training();
        let is_large = examples.len() > MOST_WHOLE_IMAGES;
        let reduction = self.shortening().or_else(|| self.reduction().filter(|_| is_large));
        let sample = match is_large && reduction.is_some() {
            true => Sample::some(descriptors, examples, &Lineup::of(examples, cx.seed()), cx)?,
            false => Sample::all(descriptors, examples, cx)?,
        };
        let mut steps = self.clone().with_camera_means().centering(&descriptors.layout);
        steps.extend(reduction);
        let sampled = examples.select(&sample.places);
        let (front, rows) =
            Front::fit(&steps, self.mirror()?, &sampled, sample.rows, &descriptors.layout, cx)?;
        let rows = front.complete(descriptors, examples, (&sample.places, rows), cx)?;

        let frames = &examples.training_set(&rows, &front.layout)?;
        let rounds = &Rounds::new(&timeline.cameras, &timeline.tracks, frames, cx);
        let sure_groups = linking.and_then(|linking| linking.groups(tracked));
        let teaching = Teaching { pipeline: self, rounds, timeline, frames, cx };
        let (taught, judge) = teaching.teach(sure_groups)?;
        let times = taught.times.clone();

        let metric = &*taught.metric;
        let times =
            if linking.is_some() { times } else { rounds.times_of_linked(metric, times)? };
        let is_timed = timeline.tracks.iter().any(|track| track.span.is_some());
        let travel_times = match times.routes().is_empty() && !(is_timed && linking.is_some()) {
            true => times,
            false => times.with_weight(travel::weight(metric, frames, cx)?),
        };
        let calibration = (held_out_share > 0.0)
            .then(|| calibrate(rounds, (timeline, frames), &taught, held_out_share, cx));
        let described = linking.map(|linking| {
            let encode = |rows: &Samples<'_>| match &judge {
                Judge::Model => metric.encode(rows, Side::Gallery, &cx.silent()),
                Judge::Other(metric) => metric.encode(rows, Side::Gallery, &cx.silent()),
                Judge::First(first) => first.encode(rows, &cx.silent()),
            };
            let codes = linking.codes((&front, descriptors), (examples, &rows), &encode, cx)?;
            Ok(Described { codes, is_by_model: matches!(judge, Judge::Model) })
        });
        Ok(Fitted {
            calibration: held_out::or_warn(calibration.transpose(), held_out::UNCALIBRATED, cx)?,
            described: described.transpose()?,
            encoder: front.encoder(self.extractor.clone(), taught.metric)?,
            site: Site { travel_times, joins: taught.joins, cues: Vec::new() },
        })
    }
}

/// A metric that a learner fitted to people is measured by its twin, which did not see the tracks that
/// are measured.
fn calibrate(
    rounds: &Rounds<'_>,
    (timeline, frames): (&Timeline, &TrainingSet<'_>),
    Taught { metric, lesson, .. }: &Taught,
    share: f64,
    cx: &Context,
) -> Result<Calibration> {
    let crowds = Crowds::of(timeline, if lesson.is_some() { share } else { 1.0 })?;
    cx.progress("calibrating", 0, 1)?;
    let (layout, cx) = (frames.samples().layout(), &cx.silent());
    let twin = lesson.as_ref().map(|(learner, people)| {
        let (places, people) = rounds.frames_of(people)?;
        let (joined, rows) = held_out::part(frames, &places)?;
        let joined = Examples { people, ..joined };
        let measured = HashSet::<_>::from_iter(crowds.frames());
        let places = (0..joined.len()).filter(|&at| measured.contains(&joined.indices[at]));
        let staying = Lineup::of(&joined, cx.seed()).without(&places.collect());
        if staying.person_count() < 2 {
            return Err(Error::input("there are too few tracks to keep some from the learner"));
        }
        held_out::twin(&**metric, &**learner, &joined.training_set(&rows, layout)?, &staying, cx)
    });
    let twin = twin.transpose()?;
    let (metric, scale) = twin.as_ref().map_or((&**metric, 1.0), |(twin, scale)| (&**twin, *scale));
    let measured = crowds.measure(|places| {
        let (crowd, rows) = held_out::part(frames, places)?;
        distances_among(metric, &crowd.samples(&rows, layout)?, cx)
    })?;
    Calibration::fit(&measured.scaled(scale))
}
