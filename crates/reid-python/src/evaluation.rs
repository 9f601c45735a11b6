//! Measuring pipelines and distances.

use std::path::PathBuf;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use reid::{Comparison, Result};

use crate::arrays::rows;
use crate::data::{Data, Row, labels_of};
use crate::recipe::Recipe;
use crate::work::{Progress, run};

/// The protocol, the splits' file, the trials, the re-ranker, and whether times count.
type Plan = (Option<String>, Option<PathBuf>, Option<usize>, Option<String>, bool);

/// The command's JSON.
#[pyfunction]
pub(crate) fn evaluate(
    py: Python<'_>,
    data: &Data,
    recipe: Recipe,
    plan: Plan,
    progress: Progress<'_>,
) -> PyResult<String> {
    run(py, progress, |cx| {
        let pipelines = [recipe.pipeline(data.has_embeddings(), &cx)?];
        let oddities = data.warn_of_embeddings(recipe.unit_length, &cx);
        let compare = |comparison: Comparison<'_>| {
            planned(comparison, &plan)?
                .with_context(cx.clone().with_seed(recipe.seed))
                .run(&pipelines)
        };
        let scores = data.visit(
            &cx,
            |crops| compare(Comparison::new(crops)),
            |rows, labels| compare(Comparison::of_embeddings(rows, labels)?),
        )?;
        let read = data.reading.iter().flat_map(|reading| reading.warnings());
        let warnings = Vec::from_iter(read.chain(&oddities).chain(scores.warnings()).cloned());
        let reading = data.reading.as_ref().map(|own| (own.layout(), own.tracks(), own.left_out()));
        Ok(scores.to_json(reading, &warnings))
    })
}

fn planned<'a>(mut comparison: Comparison<'a>, plan: &Plan) -> Result<Comparison<'a>> {
    let (protocol, splits, trials, reranker, uses_time) = plan;
    if let Some(name) = protocol {
        comparison = comparison.with_protocol(name.parse()?);
    }
    if let Some(path) = splits {
        comparison = comparison.with_splits(reid::data::read_splits(path)?);
    }
    if let Some(name) = reranker {
        comparison = comparison.with_reranker(name.parse::<reid::eval::Reranker>()?);
    }
    let comparison = trials.iter().copied().fold(comparison, Comparison::with_trials);
    Ok(if *uses_time { comparison.with_time() } else { comparison })
}

/// The matching rates, mAP and the number of queries that were skipped.
#[pyfunction]
pub(crate) fn score(
    py: Python<'_>,
    distances: PyReadonlyArray2<'_, f32>,
    queries: Vec<Row>,
    gallery: Vec<Row>,
) -> PyResult<(Vec<f64>, f64, usize)> {
    let distances = rows(&distances)?;
    let scores = run(py, None, |cx| {
        reid::eval::score_distances(distances, &labels_of(queries), &labels_of(gallery), &cx)
    })?;
    Ok((scores.cmc().to_vec(), scores.map().mean(), scores.skipped_queries()))
}
