//! Fits a pipeline to people who are named.

use std::sync::Arc;

use reid_core::{Context, Labels, Matrix, MetricLearner, Result};
use reid_metric::{Chain, tuned};

use super::descriptors::Descriptors;
use super::examples::{Examples, Lineup};
use super::fitted::Fitted;
use super::front::{Front, MOST_WHOLE_IMAGES, Mirror, Sample};
use super::network::EVEN_SHARE;
use super::recipe::Pipeline;
use super::{held_out, travel};
use crate::model::{Site, checked_mirror};

/// Settings are chosen on this many images. More would hardly change them.
const TUNING_IMAGES: usize = 800;

impl Pipeline {
    /// `labels` give the times of the examples. The encoder does not depend on `held_out_share`.
    pub(super) fn fit_labeled(
        &self,
        descriptors: &Descriptors<'_>,
        (examples, labels): (&Examples, &Labels),
        held_out_share: f64,
        cx: &Context,
    ) -> Result<Fitted> {
        let lineup = Lineup::of(examples, cx.seed());
        let is_large = examples.len() > MOST_WHOLE_IMAGES && self.pca.is_none();
        let reduction = self.reduction().filter(|_| is_large);
        let sample = match reduction {
            None => Sample::all(descriptors, examples, cx)?,
            Some(_) => Sample::some(descriptors, examples, &lineup, cx)?,
        };
        let pilot = lineup.sample(TUNING_IMAGES);
        let (mirror, learner) =
            self.tune(descriptors, &examples.select(&pilot), sample.select(&pilot), cx)?;

        let mut steps = self.centering(&descriptors.layout);
        steps.extend(reduction);
        let sampled = examples.select(&sample.places);
        let (front, rows) =
            Front::fit(&steps, mirror, &sampled, sample.rows, &descriptors.layout, cx)?;
        let rows = front.complete(descriptors, examples, (&sample.places, rows), cx)?;

        let learner: Arc<dyn MetricLearner> = match self.shortening() {
            Some(step) => Arc::new(Chain::new(step, learner)),
            None => learner,
        };
        let data = examples.training_set(&rows, &front.layout)?;
        cx.progress("learning", 0, 1)?;
        let metric = learner.fit(&data, cx)?;
        let calibration = (held_out_share > 0.0)
            .then(|| held_out::calibrate(&*metric, &*learner, &data, &lineup, held_out_share, cx));
        let mut travel_times = travel::of_named(labels)?;
        if !travel_times.routes().is_empty() {
            travel_times = travel_times.with_weight(travel::weight(&*metric, &data, cx)?);
        }
        Ok(Fitted {
            calibration: held_out::or_warn(calibration.transpose(), held_out::UNCALIBRATED, cx)?,
            encoder: front.encoder(self.extractor.clone(), metric)?,
            site: Site { travel_times, joins: None, cues: Vec::new() },
            described: None,
        })
    }

    /// Whether to mirror, and the learner with its settings fixed.
    pub(super) fn tune(
        &self,
        descriptors: &Descriptors<'_>,
        pilot: &Examples,
        rows: Matrix,
        cx: &Context,
    ) -> Result<(Mirror<'_>, Arc<dyn MetricLearner>)> {
        let (mirror, learner) = (self.mirror()?, self.for_both(self.learner.clone(), EVEN_SHARE));
        if !learner.needs().tuning() {
            return Ok((mirror, learner));
        }
        let mut steps = self.centering(&descriptors.layout);
        steps.extend(self.shortening());
        // Most cameras see people walk both ways, so mirroring stays unless it clearly hurts.
        let mirrors: Vec<_> = mirror.map(Some).into_iter().chain([None]).collect();
        let copies = std::iter::repeat_n(rows, mirrors.len());
        let fronts = mirrors.iter().zip(copies).map(|(&mirror, rows)| {
            Front::fit(&steps, mirror, pilot, rows, &descriptors.layout, cx)
        });
        let fronts: Vec<_> = fronts.collect::<Result<_>>()?;
        let alternatives =
            fronts.iter().map(|(front, rows)| pilot.training_set(rows, &front.layout));
        let (best, learner) = tuned(&learner, &alternatives.collect::<Result<Vec<_>>>()?, cx)?;
        Ok((mirrors.get(best).copied().flatten(), learner))
    }

    /// The descriptor's mirrored columns, if it has them and the learner asks for them.
    pub(super) fn mirror(&self) -> Result<Mirror<'_>> {
        let extractor = self.extractor.as_deref().filter(|_| self.learner.needs().mirroring());
        extractor.map_or(Ok(None), checked_mirror)
    }
}
