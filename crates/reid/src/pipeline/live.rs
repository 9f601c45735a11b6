//! Trains a pipeline on descriptors that a linker has gathered.

use reid_core::{
    Label, Labels, Layout, Matrix, MetricLearner, Result, Samples, Tracklet, TrainingSet,
};
use reid_metric::Euclidean;
use reid_metric::training::{Descriptors, Encoder, Examples};

use super::fitting::ForLinking;
use super::input::Input;
use super::preset::Preset;
use super::recipe::Pipeline;
use crate::model::Model;

impl Pipeline {
    /// The name of a model whose codes are still descriptors.
    pub(crate) const UNTRAINED: &str = "untrained descriptors";

    /// The default learner for the descriptor of `model`.
    pub(crate) fn for_descriptors_of(model: &Model) -> Self {
        let mut pipeline = Self::preset(Preset::Fast);
        pipeline.recipe.extractor = model.encoder().extractor().cloned();
        pipeline
    }

    /// A model whose codes are this pipeline's descriptors, or embeddings of `dim` numbers.
    pub(crate) fn descriptor_model(&self, dim: usize) -> Result<Model> {
        let extractor = self.recipe.extractor.clone();
        let layout = extractor.as_ref().map_or(Layout::vector(dim), |own| own.layout().clone());
        let nothing = Matrix::zeros(0, layout.dim());
        let data = TrainingSet::unlabeled(Samples::new(&nothing).with_layout(&layout)?)?;
        let can_mirror = extractor.as_ref().is_some_and(|own| own.mirrored_columns().is_some());
        let (metric, is_mirrored) =
            (Euclidean::new().fit(&data, &self.cx)?, can_mirror && self.recipe.needs().mirroring());
        Model::new(Self::UNTRAINED, Encoder::new(extractor, metric.into(), is_mirrored)?)
    }

    /// Trains on `tracklets` whose codes are descriptors, and of which each may be in a sure group.
    pub(crate) fn train_tracklets(
        &self,
        tracklets: &[Tracklet],
        sure_groups: Option<&[usize]>,
    ) -> Result<Model> {
        let label = |(at, own): (usize, &Tracklet)| {
            // A tracker's track may show several people, but a sure group does not.
            let track = sure_groups.map_or(own.track(), |groups| groups[at]);
            let label = Label::unnamed().with_camera(own.camera()).with_track(track.to_string());
            own.span()
                .into_iter()
                .fold(label, |label, span| label.with_time(span.start().seconds()))
        };
        let labels = Labels::from_iter(tracklets.iter().enumerate().map(label));
        let dim = tracklets.first().map_or(1, |own| own.code().len());
        let rows = Matrix::new(Vec::from_iter(tracklets.iter().map(Tracklet::code)).concat(), dim)?;
        let descriptors = match &self.recipe.extractor {
            Some(extractor) => Descriptors::of_rows(rows.view(), extractor.layout().clone()),
            None => Descriptors::of_embeddings(rows.view()),
        };
        let examples = Examples::of(&labels, &Vec::from_iter(0..labels.len()));
        let (input, linking) = (
            Input::Embeddings(rows.view(), &labels),
            ForLinking { images: &[], sure_groups, unclear: &[] },
        );
        let fitted = self.fit((input, &descriptors), &examples, Some(linking))?;
        Ok(Model::new(&self.name, fitted.encoder)?.with_site(fitted.site))
    }
}
