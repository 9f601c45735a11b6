//! A trained model: what turns crops into codes, and compares them.

mod appearance;
#[cfg(any(feature = "onnx", feature = "onnxruntime"))]
mod engine;
mod file;
mod forgetting;
mod site;
mod source;
mod strangers;

use std::sync::Arc;

use reid_calibrate::Calibration;
use reid_core::{
    CameraId, Context, Extractor, ImageView, Label, Matrix, Metric, MetricLearner, Result, Samples,
    Side, TrainingSet,
};
use reid_data::Dataset;
use reid_format::Fingerprint;
use reid_metric::Euclidean;
use reid_metric::training::Encoder;

pub use appearance::Appearance;
pub(crate) use site::Site;

/// A descriptor and a fitted metric. Cloning it is cheap, and threads can share it.
///
/// A [`Pipeline`](crate::Pipeline) trains one, and [`Model::load`] reads one from a file.
#[derive(Debug, Clone)]
pub struct Model {
    name: String,
    encoder: Encoder,
    fingerprint: Fingerprint,
    /// The network that [`for_source`](Self::for_source) named.
    source: Option<String>,
    calibration: Option<Calibration>,
    site: Arc<Site>,
}

impl Model {
    /// A model made of parts that were fitted by hand. Without an extractor it takes embeddings.
    pub fn from_parts(
        extractor: Option<Box<dyn Extractor>>,
        metric: Box<dyn Metric>,
    ) -> Result<Self> {
        Self::new("custom", Encoder::new(extractor.map(Arc::from), metric.into(), false)?)
    }

    /// The plain Euclidean distance on embeddings of `dim` numbers, with no training.
    ///
    /// `network` names what makes them. It is part of the fingerprint, so that a gallery can refuse
    /// the model of another network of the same size.
    pub fn for_embeddings(network: &str, dim: usize) -> Result<Self> {
        let nothing = Matrix::zeros(0, dim);
        let data = TrainingSet::unlabeled(Samples::new(&nothing))?;
        let metric = Euclidean::new().fit(&data, &Context::new())?;
        let model = Self::new(network, Encoder::new(None, metric.into(), false)?)?;
        Ok(Self { fingerprint: model.fingerprint.with_source(network), ..model })
    }

    pub(crate) fn new(name: &str, encoder: Encoder) -> Result<Self> {
        let fingerprint = Fingerprint::of(&encoder)?;
        Ok(Self {
            name: name.to_owned(),
            encoder,
            fingerprint,
            source: None,
            calibration: None,
            site: Arc::default(),
        })
    }

    /// The name of the pipeline that trained it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Identifies the codes that this model makes.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The descriptor, or `None` for a model of ready-made embeddings.
    pub fn extractor(&self) -> Option<&dyn Extractor> {
        self.encoder.extractor().map(Arc::as_ref)
    }

    /// The metric that compares codes.
    pub fn metric(&self) -> &dyn Metric {
        &**self.encoder.metric()
    }

    /// Whether a crop's descriptor is averaged with that of its mirror image.
    pub fn averages_mirror_image(&self) -> bool {
        self.encoder.is_mirrored()
    }

    /// The length of a code.
    pub fn code_dim(&self) -> usize {
        self.metric().code_layout().dim()
    }

    /// One gallery code for each crop.
    pub fn embed(&self, crops: &[ImageView<'_>]) -> Result<Matrix> {
        self.embed_with(crops, &vec![None; crops.len()], Side::Gallery, &Context::new())
    }

    /// One code for each crop, given each crop's camera and the side that it is compared from.
    pub fn embed_with(
        &self,
        crops: &[ImageView<'_>],
        cameras: &[Option<CameraId>],
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        self.encoder.embed(crops, cameras, side, cx)
    }

    /// One code for each image of `dataset`. Only a few hundred images are in memory at a time.
    pub fn embed_dataset(&self, dataset: &Dataset, side: Side, cx: &Context) -> Result<Matrix> {
        self.warn_of_unseen(dataset.labels().as_slice().iter().map(Label::camera), cx);
        let all: Vec<usize> = (0..dataset.len()).collect();
        let load = |batch: &[usize]| dataset.load(batch, &cx.silent());
        self.encoder.embed_loaded(&all, dataset.labels().cameras(), load, side, cx)
    }

    /// One code for each file, read a few hundred at a time. An unreadable file stops it.
    #[cfg(feature = "images")]
    pub fn embed_files(
        &self,
        files: &[reid_data::ImageFile],
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        self.warn_of_unseen(files.iter().map(reid_data::ImageFile::camera), cx);
        let cameras: Vec<_> = files.iter().map(|file| file.camera().map(CameraId::named)).collect();
        let load = |files: &[_]| files.iter().map(reid_data::ImageFile::load).collect();
        self.encoder.embed_loaded(files, &cameras, load, side, cx)
    }

    /// One code for each of your own embeddings.
    pub fn encode(&self, embeddings: &Samples<'_>, side: Side, cx: &Context) -> Result<Matrix> {
        self.encoder.encode(embeddings, side, cx)
    }

    /// The distance from each query code (a row of the result) to each gallery code (a column).
    pub fn distances(
        &self,
        queries: &Samples<'_>,
        gallery: &Samples<'_>,
        cx: &Context,
    ) -> Result<Matrix> {
        self.encoder.distances(queries, gallery, cx)
    }

    /// The index and distance of every candidate, nearest to `query` first.
    ///
    /// This describes all candidates anew. To search the same ones again, keep them in a gallery.
    pub fn rank(
        &self,
        query: ImageView<'_>,
        candidates: &[ImageView<'_>],
    ) -> Result<Vec<(usize, f32)>> {
        let cx = Context::new();
        let query = self.embed_with(&[query], &[None], Side::Query, &cx)?;
        let candidates = self.embed(candidates)?;
        let distances = self.distances(&Samples::new(&query), &Samples::new(&candidates), &cx)?;
        let mut ranking: Vec<_> = distances.into_vec().into_iter().enumerate().collect();
        ranking.sort_by(|a, b| a.1.total_cmp(&b.1));
        Ok(ranking)
    }

    /// How close different people come, if that was measured. The fingerprint does not cover it.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_ref()
    }

    pub(crate) fn with_calibration(mut self, calibration: Option<Calibration>) -> Self {
        self.calibration = calibration;
        self
    }

    pub(crate) fn with_site(self, site: Site) -> Self {
        Self { site: Arc::new(site), ..self }
    }

    pub(crate) fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The same model with a `metric` whose codes still fit its galleries, so the fingerprint stays.
    pub(crate) fn with_metric(self, metric: Box<dyn Metric>) -> Result<Self> {
        Ok(Self { encoder: self.encoder.with_metric(metric)?, ..self })
    }
}
