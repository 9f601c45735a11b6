//! Fits a pipeline to tracks, of whose people few or none are named.

use std::collections::HashSet;
use std::sync::Arc;

use reid_core::{Context, Error, Event, Labels, Metric, MetricLearner, Result};
use reid_track::{Guess, TravelTimes};

use super::crowds::Crowds;
use super::descriptors::Descriptors;
use super::examples::Lineup;
use super::first_codes::FirstCodes;
use super::fitted::Fitted;
use super::front::{Front, MOST_WHOLE_IMAGES, Sample};
use super::guessing::{Guessing, Learned};
use super::network::EVEN_SHARE;
use super::recipe::Pipeline;
use super::tracked::{Timeline, Tracked};
use super::{held_out, travel};
use crate::calibration::{Calibration, distances_among};
use crate::model::{Joins, Site};

impl Pipeline {
    /// `labels` belong to the images at `indices`.
    pub(super) fn fit_tracks(
        &self,
        descriptors: &Descriptors<'_>,
        (indices, labels): (&[usize], &Labels),
        held_out_share: f64,
        cx: &Context,
    ) -> Result<Fitted> {
        if indices.is_empty() {
            return Err(Error::input("there are no images to train on"));
        }
        let Tracked { timeline, examples } =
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

        let guessing =
            Guessing { timeline, frames: examples.training_set(&rows, &front.layout)?, cx };
        let learner = self.learner.for_guesses().map_or_else(|| self.learner.clone(), Arc::from);
        let guesses = learner.needs().labels();
        let wants_first = guesses || self.network_dim.is_some();
        let first =
            wants_first.then(|| FirstCodes::of(&guessing, self.network_dim)).transpose()?.flatten();
        let share = first.as_ref().map_or(EVEN_SHARE, |first| first.network_share);
        let learner = self.for_both(learner, share);
        let (mut guess, mut joins) = (None, None);
        let (metric, times) = if guesses {
            let learned = first.map(|first| guessing.learn(&*learner, first)).transpose()?;
            let (learned, times) = learned.unwrap_or_default();
            joins = Some(joins_of(learned.as_ref(), timeline));
            match learned {
                Some(learned) => {
                    guess = Some(learned.guess);
                    (learned.metric, times)
                }
                None => {
                    cx.emit(&Event::Warning(why_nothing_was_learned(timeline)));
                    (self.plain(share).fit(&guessing.frames, cx)?, times)
                }
            }
        } else {
            let metric = learner.fit(&guessing.frames, cx)?;
            let times = match timeline.tracks.iter().any(|track| track.span.is_some()) {
                true => guessing.first_candidates(&*metric, guessing.codes(&*metric)?)?.1,
                false => TravelTimes::default(),
            };
            (metric, times)
        };

        let times = guessing.times_of_linked(&*metric, times)?;
        let travel_times = travel::weighed(times, &*metric, &guessing.frames, cx)?;
        let taught = guess.as_ref().map(|guess| (&*learner, guess));
        let calibration =
            (held_out_share > 0.0).then(|| calibrate(&guessing, &*metric, taught, held_out_share));
        Ok(Fitted {
            calibration: held_out::or_warn(calibration.transpose(), held_out::UNCALIBRATED, cx)?,
            encoder: front.encoder(self.extractor.clone(), metric)?,
            site: Site { travel_times, joins },
        })
    }
}

/// A metric that a learner fitted to guessed people is measured by its twin, which did not see the
/// tracks that are measured.
fn calibrate(
    guessing: &Guessing<'_>,
    metric: &dyn Metric,
    taught: Option<(&dyn MetricLearner, &Guess)>,
    share: f64,
) -> Result<Calibration> {
    let (layout, cx) = (guessing.frames.samples().layout(), &guessing.cx.silent());
    let crowds = Crowds::of(guessing.timeline, if taught.is_some() { share } else { 1.0 })?;
    guessing.cx.progress("calibrating", 0, 1)?;
    let twin = taught.map(|(learner, guess)| {
        let (joined, rows) = guessing.joined(guess)?;
        let measured = HashSet::<_>::from_iter(crowds.frames());
        let places = (0..joined.len()).filter(|&at| measured.contains(&joined.indices[at]));
        let staying = Lineup::of(&joined, cx.seed()).without(&places.collect());
        held_out::twin(metric, learner, &joined.training_set(&rows, layout)?, &staying, cx)
    });
    let twin = twin.transpose()?;
    let (metric, scale) = twin.as_ref().map_or((metric, 1.0), |(twin, scale)| (&**twin, *scale));
    let measured = crowds.measure(|places| {
        let (crowd, rows) = held_out::part(&guessing.frames, places)?;
        distances_among(metric, &crowd.samples(&rows, layout)?, cx)
    })?;
    Calibration::fit(&measured.scaled(scale))
}

fn joins_of(learned: Option<&Learned>, timeline: &Timeline) -> Vec<Joins> {
    let pairs = learned.iter().flat_map(|learned| &learned.guess.pairs);
    let joins = pairs.map(|(cameras, pair)| Joins {
        cameras: cameras.map(|camera| timeline.cameras[camera].clone()),
        count: pair.joined,
        sureness: pair.sureness,
    });
    joins.collect()
}

fn why_nothing_was_learned(timeline: &Timeline) -> &'static str {
    if timeline.cameras.len() < 2 {
        return "one camera cannot show how looks change between cameras, so the model learned only \
                its mean";
    }
    "too few people seem to pass two cameras, so the model learned only the cameras' means; more \
     tracks, their times or a network may help"
}
