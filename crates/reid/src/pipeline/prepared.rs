//! Runs pipelines on many splits of one data set, describing each image once.

use std::sync::Arc;
use std::time::Instant;

use reid_core::{Block, BlockKind, Context, Error, Labels, Matrix, Result, Rows, Side};
use reid_data::Dataset;
use reid_descriptive::Forstner;
use reid_eval::{Outcome, Subset, Trial};
use reid_features::Dense;
use reid_metric::Euclidean;

use super::{Descriptors, Pipeline};
use crate::model::Encoder;

/// Descriptors that take more memory than this are made when needed, and not kept.
const MAX_KEPT_BYTES: usize = 2 << 30;

/// Labeled images, or labeled embeddings.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Input<'a> {
    Images(&'a Dataset),
    Embeddings(Rows<'a>, &'a Labels),
}

impl<'a> Input<'a> {
    pub(crate) fn embeddings(rows: Rows<'a>, labels: &'a Labels) -> Result<Self> {
        if rows.nrows() != labels.len() {
            let (rows, labels) = (rows.nrows(), labels.len());
            return Err(Error::input(format!("there are {rows} embeddings for {labels} labels")));
        }
        rows.check_finite().map_err(|error| error.at("embeddings"))?;
        Ok(Self::Embeddings(rows, labels))
    }

    pub(crate) fn labels(self) -> &'a Labels {
        match self {
            Self::Images(dataset) => dataset.labels(),
            Self::Embeddings(_, labels) => labels,
        }
    }
}

/// A data set, ready for every pipeline that has one descriptor.
#[derive(Debug)]
pub(crate) struct Prepared<'a> {
    input: Input<'a>,
    pipeline: Pipeline,
    kept: Option<Descriptors>,
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(pipeline: &Pipeline, input: Input<'a>, cx: &Context) -> Result<Self> {
        let all: Vec<usize> = (0..input.labels().len()).collect();
        let dim = pipeline.extractor.as_ref().map_or(0, |extractor| extractor.layout().dim());
        let fits = all.len() * dim * size_of::<f32>() <= MAX_KEPT_BYTES;
        let kept = fits.then(|| Descriptors::of(pipeline, input, &all, cx)).transpose()?;
        Ok(Self { input, pipeline: pipeline.clone(), kept })
    }

    /// What this data set scores without training: the plain distance between the same
    /// descriptors, or between small ones if those were too large to keep.
    pub(crate) fn baseline(&self) -> Pipeline {
        if self.kept.is_none() {
            return Pipeline::new(Dense::color(), Euclidean::new())
                .with_name("euclidean on dense-color");
        }
        let extractor = self.pipeline.extractor.clone();
        let is_spd = |block: &Block| matches!(block.kind(), BlockKind::Spd(_));
        if extractor.as_ref().is_some_and(|own| own.layout().blocks().iter().all(is_spd)) {
            return Pipeline::of(extractor, Arc::new(Forstner::new())).with_name("forstner");
        }
        Pipeline::of(extractor, Arc::new(Euclidean::new())).with_name("euclidean")
    }

    /// Fits `pipeline` on the trial's training images, and encodes its queries and gallery.
    pub(crate) fn run(&self, pipeline: &Pipeline, trial: &Trial, cx: &Context) -> Result<Outcome> {
        let train = trial.train();
        let descriptors = self.describe(train, cx)?;
        let start = Instant::now();
        let encoder = pipeline.fit(&descriptors, train.people(), train.cameras(), cx)?;
        let seconds = start.elapsed().as_secs_f64();
        drop(descriptors);
        let queries = self.encode(&encoder, trial.queries(), Side::Query, cx)?;
        let gallery = self.encode(&encoder, trial.gallery(), Side::Gallery, cx)?;
        Ok(Outcome::from_codes(encoder.metric().clone(), queries, gallery)
            .with_train_seconds(seconds))
    }

    fn describe(&self, subset: &Subset, cx: &Context) -> Result<Descriptors> {
        match &self.kept {
            Some(kept) => Ok(kept.select(subset.indices())),
            None => Descriptors::of(&self.pipeline, self.input, subset.indices(), cx),
        }
    }

    fn encode(
        &self,
        encoder: &Encoder,
        subset: &Subset,
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        if let (None, Input::Images(dataset)) = (&self.kept, self.input) {
            return encoder.embed_dataset(dataset, subset.indices(), subset.cameras(), side, cx);
        }
        encoder.encode(&self.describe(subset, cx)?.samples(subset.cameras())?, side, cx)
    }
}
