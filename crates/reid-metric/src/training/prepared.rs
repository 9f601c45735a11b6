//! The steps that come before the learner and need no labels: mirroring, centering and shortening.

use std::collections::HashMap;
use std::sync::Arc;

use reid_core::{Context, Extractor, Layout, Matrix, Metric, Result, Samples, Side, TrainingSet};

use super::descriptors::BATCH;
use super::mirror::average_with_mirror;
use super::{Descriptors, Encoder, Examples, Learner};
use crate::Chain;

/// Examples as the learner takes them, and the fitted steps that made them so.
#[derive(Debug)]
pub struct Prepared<'a> {
    descriptors: &'a Descriptors<'a>,
    /// The mirrored columns, if descriptors are averaged with those of their mirror images.
    mirror: Option<&'a [usize]>,
    steps: Vec<Box<dyn Metric>>,
    examples: Examples,
    rows: Matrix,
}

impl<'a> Prepared<'a> {
    /// Fits `steps` one after another on `rows`, the descriptors of `examples`.
    pub(super) fn fit(
        descriptors: &'a Descriptors<'a>,
        mirror: Option<&'a [usize]>,
        steps: &[Learner],
        (examples, rows): (Examples, Matrix),
        cx: &Context,
    ) -> Result<Self> {
        let rows = average_with_mirror(rows, mirror);
        let mut own = Self { descriptors, mirror, steps: Vec::new(), examples, rows };
        for step in steps {
            let data = own.training_set()?;
            let step = step.fit(&data, cx)?;
            own.rows = step.encode(data.samples(), Side::Gallery, cx)?;
            own.steps.push(step);
        }
        Ok(own)
    }

    /// The same steps applied to all `examples`, of which they were fitted on some.
    pub(super) fn extended(self, examples: &Examples, cx: &Context) -> Result<Self> {
        if examples.len() == self.examples.len() {
            return Ok(self);
        }
        let rows = self.rows_of(examples, &self.row_numbers(), cx)?;
        Ok(Self { rows, examples: examples.clone(), ..self })
    }

    /// What the learner is fitted to.
    pub fn training_set(&self) -> Result<TrainingSet<'_>> {
        self.examples.training_set(&self.rows, self.layout())
    }

    /// What `encode` makes of `images` after these steps. The examples among them are not described
    /// again.
    pub fn codes_of(
        &self,
        images: &Examples,
        encode: impl Fn(&Samples<'_>) -> Result<Matrix>,
        cx: &Context,
    ) -> Result<Matrix> {
        let (known, mut codes, mut dim) = (self.row_numbers(), Vec::new(), 1);
        for start in (0..images.len()).step_by(BATCH) {
            let batch = images.select(&Vec::from_iter(start..images.len().min(start + BATCH)));
            let rows = self.rows_of(&batch, &known, &cx.silent())?;
            let own = encode(&batch.samples(&rows, self.layout())?)?;
            dim = own.ncols();
            codes.extend_from_slice(own.as_slice());
            cx.progress("embedding", start + batch.len(), images.len())?;
        }
        Matrix::new(codes, dim)
    }

    /// The whole path from pixels to codes: `extractor`, these steps, and `metric`.
    pub fn into_encoder(
        self,
        extractor: Option<Arc<dyn Extractor>>,
        metric: Box<dyn Metric>,
    ) -> Result<Encoder> {
        let metric =
            self.steps.into_iter().try_rfold(metric, |rest, step| Chain::join(step, rest))?;
        Encoder::new(extractor, metric.into(), self.mirror.is_some())
    }

    fn layout(&self) -> &Layout {
        self.steps.last().map_or(self.descriptors.layout(), |step| step.code_layout())
    }

    /// The row of each image that has one.
    fn row_numbers(&self) -> HashMap<usize, usize> {
        self.examples.indices.iter().copied().zip(0..).collect()
    }

    fn rows_of(
        &self,
        images: &Examples,
        known: &HashMap<usize, usize>,
        cx: &Context,
    ) -> Result<Matrix> {
        let (mut all, mut missing) = (Matrix::zeros(images.len(), self.layout().dim()), Vec::new());
        for (place, image) in images.indices.iter().enumerate() {
            match known.get(image) {
                Some(&row) => all.row_mut(place).copy_from_slice(self.rows.row(row)),
                None => missing.push(place),
            }
        }
        let mut done = images.len() - missing.len();
        for batch in missing.chunks(BATCH) {
            let rows = self.apply(&images.select(batch), &cx.silent())?;
            batch
                .iter()
                .zip(rows.iter())
                .for_each(|(&at, row)| all.row_mut(at).copy_from_slice(row));
            done += batch.len();
            cx.progress("extracting", done, images.len())?;
        }
        Ok(all)
    }

    fn apply(&self, batch: &Examples, cx: &Context) -> Result<Matrix> {
        let mut rows = average_with_mirror(self.descriptors.of(&batch.indices, cx)?, self.mirror);
        let mut layout = self.descriptors.layout();
        for step in &self.steps {
            rows = step.encode(&batch.samples(&rows, layout)?, Side::Gallery, cx)?;
            layout = step.code_layout();
        }
        Ok(rows)
    }
}
