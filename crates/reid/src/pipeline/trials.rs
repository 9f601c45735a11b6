//! Runs pipelines on many splits of one data set, describing each image once.

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use reid_core::{
    Block, BlockKind, CameraId, Context, Error, ErrorKind, Event, Extractor, Matrix, Result,
    Samples, Side,
};
use reid_descriptive::Forstner;
use reid_eval::{Outcome, Subset, Trial};
use reid_features::Dense;
use reid_linalg::distance_matrix;
use reid_metric::Euclidean;
use reid_metric::training::{Descriptors, Encoder, Examples};
use reid_track::TravelTimes;

use super::input::Input;
use super::recipe::Pipeline;

/// Ranking by time holds every distance at once.
const MOST_TIMED_PAIRS: usize = 1 << 30;

/// A data set, ready for every pipeline that has one descriptor.
#[derive(Debug)]
pub(crate) struct TrialRunner<'a> {
    input: Input<'a>,
    extractor: Option<Arc<dyn Extractor>>,
    descriptors: Descriptors<'a>,
}

impl<'a> TrialRunner<'a> {
    pub(crate) fn new(pipeline: &Pipeline, input: Input<'a>, cx: &Context) -> Result<Self> {
        let extractor = pipeline.recipe.extractor.clone();
        let descriptors = input.descriptors(extractor.as_ref())?.kept(input.labels().len(), cx)?;
        Ok(Self { input, extractor, descriptors })
    }

    /// What this data set scores without training: the plain distance between the same
    /// descriptors, or between small ones if those were too large to keep.
    pub(crate) fn baseline(&self) -> Pipeline {
        if !self.descriptors.are_at_hand() {
            return Pipeline::new(Dense::color(), Euclidean::new())
                .with_name("euclidean on dense-color");
        }
        let extractor = self.extractor.clone();
        let is_spd = |block: &Block| matches!(block.kind(), BlockKind::Spd(_));
        if extractor.as_ref().is_some_and(|own| own.layout().blocks().iter().all(is_spd)) {
            return Pipeline::of(extractor, Arc::new(Forstner::new())).with_name("forstner");
        }
        Pipeline::of(extractor, Arc::new(Euclidean::new())).with_name("euclidean")
    }

    /// Fits `pipeline` on the trial's training images, and compares its queries and gallery: by
    /// looks, and if it `uses_time`, by the travel times too, which it gives in either case.
    pub(crate) fn run(
        &self,
        pipeline: &Pipeline,
        trial: &Trial,
        uses_time: bool,
        cx: &Context,
    ) -> Result<(Outcome, TravelTimes)> {
        let (train, labels) = (trial.train(), self.input.labels());
        let pairs = trial.queries().len().saturating_mul(trial.gallery().len());
        if uses_time && pairs > MOST_TIMED_PAIRS {
            let message =
                format!("ranking by time takes {MOST_TIMED_PAIRS} pairs at most, not {pairs}");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        // Some protocols give an image's side as its camera, which has no mean and would tell labels.
        let has_means = pipeline.recipe.has_camera_means
            || pipeline.learns_from_tracks(labels, train.indices());
        let cameras = |subset: &Subset| match has_means {
            true => subset.indices().iter().map(|&at| labels.cameras()[at]).collect(),
            false => subset.cameras().to_vec(),
        };
        let (indices, people) = (train.indices().into(), train.people().into());
        let examples = Examples { indices, people, cameras: cameras(train) };
        let pipeline = pipeline.clone().with_calibration_share(0.0).with_context(cx.clone());
        let (start, spent) = (Instant::now(), self.descriptors.time_spent());
        let fitted = pipeline.fit((self.input, &self.descriptors), &examples, None)?;
        let describing = self.descriptors.time_spent() - spent;
        let seconds = start.elapsed().saturating_sub(describing).as_secs_f64();

        let codes = |subset: &Subset, side| {
            self.encode(&fitted.encoder, subset.indices(), &cameras(subset), side, cx)
        };
        let (queries, gallery) =
            (codes(trial.queries(), Side::Query)?, codes(trial.gallery(), Side::Gallery)?);
        let metric = fitted.encoder.metric();
        if !uses_time {
            let outcome = Outcome::from_codes(metric.clone(), queries, gallery);
            return Ok((outcome.with_train_seconds(seconds), fitted.site.travel_times));
        }
        let queries = trial.queries().samples(&queries, metric.code_layout())?;
        let gallery = trial.gallery().samples(&gallery, metric.code_layout())?;
        let mut distances = distance_matrix(&**metric, &queries, &gallery, cx)?;
        self.add_time(&mut distances, &fitted.site.travel_times, trial, cx);
        Ok((
            Outcome::from_distances(distances).with_train_seconds(seconds),
            fitted.site.travel_times,
        ))
    }

    fn add_time(&self, distances: &mut Matrix, times: &TravelTimes, trial: &Trial, cx: &Context) {
        if times.routes().is_empty() {
            return cx.emit(&Event::Warning("the times show no pattern, so looks alone decide"));
        }
        let labels = self.input.labels().as_slice();
        let moment =
            |&at: &usize| Some((labels[at].camera().unwrap_or_default(), labels[at].time()?));
        let gallery = Vec::from_iter(trial.gallery().indices().iter().map(moment));
        let rows = distances.as_mut_slice().par_chunks_mut(gallery.len().max(1));
        rows.zip(trial.queries().indices()).for_each(|(row, query)| {
            let Some(query) = moment(query) else { return };
            for (distance, item) in row.iter_mut().zip(&gallery) {
                *distance += item.map_or(0.0, |item| times.cost(query, item));
            }
        });
    }

    fn encode(
        &self,
        encoder: &Encoder,
        indices: &[usize],
        cameras: &[Option<CameraId>],
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        if let (false, Input::Images(dataset)) = (self.descriptors.are_at_hand(), self.input) {
            let load = |batch: &[usize]| dataset.load(batch, &cx.silent());
            return encoder.embed_loaded(indices, cameras, load, side, cx);
        }
        let rows = self.descriptors.of(indices, cx)?;
        let descriptors =
            Samples::new(&rows).with_layout(self.descriptors.layout())?.with_cameras(cameras)?;
        encoder.encode(&descriptors, side, cx)
    }
}
