//! The path from pixels to codes.

use std::sync::Arc;

use reid_core::{
    CameraId, Component, Context, Error, ErrorKind, Extractor, Image, ImageView, Matrix, Metric,
    Registry, Result, Samples, Side, State, TrainingSet,
};
use reid_linalg::distance_matrix;

use super::mirror::{average_with_mirror, checked_mirror};

/// Descriptors are far longer than codes, so only this many exist at a time.
const BATCH: usize = 640;

/// All that decides a model's codes.
#[derive(Debug, Clone)]
pub struct Encoder {
    extractor: Option<Arc<dyn Extractor>>,
    metric: Arc<dyn Metric>,
    mirrored: bool,
}

impl Encoder {
    /// Fails if the parts do not fit each other. Without an extractor it takes embeddings.
    pub fn new(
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

    /// The descriptor, or `None` if it takes embeddings.
    pub fn extractor(&self) -> Option<&Arc<dyn Extractor>> {
        self.extractor.as_ref()
    }

    /// The metric, with the steps before it.
    pub fn metric(&self) -> &Arc<dyn Metric> {
        &self.metric
    }

    /// Whether a crop's descriptor is averaged with that of its mirror image.
    pub fn is_mirrored(&self) -> bool {
        self.mirrored
    }

    /// The same with another metric, which must take the same descriptors.
    pub fn with_metric(self, metric: Box<dyn Metric>) -> Result<Self> {
        Self::new(self.extractor, metric.into(), self.mirrored)
    }

    /// Its metric with means for the cameras of `descriptors` that have none yet.
    pub fn adapted_metric(&self, descriptors: &TrainingSet<'_>) -> Result<Box<dyn Metric>> {
        let samples = descriptors.samples();
        samples.check_dim(self.metric.input_dim())?;
        let rows = average_with_mirror(samples.rows().to_matrix(), self.mirror());
        self.metric.with_camera_means(&descriptors.mapped(&rows, samples.layout())?)
    }

    /// One code for each crop, given each crop's camera.
    pub fn embed(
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

    /// The codes of the images that `load` gives for `items`, a few hundred at a time.
    pub fn embed_loaded<T>(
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
    pub fn encode(&self, descriptors: &Samples<'_>, side: Side, cx: &Context) -> Result<Matrix> {
        if !self.mirrored {
            return self.metric.encode(descriptors, side, cx);
        }
        descriptors.check_dim(self.metric.input_dim())?;
        let rows = average_with_mirror(descriptors.rows().to_matrix(), self.mirror());
        self.metric.encode(&descriptors.mapped(&rows, descriptors.layout())?, side, cx)
    }

    /// The distance from each query code (a row of the result) to each gallery code (a column).
    pub fn distances(
        &self,
        queries: &Samples<'_>,
        gallery: &Samples<'_>,
        cx: &Context,
    ) -> Result<Matrix> {
        let gallery = gallery.clone().with_layout(self.metric.code_layout())?;
        distance_matrix(&*self.metric, queries, &gallery, cx)
    }

    /// Reads the saved form.
    pub fn from_state(state: &State, registry: &Registry) -> Result<Self> {
        state.check("encoder", 1)?;
        let metric = registry.load_metric(state.child(0)?)?;
        let extractor = state.children().get(1).map(|part| registry.load_extractor(part));
        let extractor = extractor.transpose()?.map(Arc::from);
        Self::new(extractor, metric.into(), state.parameter("mirrored")?)
            .map_err(|error| state.damaged(error))
    }

    /// The columns with which descriptors are averaged, if they are.
    fn mirror(&self) -> Option<&[usize]> {
        self.extractor.as_deref().and_then(Extractor::mirrored_columns).filter(|_| self.mirrored)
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
}

impl Component for Encoder {
    fn to_state(&self) -> Result<State> {
        let state = State::new("encoder", 1).with_parameter("mirrored", self.mirrored);
        let state = state.with_child(self.metric.to_state()?);
        Ok(match &self.extractor {
            Some(extractor) => state.with_child(extractor.to_state()?),
            None => state,
        })
    }
}
