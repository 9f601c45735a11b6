//! Runs pipelines on many splits of one data set, describing each image once.

use std::sync::Arc;
use std::time::Instant;

use reid_core::{Block, BlockKind, Context, Matrix, Result, Side};
use reid_descriptive::Forstner;
use reid_eval::{Outcome, Subset, Trial};
use reid_features::Dense;
use reid_metric::Euclidean;

use super::descriptors::Descriptors;
use super::examples::Examples;
use super::{Input, Pipeline};
use crate::model::Encoder;

/// A data set, ready for every pipeline that has one descriptor.
#[derive(Debug)]
pub(crate) struct Prepared<'a>(Descriptors<'a>);

impl<'a> Prepared<'a> {
    pub(crate) fn new(pipeline: &Pipeline, input: Input<'a>, cx: &Context) -> Result<Self> {
        Descriptors::new(input, pipeline.extractor.clone())?.kept(cx).map(Self)
    }

    /// What this data set scores without training: the plain distance between the same
    /// descriptors, or between small ones if those were too large to keep.
    pub(crate) fn baseline(&self) -> Pipeline {
        if !self.0.are_at_hand() {
            return Pipeline::new(Dense::color(), Euclidean::new())
                .with_name("euclidean on dense-color");
        }
        let extractor = self.0.extractor.clone();
        let is_spd = |block: &Block| matches!(block.kind(), BlockKind::Spd(_));
        if extractor.as_ref().is_some_and(|own| own.layout().blocks().iter().all(is_spd)) {
            return Pipeline::of(extractor, Arc::new(Forstner::new())).with_name("forstner");
        }
        Pipeline::of(extractor, Arc::new(Euclidean::new())).with_name("euclidean")
    }

    /// Fits `pipeline` on the trial's training images, and encodes its queries and gallery.
    pub(crate) fn run(&self, pipeline: &Pipeline, trial: &Trial, cx: &Context) -> Result<Outcome> {
        let train = trial.train();
        let examples = Examples::new(train.indices(), train.people(), train.cameras());
        let start = Instant::now();
        self.0.spent.take();
        let (encoder, _) = pipeline.fit_labeled(&self.0, &examples, 0.0, cx)?;
        let seconds = start.elapsed().saturating_sub(self.0.spent.get()).as_secs_f64();
        let queries = self.encode(&encoder, trial.queries(), Side::Query, cx)?;
        let gallery = self.encode(&encoder, trial.gallery(), Side::Gallery, cx)?;
        Ok(Outcome::from_codes(encoder.metric().clone(), queries, gallery)
            .with_train_seconds(seconds))
    }

    fn encode(
        &self,
        encoder: &Encoder,
        subset: &Subset,
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        if let (false, Input::Images(dataset)) = (self.0.are_at_hand(), self.0.input) {
            return encoder.embed_dataset(dataset, subset.indices(), subset.cameras(), side, cx);
        }
        let rows = self.0.of(subset.indices(), cx)?;
        encoder.encode(&subset.samples(&rows, &self.0.layout)?, side, cx)
    }
}
