//! The ways to train a pipeline.

use reid_core::{Error, Labels, Matrix, Result, Role, Samples, TrainingSet};
use reid_data::Dataset;
use reid_eval::LearnedFrom;
use reid_metric::training::Examples;

use super::fitting::{Described, Fitted, ForLinking};
use super::input::Input;
use super::recipe::Pipeline;
use crate::model::Model;

impl Pipeline {
    /// Trains on `dataset`: on the images marked `train` if it has a fixed split, or else on all.
    ///
    /// Where some images name no person, or none does, it learns from tracks: those of different
    /// cameras that match best become pseudo-labels, and those that are named stay certain. An
    /// image with no track is a track of its own. [`Model::joins`] tells what it joined. Where the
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
        Model::new(&self.name, self.recipe.fit(data, &self.cx)?)
    }

    /// The model of a pipeline that learns nothing, such as
    /// [`Preset::Descriptive`](crate::Preset::Descriptive).
    pub fn untrained(&self) -> Result<Model> {
        let Some(extractor) = &self.recipe.extractor else {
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
        let examples =
            Examples { indices, people: labels.people().into(), cameras: labels.cameras().into() };
        let descriptors = input.descriptors(self.recipe.extractor.as_ref())?;
        let Fitted { encoder, calibration, site, described } =
            self.fit((input, &descriptors), &examples, linking)?;
        Ok((
            Model::new(&self.name, encoder)?.with_calibration(calibration).with_site(site),
            described,
        ))
    }

    /// Whether the images at `indices` are learned from as tracks.
    pub(super) fn learns_from_tracks(&self, labels: &Labels, indices: &[usize]) -> bool {
        self.ignores_people
            || indices.iter().any(|&at| labels.as_slice()[at].known_person().is_none())
    }

    /// What tells the pipeline who is who among the images at `indices`.
    pub(crate) fn learns_from(&self, labels: &Labels, indices: &[usize]) -> LearnedFrom {
        let is_named = |&at: &usize| labels.as_slice()[at].known_person().is_some();
        let tunes = self.recipe.network_dim.is_some() && !self.learns_from_tracks(labels, indices);
        match () {
            _ if !self.recipe.needs().labels() && !tunes => LearnedFrom::Nothing,
            _ if self.ignores_people || !indices.iter().any(is_named) => LearnedFrom::Tracks,
            _ if indices.iter().all(is_named) => LearnedFrom::Labels,
            _ => LearnedFrom::LabelsAndTracks,
        }
    }
}
