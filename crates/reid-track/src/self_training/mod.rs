//! Self-training: fits any learner to tracks, of whose people few or none are named.

mod camera_pair;
mod candidates;
mod examples;
mod held_out;
mod initial;
mod joins;
mod mending;
mod round;
mod rounds;
#[cfg(test)]
mod tests;
mod travel;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use reid_core::{
    Context, Event, Geometry, Layout, Matrix, Metric, MetricLearner, Result, Samples, Side,
    TrainingSet,
};

use crate::{Timeline, TravelTimes};
pub use examples::clear_examples;
use held_out::HeldOut;
use initial::{EVEN_SHARE, InitialCodes};
pub use joins::Joins;
use round::Round;

/// A learner gains nothing over the camera means from fewer sure groups.
const FEWEST_GROUPS: usize = 12;

/// The tracks of each person.
type People = Vec<Vec<usize>>;

/// The learners that [`SelfTraining`] chooses from. Where descriptors end in a network's embedding,
/// that is to make up `network_share` of the distance.
pub trait Learners {
    /// Whether there is anything to learn from knowing who is who.
    fn need_labels(&self) -> bool;

    /// Whether descriptors end in a network's embedding.
    fn has_network(&self) -> bool;

    /// The one whose codes give the first pseudo-labels. With a network, its codes must be two blocks
    /// that count evenly: the descriptor's and the embedding's.
    fn unsupervised(&self, layout: &Layout) -> Arc<dyn MetricLearner>;

    /// The one for pseudo-labels, of which many are wrong.
    fn for_pseudo_labels(&self, network_share: f64) -> Arc<dyn MetricLearner>;

    /// The one for [sure groups](crate::sure_groups), of which several may show one person.
    fn for_sure_groups(&self, network_share: f64) -> Arc<dyn MetricLearner>;

    /// The one to fall back on where there are neither.
    fn euclidean(&self, network_share: f64) -> Arc<dyn MetricLearner>;
}

/// Learns a metric and travel times from tracks.
///
/// It learns from sure groups if those span all cameras, or else from pseudo-labels, or else from
/// whatever sure groups there are. Failing all, it learns nothing, and warns the observer.
#[derive(Debug)]
pub struct SelfTraining<'a> {
    timeline: &'a Timeline,
    frames: &'a TrainingSet<'a>,
    is_for_linking: bool,
    sure_groups: Option<People>,
    cx: &'a Context,
}

/// What [`SelfTraining`] learned.
#[derive(Debug)]
pub struct SelfTrained {
    /// The metric.
    pub metric: Box<dyn Metric>,
    /// The learner that fitted it to people, if one did.
    pub learner: Option<Arc<dyn MetricLearner>>,
    /// The rows of the frames that this learner was given, and the person of each.
    pub examples: (Vec<usize>, Vec<usize>),
    /// The travel times, weighed against the metric.
    pub travel_times: TravelTimes,
    /// The pseudo-labels of each pair of cameras, or `None` if the learner needs no labels.
    pub joins: Option<Vec<Joins>>,
    /// A metric that has memorized wrong pseudo-labels ranks new tracks well, but would only confirm
    /// its mistakes on the training tracks. This then links those in its place.
    substitute: Option<Substitute>,
}

#[derive(Debug)]
enum Substitute {
    OfSureGroups(Box<dyn Metric>),
    HeldOut(HeldOut),
    Initial(InitialCodes),
}

impl<'a> SelfTraining<'a> {
    /// `timeline` is sorted and renumbered, and `frames` has a row for each of its frames, whose
    /// person is the number of its track.
    pub fn new(timeline: &'a Timeline, frames: &'a TrainingSet<'a>, cx: &'a Context) -> Self {
        Self { timeline, frames, is_for_linking: false, sure_groups: None, cx }
    }

    /// Says that these very tracks will be linked next, which refines the travel times anyway.
    /// `group_of` gives the sure group of a frame, where that is known.
    #[must_use]
    pub fn for_linking(self, group_of: Option<impl Fn(usize) -> usize>) -> Self {
        let frames = &self.timeline.frames;
        let sure_groups = group_of.and_then(|group_of| {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            for (track, own) in frames.iter().enumerate() {
                groups.entry(group_of(own[0])).or_default().push(track);
            }
            let has_pair = |own: &&Vec<usize>| own.len() > 1 || frames[own[0]].len() > 1;
            let is_enough = groups.values().filter(has_pair).count() >= FEWEST_GROUPS;
            is_enough.then(|| groups.into_values().collect())
        });
        Self { is_for_linking: true, sure_groups, ..self }
    }

    /// Does the work.
    pub fn run(&self, learners: &dyn Learners) -> Result<SelfTrained> {
        let trained = self.learn_metric(learners)?;
        let (metric, mut times) = (&*trained.metric, trained.travel_times);
        if !self.is_for_linking {
            times = self.times_of_linked(metric, times)?;
        }
        let is_timed = self.timeline.tracks.iter().any(|track| track.span.is_some());
        if !times.routes().is_empty() || is_timed && self.is_for_linking {
            times = times.with_weight(travel::weight(metric, self.frames, self.cx)?);
        }
        Ok(SelfTrained { travel_times: times, ..trained })
    }

