//! The steps that come before the learner and need no labels: mirroring, centering and shortening.

use std::collections::HashMap;
use std::sync::Arc;

use reid_core::{Context, Extractor, Layout, Matrix, Metric, MetricLearner, Result, Side};
use reid_metric::Chain;

use super::descriptors::{BATCH, Descriptors};
use super::examples::{Examples, Lineup};
use crate::model::{Encoder, average_with_mirror};

/// Up to this many images, learning from whole descriptors costs no more than shortening them.
pub(super) const MOST_WHOLE_IMAGES: usize = 1000;

/// Beyond that, the steps are fitted on about this many, with at least that many of each camera.
const SAMPLE_IMAGES: usize = 3000;
const SAMPLE_IMAGES_PER_CAMERA: usize = 128;

/// The mirrored columns, if descriptors are averaged with their mirror images.
pub(super) type Mirror<'a> = Option<&'a [usize]>;

/// The descriptors on which the front is fitted, and that are therefore held whole.
#[derive(Debug)]
pub(super) struct Sample {
    /// Places among the examples, in ascending order.
    pub(super) places: Vec<usize>,
    pub(super) rows: Matrix,
}

impl Sample {
    pub(super) fn all(
        descriptors: &Descriptors<'_>,
        examples: &Examples,
        cx: &Context,
    ) -> Result<Self> {
        Ok(Self {
            places: (0..examples.len()).collect(),
            rows: descriptors.of(&examples.indices, cx)?,
        })
    }

    /// Some images of the people in `lineup`.
    pub(super) fn some(
        descriptors: &Descriptors<'_>,
        examples: &Examples,
        lineup: &Lineup,
        cx: &Context,
    ) -> Result<Self> {
        let mut counts = HashMap::new();
        let mut places = lineup.glimpses(usize::MAX);
        places.retain(|&place| {
            let count = counts.entry(examples.cameras[place]).or_insert(0);
            *count += 1;
            *count <= SAMPLE_IMAGES_PER_CAMERA
        });
        places.extend(lineup.sample(SAMPLE_IMAGES));
        places.sort_unstable();
        places.dedup();
        Ok(Self { rows: descriptors.of(&examples.select(&places).indices, cx)?, places })
    }

    /// The descriptors at `places`, which are all in the sample.
    pub(super) fn select(&self, places: &[usize]) -> Matrix {
        let row = |place: &usize| self.places.partition_point(|own| own < place);
        self.rows.view().select(&Vec::from_iter(places.iter().map(row)))
    }
}

/// The fitted steps, in order.
#[derive(Debug)]
pub(super) struct Front<'a> {
    mirror: Mirror<'a>,
    steps: Vec<Box<dyn Metric>>,
    pub(super) layout: Layout,
}

impl<'a> Front<'a> {
    /// Fits `steps` one after another on the descriptors `rows` of `examples`, and gives what they
    /// make of those.
    pub(super) fn fit(
        steps: &[Arc<dyn MetricLearner>],
        mirror: Mirror<'a>,
        examples: &Examples,
        rows: Matrix,
        layout: &Layout,
        cx: &Context,
    ) -> Result<(Self, Matrix)> {
        let mut front = Self { mirror, steps: Vec::new(), layout: layout.clone() };
        let mut rows = average_with_mirror(rows, mirror);
        for step in steps {
            let step = step.fit(&examples.training_set(&rows, &front.layout)?, cx)?;
            rows = step.encode(&examples.samples(&rows, &front.layout)?, Side::Gallery, cx)?;
            front.layout = step.code_layout().clone();
            front.steps.push(step);
        }
        Ok((front, rows))
    }

    /// What the steps make of all `examples`, given the rows `known` of those at `places`.
    pub(super) fn complete(
        &self,
        descriptors: &Descriptors<'_>,
        examples: &Examples,
        (places, known): (&[usize], Matrix),
        cx: &Context,
    ) -> Result<Matrix> {
        if places.len() == examples.len() {
            return Ok(known);
        }
        let mut all = Matrix::zeros(examples.len(), self.layout.dim());
        let mut put = |places: &[usize], rows: Matrix| {
            places
                .iter()
                .zip(rows.iter())
                .for_each(|(&at, row)| all.row_mut(at).copy_from_slice(row));
        };
        put(places, known);
        let missing = (0..examples.len()).filter(|place| places.binary_search(place).is_err());
        for (number, batch) in Vec::from_iter(missing).chunks(BATCH).enumerate() {
            put(batch, self.apply(descriptors, &examples.select(batch), &cx.silent())?);
            cx.progress("extracting", places.len() + number * BATCH + batch.len(), examples.len())?;
        }
        Ok(all)
    }

    fn apply(
        &self,
        descriptors: &Descriptors<'_>,
        batch: &Examples,
        cx: &Context,
    ) -> Result<Matrix> {
        let mut rows = average_with_mirror(descriptors.of(&batch.indices, cx)?, self.mirror);
        let mut layout = &descriptors.layout;
        for step in &self.steps {
            rows = step.encode(&batch.samples(&rows, layout)?, Side::Gallery, cx)?;
            layout = step.code_layout();
        }
        Ok(rows)
    }

    /// The whole path from pixels to codes, with `metric` after these steps.
    pub(super) fn encoder(
        self,
        extractor: Option<Arc<dyn Extractor>>,
        metric: Box<dyn Metric>,
    ) -> Result<Encoder> {
        let metric =
            self.steps.into_iter().try_rfold(metric, |rest, step| Chain::join(step, rest))?;
        Encoder::new(extractor, metric.into(), self.mirror.is_some())
    }
}
