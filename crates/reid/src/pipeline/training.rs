//! The ways to train a pipeline.

use std::sync::Arc;

use reid_core::{
    Context, Error, Event, Labels, Matrix, MetricLearner, Result, Role, Samples, TrainingSet,
};
use reid_data::Dataset;
use reid_metric::{Chain, tuned};

use super::descriptors::Descriptors;
use super::examples::Examples;
use super::fitted::Fitted;
use super::for_linking::{Described, ForLinking};
use super::input::Input;
use super::network::EVEN_SHARE;
use super::recipe::Pipeline;
use crate::model::{Encoder, Model, average_with_mirror};

/// What tells a pipeline who is who.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Teacher {
    #[default]
    Nobody,
    Tracks,
    Labels,
    LabelsAndTracks,
}

impl Pipeline {
    /// Trains on `dataset`: on the images marked `train` if it has a fixed split, or else on all.
    ///
    /// Where some images name no person, or none does, it learns from tracks: it guesses which
    /// tracks of different cameras show one person, and keeps those that are named as certain. An
    /// image with no track is a track of its own. [`Model::joins`] tells what it guessed. Where the
    /// images have times, it also learns [`TravelTimes`](crate::TravelTimes).
    ///
    /// ```
    /// use reid::{Pipeline, Preset, data::Site};
    ///
    /// let tracks = Site::new().with_people(80).with_cameras(2).with_frames(2).unlabeled()?;
    /// let model = Pipeline::preset(Preset::Fast).train(&tracks)?;
    /// assert!(model.joins().unwrap()[0].count() > 30);
    /// # Ok::<(), reid::Error>(())
    /// ```
    pub fn train(&self, dataset: &Dataset) -> Result<Model> {
        self.train_on(Input::Images(dataset))
    }

    /// Trains on embeddings, one row for each label. A fixed split counts as in
    /// [`train`](Self::train).
    pub fn train_embeddings<'a>(
        &self,
        embeddings: impl Into<reid_core::Rows<'a>>,
        labels: &'a Labels,
    ) -> Result<Model> {
        self.train_on(Input::embeddings(embeddings.into(), labels)?)
    }

    /// Trains on embeddings or descriptors with any supervision, such as pairs.
    pub fn train_samples(&self, data: &TrainingSet<'_>) -> Result<Model> {
        let mut steps = self.centering(data.samples().layout());
        steps.extend(self.shortening());
        let chained = |rest, step| Arc::new(Chain::new(step, rest)) as Arc<dyn MetricLearner>;
        let learner =
            steps.into_iter().rfold(self.for_both(self.learner.clone(), EVEN_SHARE), chained);
        let model = |learner: &dyn MetricLearner, data: &TrainingSet<'_>, is_mirrored| {
            let metric = learner.fit(data, &self.cx)?.into();
            Model::new(&self.name, Encoder::new(self.extractor.clone(), metric, is_mirrored)?)
        };
        let Some(columns) = self.mirror()? else { return model(&*learner, data, false) };
        data.samples().check_dim(columns.len())?;
        let rows = average_with_mirror(data.samples().rows().to_matrix(), Some(columns));
        let mirrored = data.mapped(&rows, data.samples().layout())?;
        // Not `learner`, which beside a network always asks: tuning takes people, and pairs name none.
        if !self.learner.needs().tuning() {
            return model(&*learner, &mirrored, true);
        }
        match tuned(&learner, &[mirrored.clone(), data.clone()], &self.cx)? {
            (0, learner) => model(&*learner, &mirrored, true),
            (_, learner) => model(&*learner, data, false),
        }
    }

    /// The model of a pipeline that learns nothing, such as
    /// [`Preset::Descriptive`](crate::Preset::Descriptive).
    pub fn untrained(&self) -> Result<Model> {
        let Some(extractor) = &self.extractor else {
            return Err(Error::input("a pipeline for embeddings needs some to know their length"));
        };
        let nothing = Matrix::zeros(0, extractor.layout().dim());
        let samples = Samples::new(&nothing).with_layout(extractor.layout())?;
        self.train_samples(&TrainingSet::unlabeled(samples)?)
            .map_err(|error| error.at(format!("`{}` must be trained", self.name)))
    }

    fn train_on(&self, input: Input<'_>) -> Result<Model> {
        Ok(self.train_for(input, None)?.0)
    }

    /// Also gives the codes that `linking` asks for, if it has them at hand.
    pub(crate) fn train_for(
        &self,
        input: Input<'_>,
        linking: Option<ForLinking<'_>>,
    ) -> Result<(Model, Option<Described>)> {
        let share = self.calibration_share;
        if !(0.0..1.0).contains(&share) {
            let problem = format!("must be at least 0 and under 1, not {share}");
            return Err(Error::parameter("calibration_share", problem));
        }
        let labels = input.labels();
        let trains =
            |&at: &usize| labels.as_slice()[at].role().is_none_or(|role| role == Role::Train);
        let indices = Vec::from_iter((0..labels.len()).filter(trains));
        let labels = labels.select(&indices);
        let examples = Examples::new(&indices, labels.people(), labels.cameras());
        let descriptors = Descriptors::new(input, self.extractor.clone())?;
        let mut fitted = self.fit(&descriptors, &examples, share, linking, &self.cx)?;
        let described = fitted.described.take();
        Ok((fitted.into_model(&self.name)?, described))
    }

    /// Whether the images at `indices` are learned from as tracks.
    pub(super) fn learns_from_tracks(&self, labels: &Labels, indices: &[usize]) -> bool {
        self.ignores_people
            || indices.iter().any(|&at| labels.as_slice()[at].known_person().is_none())
    }

    /// What teaches the pipeline among the images at `indices`.
    pub(crate) fn teacher(&self, labels: &Labels, indices: &[usize]) -> Teacher {
        let is_named = |&at: &usize| labels.as_slice()[at].known_person().is_some();
        let tunes = self.network_dim.is_some() && !self.learns_from_tracks(labels, indices);
        match () {
            _ if !self.learner.needs().labels() && !tunes => Teacher::Nobody,
            _ if self.ignores_people || !indices.iter().any(is_named) => Teacher::Tracks,
            _ if indices.iter().all(is_named) => Teacher::Labels,
            _ => Teacher::LabelsAndTracks,
        }
    }

    pub(super) fn fit(
        &self,
        descriptors: &Descriptors<'_>,
        examples: &Examples,
        held_out_share: f64,
        linking: Option<ForLinking<'_>>,
        cx: &Context,
    ) -> Result<Fitted> {
        let all = descriptors.input.labels();
        let mut labels = all.select(&examples.indices);
        if !self.learns_from_tracks(all, &examples.indices) {
            return self.fit_labeled(descriptors, (examples, &labels), held_out_share, cx);
        }
        if self.ignores_people {
            let shared_names;
            (labels, shared_names) = labels.without_people();
            if shared_names > 0 {
                cx.emit(&Event::Warning(&format!(
                    "only the labels tell apart the people of {shared_names} track names; give each \
                     track of a camera a name of its own"
                )));
            }
        }
        self.fit_tracks(descriptors, (&examples.indices, &labels), held_out_share, linking, cx)
    }
}
