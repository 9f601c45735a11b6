//! Joins a network's embedding to a pipeline's descriptor.

use std::sync::Arc;

use reid_core::{Extractor, MetricLearner};
use reid_features::Concat;
use reid_metric::{BesideEmbedding, Chain, Euclidean, ExceptEmbedding, Pca, UnitLength};

use super::recipe::Pipeline;

type Learner = Arc<dyn MetricLearner>;

impl Pipeline {
    /// Joins the embedding of `network` to the descriptor. The learner is fitted to each apart, and
    /// training weighs one against the other, with labels or without. If the network alone does far
    /// worse than the descriptor, as it does after the wrong preprocessing, the observer is warned.
    ///
    /// A preset gains [camera means](Self::with_camera_means). In a pipeline
    /// [for embeddings](Self::for_embeddings), the network becomes the whole descriptor.
    #[must_use]
    pub fn with_network(mut self, network: impl Extractor) -> Self {
        let Some(descriptor) = self.extractor.take() else {
            return Self { extractor: Some(Arc::new(network)), ..self };
        };
        self.network_dim = Some(network.layout().dim());
        self.extractor = Some(Arc::new(Concat::new().with(descriptor, 1.0).with(network, 1.0)));
        self.has_camera_means |= self.preset.is_some();
        self.name.push_str(" + network");
        self
    }

    /// The principal components that were asked for.
    pub(super) fn shortening(&self) -> Option<Learner> {
        self.pca.map(|dim| self.for_descriptor(Arc::new(Pca::new(dim))))
    }

    /// The step with which the learner shortens the descriptors of a large training set.
    pub(super) fn reduction(&self) -> Option<Learner> {
        self.learner.reduction().map(|step| self.for_descriptor(step.into()))
    }

    fn for_descriptor(&self, step: Learner) -> Learner {
        match self.network_dim {
            Some(dim) => Arc::new(ExceptEmbedding::new(step, dim)),
            None => step,
        }
    }

    /// `learner` for rows that may end in an embedding, which has `share` of the distance until it
    /// is tuned.
    pub(super) fn for_both(&self, learner: Learner, share: f64) -> Learner {
        let Some(dim) = self.network_dim else { return learner };
        let of_embedding: Learner = match self.pca {
            _ if learner.needs().raw_descriptors() => Arc::new(UnitLength::new()),
            Some(dim) => Arc::new(Chain::new(Pca::new(dim), learner.clone())),
            None => learner.clone(),
        };
        Arc::new(BesideEmbedding::new([learner, of_embedding], dim).with_share(share))
    }

    /// The distance that learns nothing, of which an embedding has `share`.
    pub(super) fn plain(&self, share: f64) -> Learner {
        let plain: Learner = Arc::new(Euclidean::new());
        match self.network_dim {
            Some(dim) => {
                Arc::new(BesideEmbedding::new([plain.clone(), plain], dim).with_share(share))
            }
            None => plain,
        }
    }
}

/// The network's share where nothing tells a better one.
pub(super) const EVEN_SHARE: f64 = 0.5;
