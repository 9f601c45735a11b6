//! The second stage on a benchmark.

use rayon::prelude::*;
use reid_boost::refining::SecondStage;
use reid_core::{Context, Image, Matrix, Result, Sample, Side};
use reid_data::Dataset;
use reid_eval::{Method, Outcome, Trial};

use super::TwoStage;
use crate::Model;

/// Gallery images that are in memory at a time.
const LOADED_IMAGES: usize = 256;

impl TwoStage {
    /// Answers trials on `dataset` by refining, for each query, the ranking that `model` gives.
    ///
    /// Nothing is fitted to the training people, and no query sees another. The trial says which
    /// frames belong to a query, and pools the gallery's frames itself.
    pub fn method<'a>(&self, model: &Model, dataset: &'a Dataset) -> impl Method + use<'a> {
        let (stage, model) = (self.stage.after(model.extractor()), model.clone());
        move |trial: &Trial, cx: &Context| answer(&stage, &model, dataset, trial, &cx.silent())
    }
}

fn answer(
    stage: &SecondStage,
    model: &Model,
    data: &Dataset,
    trial: &Trial,
    cx: &Context,
) -> Result<Outcome> {
    let (queries, gallery) = (trial.queries(), trial.gallery());
    stage.validate(gallery.len())?;
    let (mut codes, mut features) =
        (Matrix::zeros(0, model.code_dim()), stage.pool.extract(&[], cx)?);
    let cameras = gallery.cameras().chunks(LOADED_IMAGES);
    for (indices, cameras) in gallery.indices().chunks(LOADED_IMAGES).zip(cameras) {
        let images = data.load(indices, cx)?;
        let crops: Vec<_> = images.iter().map(Image::view).collect();
        codes.append(model.embed_with(&crops, cameras, Side::Gallery, cx)?.view())?;
        features.append(stage.pool.extract(&crops, cx)?.view())?;
    }
    let codes = gallery.samples(&codes, model.metric().code_layout())?;

    let mut costs = Matrix::zeros(queries.len(), gallery.len());
    let rows = costs.as_mut_slice().par_chunks_mut(gallery.len().max(1));
    rows.enumerate().try_for_each(|(query, row)| -> Result<()> {
        let (crop, camera) =
            (data.load(&[queries.indices()[query]], cx)?, queries.cameras()[query]);
        let code = model.embed_with(&[crop[0].view()], &[camera], Side::Query, cx)?;
        model.metric().distances(Sample::new(code.row(0)).with_camera(camera), &codes, row)?;
        let track = data.load(&SecondStage::query_frames(trial.query_track(query)), cx)?;
        row.copy_from_slice(&stage.costs(&track, &features, row, cx)?);
        Ok(())
    })?;
    Ok(Outcome::from_distances(costs))
}
