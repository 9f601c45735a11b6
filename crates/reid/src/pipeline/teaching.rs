//! Chooses whom a learner is fitted to where nobody is named: guessed people, sure groups or nobody.

use std::sync::Arc;

use reid_core::{Context, Event, Geometry, Metric, MetricLearner, Result, TrainingSet};
use reid_track::{Learned, Rounds, TravelTimes};

use super::first_codes::FirstCodes;
use super::network::EVEN_SHARE;
use super::recipe::Pipeline;
use super::tracked::Timeline;
use crate::model::Joins;

/// The tracks of each person.
type People = Vec<Vec<usize>>;

pub(super) struct Teaching<'a> {
    pub(super) pipeline: &'a Pipeline,
    pub(super) rounds: &'a Rounds<'a>,
    pub(super) timeline: &'a Timeline,
    pub(super) frames: &'a TrainingSet<'a>,
    pub(super) cx: &'a Context,
}

pub(super) struct Taught {
    pub(super) metric: Box<dyn Metric>,
    /// The learner that fitted it to people, and those.
    pub(super) lesson: Option<(Arc<dyn MetricLearner>, People)>,
    pub(super) times: TravelTimes,
    /// `None` for a learner that needs no people.
    pub(super) joins: Option<Vec<Joins>>,
}

/// What makes the codes by which the training tracks themselves are linked. A model that has learned
/// wrong guesses by heart ranks other tracks well, but cannot judge these.
pub(super) enum Judge {
    Model,
    Other(Box<dyn Metric>),
    First(FirstCodes),
}

impl Teaching<'_> {
    pub(super) fn teach(&self, sure: Option<People>) -> Result<(Taught, Judge)> {
        let Self { pipeline, rounds, timeline, frames, cx } = *self;
        let needs_people = pipeline.learner.needs().labels();
        let guesses =
            needs_people && !sure.as_ref().is_some_and(|own| rounds.spans_all_cameras(own));
        let wants_first = guesses || pipeline.network_dim.is_some() && sure.is_none();
        let first = wants_first.then(|| FirstCodes::of(rounds, frames, pipeline.network_dim, cx));
        let first = first.transpose()?.flatten();
        let share = first.as_ref().map_or(EVEN_SHARE, |first| first.network_share);
        let [learner, for_groups] =
            [pipeline.learner.for_guesses(), pipeline.learner.for_sure_groups()].map(|own| {
                pipeline.for_both(own.map_or_else(|| pipeline.learner.clone(), Arc::from), share)
            });
        if !needs_people {
            let metric = learner.fit(frames, cx)?;
            let times = rounds.first_times(&*metric)?;
            return Ok((Taught { metric, lesson: None, times, joins: None }, Judge::Model));
        }

        let learned = first.as_ref().filter(|_| guesses);
        let learned = learned.map(|first| rounds.learn(&*learner, &*first.metric, &first.codes));
        let (learned, times) = learned.transpose()?.unwrap_or_default();
        let joins = Some(joins_of(learned.as_ref(), timeline));
        let is_sound = learned.as_ref().is_some_and(Learned::can_judge);
        let first = first.map_or(Judge::Model, Judge::First);
        let (metric, lesson, judge) = match (learned, sure) {
            (Some(Learned { guess, metric }), sure) => {
                let other = sure
                    .filter(|_| !is_sound)
                    .map(|sure| rounds.fit(&*for_groups, &sure))
                    .transpose()?;
                let other = other.filter(|own| own.geometry() == Geometry::SquaredEuclidean);
                let judge = if is_sound { Judge::Model } else { other.map_or(first, Judge::Other) };
                (metric, Some((learner, guess.people)), judge)
            }
            (None, Some(sure)) => {
                (rounds.fit(&*for_groups, &sure)?, Some((for_groups, sure)), Judge::Model)
            }
            (None, None) => {
                cx.emit(&Event::Warning(why_nothing_was_learned(timeline)));
                (pipeline.plain(share).fit(frames, cx)?, None, first)
            }
        };
        Ok((Taught { metric, lesson, times, joins }, judge))
    }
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
