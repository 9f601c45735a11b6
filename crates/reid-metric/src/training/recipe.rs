//! A learner with the steps around it.

use std::sync::Arc;

use reid_core::{
    Component, Context, Extractor, Layout, Metric, MetricLearner, Needs, Result, TrainingSet,
};

use super::Learner;
use super::mirror::checked_mirror;
use crate::composite::{BesideEmbedding, ExceptEmbedding};
use crate::{
    CameraCentering, Chain, Euclidean, GroupCentering, Pca, PerBand, RandomizedPca, UnitLength,
};

/// A descriptor, a learner, and the steps between them. Cloning it is cheap.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// The descriptor, or `None` for embeddings that were made elsewhere.
    pub extractor: Option<Arc<dyn Extractor>>,
    /// The columns at the end of a descriptor that a network fills, if it does not fill all. The
    /// learner is then fitted to each part apart.
    pub network_dim: Option<usize>,
    /// Whether only the direction of a descriptor counts.
    pub has_unit_length: bool,
    /// Whether its camera's mean is taken from each descriptor.
    pub has_camera_means: bool,
    /// The most principal components that the learner sees.
    pub pca: Option<usize>,
    /// What learns the metric.
    pub learner: Arc<dyn MetricLearner>,
}

impl Recipe {
    /// `learner` on the descriptors of `extractor`, with only the steps that those two ask for.
    pub fn new(extractor: Option<Arc<dyn Extractor>>, learner: Arc<dyn MetricLearner>) -> Self {
        let (network_dim, pca) = (None, None);
        Self {
            extractor,
            network_dim,
            has_unit_length: false,
            has_camera_means: false,
            pca,
            learner,
        }
    }

    /// What the learner asks for.
    pub fn needs(&self) -> Needs {
        self.learner.needs()
    }

    /// The learner for pseudo-labels. A network, if there is one, makes up `share` of the distance.
    pub fn for_pseudo_labels(&self, share: f64) -> Arc<dyn MetricLearner> {
        self.with_network(self.learner.for_guesses().map_or(self.learner.clone(), Arc::from), share)
    }

    /// The same for sure groups.
    pub fn for_sure_groups(&self, share: f64) -> Arc<dyn MetricLearner> {
        let learner = self.learner.for_sure_groups().map_or(self.learner.clone(), Arc::from);
        self.with_network(learner, share)
    }

    /// The same for the Euclidean distance, which learns nothing.
    pub fn euclidean(&self, share: f64) -> Arc<dyn MetricLearner> {
        let euclidean: Learner = Arc::new(Euclidean::new());
        let Some(dim) = self.network_dim else { return euclidean };
        Arc::new(BesideEmbedding::new([euclidean.clone(), euclidean], dim).with_share(share))
    }

    /// A learner that needs no labels: half-whitened principal components of each band and of a
    /// network's embedding. The whitening keeps the commonest looks from deciding everything.
    pub fn unsupervised(&self, layout: &Layout) -> Arc<dyn MetricLearner> {
        let pca = |dim| RandomizedPca::new(dim).with_whitening(0.5);
        let has_bands = layout.blocks().len() > 1 + usize::from(self.network_dim.is_some());
        let bands = PerBand::new(pca(if has_bands { 300 } else { 1024 })).with_balancing(false);
        let Some(dim) = self.network_dim else { return Arc::new(bands) };
        Arc::new(BesideEmbedding::new([Arc::new(bands), Arc::new(pca(256))], dim))
    }

    /// `learner` for rows that may end in a network's embedding, which makes up `share` of the
    /// distance until it is tuned.
    pub(super) fn with_network(&self, learner: Learner, share: f64) -> Learner {
        let Some(dim) = self.network_dim else { return learner };
        let of_embedding: Learner = match self.pca {
            _ if learner.needs().raw_descriptors() => Arc::new(UnitLength::new()),
            Some(dim) => Arc::new(Chain::new(Pca::new(dim), learner.clone())),
            None => learner.clone(),
        };
        Arc::new(BesideEmbedding::new([learner, of_embedding], dim).with_share(share))
    }

    /// The descriptor's mirrored columns, if it has them and the learner asks for them.
    pub(super) fn mirror(&self) -> Result<Option<&[usize]>> {
        let extractor = self.extractor.as_deref().filter(|_| self.needs().mirroring());
        extractor.map_or(Ok(None), checked_mirror)
    }

    /// The steps, if any, that center descriptors of `layout` for the learner.
    pub(super) fn centering(&self, layout: &Layout) -> Vec<Learner> {
        let has_groups = layout.blocks().iter().any(|block| block.centered_length().is_some());
        let scales = self.has_unit_length && !has_groups && self.network_dim.is_none();
        let centering: Learner = match () {
            _ if self.needs().raw_descriptors() => return vec![],
            _ if self.has_camera_means => Arc::new(CameraCentering::new()),
            _ if has_groups => Arc::new(GroupCentering::new()),
            _ if scales => Arc::new(UnitLength::new()),
            _ => return vec![],
        };
        if scales { vec![Arc::new(Scaling), centering] } else { vec![centering] }
    }

    /// The step that keeps the principal components that were asked for.
    pub(super) fn pca_step(&self) -> Option<Learner> {
        self.pca.map(|dim| self.except_network(Arc::new(Pca::new(dim))))
    }

    /// The step with which the learner shortens the descriptors of a large training set.
    pub(super) fn reduction(&self) -> Option<Learner> {
        self.learner.reduction().map(|step| self.except_network(step.into()))
    }

    fn except_network(&self, step: Learner) -> Learner {
        match self.network_dim {
            Some(dim) => Arc::new(ExceptEmbedding::new(step, dim)),
            None => step,
        }
    }
}

/// Scales rows to unit length uncentered, so that a long one cannot spoil the mean of the next step.
#[derive(Debug)]
struct Scaling;

impl Component for Scaling {}

impl MetricLearner for Scaling {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        UnitLength::new().fit(&TrainingSet::unlabeled(data.samples().slice(0..0))?, cx)
    }
}
