//! A trial's distances, a few queries at a time.

use std::borrow::Cow;
use std::ops::Range;

use reid_core::{Context, Error, Metric, Result, Rows, Samples};
use reid_linalg::distance_matrix;

use crate::{Pooling, Trial};

/// Where the distances between a trial's images come from.
#[derive(Debug)]
pub(crate) enum Source<'a> {
    Distances(Rows<'a>),
    Codes { metric: &'a dyn Metric, queries: Samples<'a>, gallery: Samples<'a> },
}

impl<'a> Source<'a> {
    pub(crate) fn from_distances(distances: Rows<'a>, trial: &Trial) -> Result<Self> {
        let (rows, columns) = (distances.nrows(), distances.ncols());
        let (queries, gallery) = (trial.queries().len(), trial.gallery().len());
        if (rows, columns) != (queries, gallery) {
            return Err(Error::input(format!(
                "there are {rows} × {columns} distances for {queries} queries and {gallery} gallery \
                 images"
            )));
        }
        Ok(Self::Distances(distances))
    }

    /// The distances from a run of query images to every gallery image, row after row.
    pub(crate) fn images(&self, run: Range<usize>, cx: &Context) -> Result<Cow<'a, [f32]>> {
        Ok(match self {
            Self::Distances(distances) => distances.slice(run).as_slice().into(),
            Self::Codes { metric, queries, gallery } => {
                distance_matrix(*metric, &queries.slice(run), gallery, cx)?.into_vec().into()
            }
        })
    }

    /// The same between entries, which are tracks if the trial pools frames.
    pub(super) fn entries(
        &self,
        trial: &Trial,
        run: Range<usize>,
        cx: &Context,
    ) -> Result<Cow<'a, [f32]>> {
        let Some(pooling) = trial.pooling() else { return self.images(run, cx) };
        let mut pooled = Vec::new();
        for query in &trial.queries().entries()[run] {
            let distances = self.images(query.clone(), cx)?;
            let rows = distances.chunks_exact(trial.gallery().len());
            // Taking the least distance would hide a NaN.
            for (frame, row) in query.clone().zip(rows.clone()) {
                check_finite(trial.queries().indices()[frame], row)?;
            }
            pooled.extend(trial.gallery().entries().iter().map(|track| {
                let pairs = rows.clone().flat_map(|row| &row[track.clone()]).copied();
                match pooling {
                    Pooling::BestOfFive => pairs.fold(f32::INFINITY, f32::min),
                    Pooling::Mean => {
                        let count = query.len() * track.len();
                        (pairs.map(f64::from).sum::<f64>() / count as f64) as f32
                    }
                }
            }));
        }
        Ok(pooled.into())
    }
}

pub(super) fn check_finite(query_image: usize, row: &[f32]) -> Result<()> {
    match row.iter().position(|distance| !distance.is_finite()) {
        None => Ok(()),
        Some(column) => Err(Error::input(format!(
            "query image {query_image} has the distance {} in column {column} (counting from 0); \
             distances must be finite",
            row[column]
        ))),
    }
}
