//! The path from pixels to codes.

use std::sync::Arc;

use rayon::prelude::*;
use reid_core::{
    CameraId, Context, Error, ErrorKind, Extractor, Image, ImageView, Matrix, Metric, Registry,
    Result, Samples, Side, State,
};
use reid_data::Dataset;

/// Descriptors are far longer than codes, so only this many exist at a time.
const BATCH: usize = 640;

/// All that decides a model's codes.
#[derive(Debug, Clone)]
pub(crate) struct Encoder {
    extractor: Option<Arc<dyn Extractor>>,
    metric: Arc<dyn Metric>,
    mirrored: bool,
}

impl Encoder {
    pub(crate) fn new(
        extractor: Option<Arc<dyn Extractor>>,
        metric: Arc<dyn Metric>,
        mirrored: bool,
    ) -> Result<Self> {
        let takes = metric.input_dim();
        let gives = extractor.as_ref().map_or(takes, |extractor| extractor.layout().dim());
        if gives != takes {
            let message =
                format!("the descriptor has {gives} numbers and the metric takes {takes}");
            return Err(Error::input(message));
        }
        if mirrored && extractor.as_deref().map_or(Ok(None), checked_mirror)?.is_none() {
            return Err(Error::parameter("mirroring", "needs a descriptor that can be mirrored"));
        }
        Ok(Self { extractor, metric, mirrored })
    }

    pub(crate) fn extractor(&self) -> Option<&dyn Extractor> {
        self.extractor.as_deref()
    }

    pub(crate) fn shared_extractor(&self) -> Option<Arc<dyn Extractor>> {
        self.extractor.clone()
    }

    pub(super) fn with_metric(self, metric: Arc<dyn Metric>) -> Result<Self> {
        Self::new(self.extractor, metric, self.mirrored)
    }

    /// The columns with which descriptors are averaged, if they are.
    pub(crate) fn mirror(&self) -> Option<&[usize]> {
        self.extractor().and_then(Extractor::mirrored_columns).filter(|_| self.mirrored)
    }

    pub(crate) fn metric(&self) -> &Arc<dyn Metric> {
        &self.metric
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        self.mirrored
    }

    pub(crate) fn embed(
        &self,
        crops: &[ImageView<'_>],
        cameras: &[Option<CameraId>],
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        self.in_batches(crops, cameras, cx, |crops, cameras| {
            self.embed_batch(crops, cameras, side, &cx.silent())
        })
    }

    /// The codes of the images at `indices`, whose cameras are `cameras`.
    pub(crate) fn embed_dataset(
        &self,
        dataset: &Dataset,
        indices: &[usize],
        cameras: &[Option<CameraId>],
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        self.embed_loaded(indices, cameras, |batch| dataset.load(batch, &cx.silent()), side, cx)
    }

    /// The codes of the images that `load` gives for `items`.
    pub(super) fn embed_loaded<T>(
        &self,
        items: &[T],
        cameras: &[Option<CameraId>],
        load: impl Fn(&[T]) -> Result<Vec<Image>>,
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        self.in_batches(items, cameras, cx, |batch, cameras| {
            let images = load(batch)?;
            let crops: Vec<_> = images.iter().map(Image::view).collect();
            self.embed_batch(&crops, cameras, side, &cx.silent())
        })
    }

    /// The codes of images, from their descriptors.
    pub(crate) fn encode(
        &self,
        descriptors: &Samples<'_>,
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        if !self.mirrored {
            return self.metric.encode(descriptors, side, cx);
        }
        descriptors.check_dim(self.metric.input_dim())?;
        let rows = average_with_mirror(descriptors.rows().to_matrix(), self.mirror());
        self.metric.encode(&descriptors.mapped(&rows, descriptors.layout())?, side, cx)
    }

    fn in_batches<T>(
        &self,
        items: &[T],
        cameras: &[Option<CameraId>],
        cx: &Context,
        embed: impl Fn(&[T], &[Option<CameraId>]) -> Result<Matrix>,
    ) -> Result<Matrix> {
        if cameras.len() != items.len() {
            let (cameras, crops) = (cameras.len(), items.len());
            return Err(Error::input(format!("there are {cameras} cameras for {crops} crops")));
        }
        let mut codes = Matrix::zeros(0, self.metric.code_layout().dim());
        for (batch, cameras) in items.chunks(BATCH).zip(cameras.chunks(BATCH)) {
            codes.append(embed(batch, cameras)?.view())?;
            cx.progress("embedding", codes.nrows(), items.len())?;
        }
        Ok(codes)
    }

    fn embed_batch(
        &self,
        crops: &[ImageView<'_>],
        cameras: &[Option<CameraId>],
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        let extractor = self.extractor().ok_or_else(|| {
            let message = "this model was trained on embeddings, so it cannot take images";
            Error::new(ErrorKind::Unsupported, message)
        })?;
        let descriptors = extractor.extract(crops, cx)?;
        let descriptors =
            Samples::new(&descriptors).with_layout(extractor.layout())?.with_cameras(cameras)?;
        self.encode(&descriptors, side, cx)
    }

    pub(super) fn to_state(&self) -> Result<State> {
        let state = State::new("encoder", 1).with_parameter("mirrored", self.mirrored);
        let state = state.with_child(self.metric.to_state()?);
        Ok(match &self.extractor {
            Some(extractor) => state.with_child(extractor.to_state()?),
            None => state,
        })
    }

    pub(super) fn from_state(state: &State, registry: &Registry) -> Result<Self> {
        state.check("encoder", 1)?;
        let metric = registry.load_metric(state.child(0)?)?;
        let extractor = state.children().get(1).map(|part| registry.load_extractor(part));
        let extractor = extractor.transpose()?.map(Arc::from);
        Self::new(extractor, metric.into(), state.parameter("mirrored")?)
            .map_err(|error| state.damaged(error))
    }
}

/// The extractor's mirrored columns, once they are known to be swaps of its own columns.
pub(crate) fn checked_mirror(extractor: &dyn Extractor) -> Result<Option<&[usize]>> {
    let Some(columns) = extractor.mirrored_columns() else { return Ok(None) };
    let (count, dim) = (columns.len(), extractor.layout().dim());
    let unpaired = (0..count).find(|&column| columns.get(columns[column]) != Some(&column));
    let problem = match unpaired {
        _ if count != dim => format!("has {count} entries for {dim} columns"),
        Some(column) => format!("does not bring column {column} back when it is applied twice"),
        None => return Ok(Some(columns)),
    };
    Err(Error::input(format!("the descriptor's `mirrored_columns` {problem}")))
}

/// Each descriptor averaged with that of its mirror image, if `mirrored_columns` is given.
pub(crate) fn average_with_mirror(mut rows: Matrix, mirrored_columns: Option<&[usize]>) -> Matrix {
    let Some(columns) = mirrored_columns else { return rows };
    // Mirroring twice changes nothing, so columns move in pairs.
    let pairs: Vec<_> = columns.iter().copied().enumerate().filter(|(a, b)| a < b).collect();
    rows.as_mut_slice().par_chunks_mut(columns.len()).with_min_len(16).for_each(|row| {
        for &(a, b) in &pairs {
            let mean = 0.5 * (row[a] + row[b]);
            (row[a], row[b]) = (mean, mean);
        }
    });
    rows
}
