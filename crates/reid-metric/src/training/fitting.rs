//! Fits the steps of a recipe, on a sample of the images where they are many.

use std::sync::Arc;

use reid_core::{Context, Matrix, MetricLearner, Result, TrainingSet};

use super::mirror::average_with_mirror;
use super::{Descriptors, Encoder, Examples, Learner, Prepared, Recipe};
use crate::Chain;
use crate::composite::tuned;

/// Up to this many images, learning from whole descriptors costs no more than shortening them.
const MOST_WHOLE_IMAGES: usize = 1000;

/// Beyond that, the steps are fitted on about this many, with at least that many of each camera.
const SAMPLE_IMAGES: usize = 3000;
const SAMPLE_IMAGES_PER_CAMERA: usize = 128;

/// Settings are chosen on this many images. More would hardly change them.
const TUNING_IMAGES: usize = 800;

/// A network's share of the distance until it is tuned.
const EVEN_SHARE: f64 = 0.5;

impl Recipe {
    /// Fits the steps and the learner to descriptors that are all in memory, with any supervision.
    pub fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Encoder> {
        let steps = self.centering(data.samples().layout()).into_iter().chain(self.pca_step());
        let learner = steps.rfold(self.with_network(self.learner.clone(), EVEN_SHARE), chained);
        let encoder = |learner: &dyn MetricLearner, data: &TrainingSet<'_>, is_mirrored| {
            Encoder::new(self.extractor.clone(), learner.fit(data, cx)?.into(), is_mirrored)
        };
        let Some(columns) = self.mirror()? else { return encoder(&*learner, data, false) };
        data.samples().check_dim(columns.len())?;
        let rows = average_with_mirror(data.samples().rows().to_matrix(), Some(columns));
        let mirrored = data.mapped(&rows, data.samples().layout())?;
        // A network's share is tuned only if the learner itself is, since that fails on pairs.
        if !self.needs().tuning() {
            return encoder(&*learner, &mirrored, true);
        }
        match tuned(&learner, &[mirrored.clone(), data.clone()], cx)? {
            (0, learner) => encoder(&*learner, &mirrored, true),
            (_, learner) => encoder(&*learner, data, false),
        }
    }

    /// Prepares `examples` whose people are named, and gives the learner for them, tuned.
    pub fn prepare_labeled<'a>(
        &'a self,
        descriptors: &'a Descriptors<'a>,
        examples: &Examples,
        cx: &Context,
    ) -> Result<(Prepared<'a>, Arc<dyn MetricLearner>)> {
        let is_large = examples.len() > MOST_WHOLE_IMAGES && self.pca.is_none();
        let reduction = self.reduction().filter(|_| is_large);
        let places = places_to_fit(examples, reduction.is_some(), cx);
        let sample = examples.select(&places);
        let rows = descriptors.of(&sample.indices, cx)?;

        // The smaller sample lies within the larger.
        let pilot = examples.sample(TUNING_IMAGES, 0, cx.seed());
        let pilot = Vec::from_iter(pilot.iter().map(|at| places.partition_point(|own| own < at)));
        let pilot = (sample.select(&pilot), rows.view().select(&pilot));
        let (mirror, learner) = self.tune(descriptors, pilot, cx)?;

        let steps =
            Vec::from_iter(self.centering(descriptors.layout()).into_iter().chain(reduction));
        let prepared = Prepared::fit(descriptors, mirror, &steps, (sample, rows), cx)?;
        Ok((prepared.extended(examples, cx)?, self.pca_step().into_iter().fold(learner, chained)))
    }

    /// Prepares the frames of tracks, each of which `examples` gives as a person of its own. Camera
    /// means are always taken, from those that are `typical`. Nothing is tuned, since tuning would
    /// believe the pseudo-labels.
    pub fn prepare_tracks<'a>(
        &'a self,
        descriptors: &'a Descriptors<'a>,
        examples: &Examples,
        typical: &Examples,
        cx: &Context,
    ) -> Result<Prepared<'a>> {
        let is_large = examples.len() > MOST_WHOLE_IMAGES;
        let reduction = self.pca_step().or_else(|| self.reduction().filter(|_| is_large));
        let sample = typical.select(&places_to_fit(typical, is_large && reduction.is_some(), cx));
        let rows = descriptors.of(&sample.indices, cx)?;
        let mut steps =
            Self { has_camera_means: true, ..self.clone() }.centering(descriptors.layout());
        steps.extend(reduction);
        Prepared::fit(descriptors, self.mirror()?, &steps, (sample, rows), cx)?
            .extended(examples, cx)
    }

    /// The mirrored columns if mirroring is kept, and the learner with its settings fixed.
    fn tune(
        &self,
        descriptors: &Descriptors<'_>,
        pilot: (Examples, Matrix),
        cx: &Context,
    ) -> Result<(Option<&[usize]>, Learner)> {
        let (mirror, learner) =
            (self.mirror()?, self.with_network(self.learner.clone(), EVEN_SHARE));
        if !learner.needs().tuning() {
            return Ok((mirror, learner));
        }
        let mut steps = self.centering(descriptors.layout());
        steps.extend(self.pca_step());
        // Most cameras see people walk both ways, so mirroring comes first and wins ties.
        let mirrors = Vec::from_iter(mirror.map(Some).into_iter().chain([None]));
        let copies = mirrors.iter().zip(std::iter::repeat_n(pilot, mirrors.len()));
        let prepared =
            copies.map(|(&own, pilot)| Prepared::fit(descriptors, own, &steps, pilot, cx));
        let prepared: Vec<_> = prepared.collect::<Result<_>>()?;
        let alternatives: Vec<_> =
            prepared.iter().map(Prepared::training_set).collect::<Result<_>>()?;
        let (best, learner) = tuned(&learner, &alternatives, cx)?;
        Ok((mirrors.get(best).copied().flatten(), learner))
    }
}

/// The examples on which the steps are fitted, and whose whole descriptors are therefore in memory.
fn places_to_fit(examples: &Examples, is_sampled: bool, cx: &Context) -> Vec<usize> {
    match is_sampled {
        true => examples.sample(SAMPLE_IMAGES, SAMPLE_IMAGES_PER_CAMERA, cx.seed()),
        false => (0..examples.len()).collect(),
    }
}

fn chained(rest: Learner, first: Learner) -> Learner {
    Arc::new(Chain::new(first, rest))
}