    fn learn_metric(&self, learners: &dyn Learners) -> Result<SelfTrained> {
        let sure = self.sure_groups.as_ref();
        let needs_pseudo_labels =
            learners.need_labels() && !sure.is_some_and(|own| self.spans_all_cameras(own));
        let needs_initial = needs_pseudo_labels || learners.has_network() && sure.is_none();
        let initial = if needs_initial { InitialCodes::of(self, learners)? } else { None };
        let share = initial.as_ref().map_or(EVEN_SHARE, |own| own.network_share);
        let learner = learners.for_pseudo_labels(share);
        if !learners.need_labels() {
            let metric = learner.fit(self.frames, self.cx)?;
            let travel_times = self.first_times(&*metric)?;
            let (learner, examples, joins, substitute) = Default::default();
            return Ok(SelfTrained { metric, learner, examples, travel_times, joins, substitute });
        }

        let (round, travel_times) = match initial.as_ref().filter(|_| needs_pseudo_labels) {
            Some(initial) => self.rounds(&*learner, &*initial.metric, &initial.codes)?,
            None => Default::default(),
        };
        let joins = Some(round.as_ref().map_or_else(Vec::new, |own| self.joins_of(own)));
        let (for_groups, initial) =
            (learners.for_sure_groups(share), initial.map(Substitute::Initial));
        let (metric, learner, examples, substitute) = match (round, sure) {
            (Some(round), _) => {
                let substitute = self.substitute(&round, [&*learner, &*for_groups], initial)?;
                (round.metric, Some(learner), round.examples, substitute)
            }
            (None, Some(sure)) => {
                let examples = self.frames_of(sure);
                (self.fit(&*for_groups, &examples)?, Some(for_groups), examples, None)
            }
            (None, None) => {
                self.cx.emit(&Event::Warning(self.why_nothing_was_learned()));
                let metric = learners.euclidean(share).fit(self.frames, self.cx)?;
                (metric, None, Default::default(), initial)
            }
        };
        Ok(SelfTrained { metric, learner, examples, travel_times, joins, substitute })
    }

    /// What links in place of the metric that `learner` fitted in `round`, if anything must.
    fn substitute(
        &self,
        round: &Round,
        [learner, for_groups]: [&dyn MetricLearner; 2],
        initial: Option<Substitute>,
    ) -> Result<Option<Substitute>> {
        let is_spatial = |metric: &dyn Metric| metric.geometry() == Geometry::SquaredEuclidean;
        if !self.is_for_linking || !round.is_memorized() {
            return Ok(None);
        }
        if let Some(groups) = self.sure_groups.as_ref().filter(|_| !round.is_mostly_right()) {
            let metric = self.fit(for_groups, &self.frames_of(groups))?;
            if is_spatial(&*metric) {
                return Ok(Some(Substitute::OfSureGroups(metric)));
            }
        }
        Ok(match is_spatial(&*round.metric) {
            true => Some(Substitute::HeldOut(HeldOut::of(self, learner, round)?)),
            false => initial.filter(|_| !round.is_mostly_right()),
        })
    }

    /// Whether every pair of cameras shares one of the `people`.
    fn spans_all_cameras(&self, people: &People) -> bool {
        let camera = |&track: &usize| self.timeline.tracks[track].camera;
        let pairs = people
            .iter()
            .flat_map(|own| own.iter().flat_map(|a| own.iter().map(move |b| [a, b].map(camera))));
        let cameras = BTreeSet::from_iter(people.iter().flatten().map(camera));
        BTreeSet::from_iter(pairs).len() == cameras.len().pow(2)
    }

    fn joins_of(&self, round: &Round) -> Vec<Joins> {
        let joins = round.pairs.iter().map(|(cameras, pair)| Joins {
            cameras: cameras.map(|camera| self.timeline.cameras[camera].clone()),
            count: pair.joined,
            sureness: pair.sureness,
        });
        joins.collect()
    }

    fn why_nothing_was_learned(&self) -> &'static str {
        if self.timeline.cameras.len() < 2 {
            return "one camera cannot show how looks change between cameras, so the model learned \
                    only its mean";
        }
        "too few people seem to pass two cameras, so the model learned only the cameras' means; more \
         tracks, their times or a network may help"
    }
}

impl SelfTrained {
    /// The codes by which the training tracks themselves should be linked.
    pub fn encode_for_linking(&self, descriptors: &Samples<'_>, cx: &Context) -> Result<Matrix> {
        match &self.substitute {
            None => self.metric.encode(descriptors, Side::Gallery, cx),
            Some(Substitute::OfSureGroups(metric)) => metric.encode(descriptors, Side::Gallery, cx),
            Some(Substitute::HeldOut(own)) => own.encode(&*self.metric, descriptors, cx),
            Some(Substitute::Initial(initial)) => initial.encode(descriptors, cx),
        }
    }

    /// Whether those are the codes of [`metric`](Self::metric). Otherwise they are points in space.
    pub fn links_by_metric(&self) -> bool {
        self.substitute.is_none()
    }
}
