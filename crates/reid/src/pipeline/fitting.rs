//! Joins the parts of training: the recipe's steps, the learner or self-training, travel times and
//! the calibration.

use std::sync::Arc;

use reid_calibrate::{Calibration, Training};
use reid_core::{Context, Error, ErrorKind, Event, Labels, Layout, Matrix, MetricLearner, Result};
use reid_metric::training::{Descriptors, Encoder, Examples};
use reid_track::{Learners, SelfTraining, TravelTimes};

use super::input::Input;
use super::recipe::Pipeline;
use super::tracked::Tracked;
use crate::model::Site;

const UNCALIBRATED: &str = "the model can rank but not identify, as it is not calibrated";

/// What linking asks of training on the same tracks, which then need not be described twice.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ForLinking<'a> {
    /// The images whose codes it needs.
    pub(crate) images: &'a [usize],
    /// The sure group of each of the input's images, where boxes tell.
    pub(crate) sure_groups: Option<&'a [usize]>,
    /// Those of the input's images that show nobody well, in ascending order.
    pub(crate) unclear: &'a [usize],
}

/// The codes that linking asked for.
#[derive(Debug)]
pub(crate) struct Described {
    pub(crate) codes: Matrix,
    /// Whether the model's metric made them. Otherwise they are points in space.
    pub(crate) is_by_model: bool,
}

/// A model but for its name and fingerprint, which an evaluation does not need.
#[derive(Debug)]
pub(super) struct Fitted {
    pub(super) encoder: Encoder,
    pub(super) calibration: Option<Calibration>,
    pub(super) site: Site,
    pub(super) described: Option<Described>,
}

impl Pipeline {
    /// Trains on the `examples` of `input`, which has these `descriptors`.
    pub(super) fn fit(
        &self,
        (input, descriptors): (Input<'_>, &Descriptors<'_>),
        examples: &Examples,
        linking: Option<ForLinking<'_>>,
    ) -> Result<Fitted> {
        let mut labels = input.labels().select(&examples.indices);
        if !self.learns_from_tracks(input.labels(), &examples.indices) {
            return self.fit_labeled(descriptors, examples, &labels);
        }
        if self.ignores_people {
            let shared_names;
            (labels, shared_names) = labels.without_people();
            if shared_names > 0 {
                self.cx.emit(&Event::Warning(&format!(
                    "only the labels tell apart the people of {shared_names} track names; give each \
                     track of a camera a name of its own"
                )));
            }
        }
        if labels.is_empty() {
            return Err(Error::input("there are no images to train on"));
        }
        let tracked = Tracked::new(input, &examples.indices, &labels, &self.cx)?.for_training();
        self.fit_tracks((input, descriptors), &tracked, linking)
    }

    fn fit_labeled(
        &self,
        descriptors: &Descriptors<'_>,
        examples: &Examples,
        labels: &Labels,
    ) -> Result<Fitted> {
        let cx = &self.cx;
        let (prepared, learner) = self.recipe.prepare_labeled(descriptors, examples, cx)?;
        let data = prepared.training_set()?;
        cx.progress("learning", 0, 1)?;
        let metric = learner.fit(&data, cx)?;
        let calibration = self.calibrate(|share| {
            let (rows, lineup) = (&Vec::from_iter(0..labels.len()), &examples.lineup(cx.seed()));
            let training = Training { learner: &*learner, rows, people: &examples.people, lineup };
            Calibration::of_people(&*metric, data.samples(), &training, share, cx)
        })?;
        let travel_times = TravelTimes::of_named(labels, &*metric, &data, cx)?;
        Ok(Fitted {
            encoder: prepared.into_encoder(self.recipe.extractor.clone(), metric)?,
            calibration,
            site: Site { travel_times, ..Site::default() },
            described: None,
        })
    }

    fn fit_tracks(
        &self,
        (input, descriptors): (Input<'_>, &Descriptors<'_>),
        tracked @ Tracked { timeline, examples }: &Tracked,
        linking: Option<ForLinking<'_>>,
    ) -> Result<Fitted> {
        let cx = &self.cx;
        let unclear = linking.map_or(&[][..], |own| own.unclear);
        let prepared =
            self.recipe.prepare_tracks(descriptors, examples, &examples.without(unclear), cx)?;
        let frames = prepared.training_set()?;
        let mut training = SelfTraining::new(timeline, &frames, cx);
        if let Some(ForLinking { sure_groups, .. }) = linking {
            let group_of = sure_groups.map(|groups| |frame: usize| groups[examples.indices[frame]]);
            training = training.for_linking(group_of);
        }
        let trained = training.run(self)?;
        let described = linking.map(|linking| {
            let images = Examples::of(input.labels(), linking.images);
            let silent = &cx.silent();
            let codes =
                prepared.codes_of(&images, |own| trained.encode_for_linking(own, silent), cx);
            codes.map(|codes| Described { codes, is_by_model: trained.links_by_metric() })
        });
        let calibration = self.calibrate(|share| {
            let (rows, people) = &trained.examples;
            let lineup =
                &Examples { people: people.clone(), ..examples.select(rows) }.lineup(cx.seed());
            let training = trained.learner.as_deref();
            let training = training.map(|learner| Training { learner, rows, people, lineup });
            let (metric, tracks) = (&*trained.metric, &tracked.observations());
            Calibration::of_tracks(metric, frames.samples(), tracks, training.as_ref(), share, cx)
        })?;
        Ok(Fitted {
            described: described.transpose()?,
            encoder: prepared.into_encoder(self.recipe.extractor.clone(), trained.metric)?,
            calibration,
            site: Site {
                travel_times: trained.travel_times,
                joins: trained.joins,
                ..Site::default()
            },
        })
    }

    fn calibrate(
        &self,
        on: impl FnOnce(f64) -> Result<Calibration>,
    ) -> Result<Option<Calibration>> {
        match self.calibration_share > 0.0 {
            true => or_warn(on(self.calibration_share), UNCALIBRATED, &self.cx),
            false => Ok(None),
        }
    }
}

/// A model ranks without a calibration, so a failure to make one is only a warning.
pub(super) fn or_warn(
    outcome: Result<Calibration>,
    consequence: &str,
    cx: &Context,
) -> Result<Option<Calibration>> {
    match outcome {
        Err(error) if error.kind() != ErrorKind::Cancelled => {
            cx.emit(&Event::Warning(&format!("{consequence}: {error}")));
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

impl Learners for Pipeline {
    fn need_labels(&self) -> bool {
        self.recipe.needs().labels()
    }

    fn has_network(&self) -> bool {
        self.recipe.network_dim.is_some()
    }

    fn unsupervised(&self, layout: &Layout) -> Arc<dyn MetricLearner> {
        self.recipe.unsupervised(layout)
    }

    fn for_pseudo_labels(&self, network_share: f64) -> Arc<dyn MetricLearner> {
        self.recipe.for_pseudo_labels(network_share)
    }

    fn for_sure_groups(&self, network_share: f64) -> Arc<dyn MetricLearner> {
        self.recipe.for_sure_groups(network_share)
    }

    fn euclidean(&self, network_share: f64) -> Arc<dyn MetricLearner> {
        self.recipe.euclidean(network_share)
    }
}
