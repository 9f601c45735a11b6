//! Brings a trained model up to date with new tracks.

use reid_calibrate::Calibration;
use reid_core::{Context, Labels, Result, Rows, Samples, Side};
use reid_data::Dataset;
use reid_linalg::strided;

use super::fitting::or_warn;
use super::input::Input;
use super::tracked::Tracked;
use crate::model::Model;

/// A camera's mean is taken over one frame of each of this many tracks.
const TRACKS_PER_MEAN: usize = 1000;

impl Model {
    /// The same model, with means for the cameras of `tracks` that it [lacks](Self::lacks_camera),
    /// and calibrated anew on the tracks that one camera sees at once. No labels are needed.
    ///
    /// If too few are seen at once, the old calibration stays, with a warning; if there is no new
    /// camera either, it fails. The fingerprint stays, but the new cameras' codes change: for a model
    /// that has a gallery, use [`Gallery::adapt`](crate::Gallery::adapt).
    pub fn adapted(self, tracks: &Dataset, cx: &Context) -> Result<Self> {
        self.adapted_to(Input::Images(tracks), cx)
    }

    /// As [`adapted`](Self::adapted), for a model of embeddings: one row for each label.
    pub fn adapted_to_embeddings<'a>(
        self,
        embeddings: impl Into<Rows<'a>>,
        labels: &'a Labels,
        cx: &Context,
    ) -> Result<Self> {
        self.adapted_to(Input::embeddings(embeddings.into(), labels)?, cx)
    }

    fn adapted_to(mut self, input: Input<'_>, cx: &Context) -> Result<Self> {
        let labels = input.labels();
        let descriptors = input.descriptors(self.encoder().extractor())?;
        let tracked = Tracked::new(input, &Vec::from_iter(0..labels.len()), labels, cx)?;
        let Tracked { timeline, examples } = &tracked;

        let mut has_new_camera = false;
        for (camera, name) in timeline.cameras.iter().enumerate() {
            if name.is_empty() || !self.lacks_camera(name) {
                continue;
            }
            let own = timeline.tracks.iter().zip(&timeline.frames);
            let own = own.filter(|(track, _)| track.camera == camera);
            let places = Vec::from_iter(own.map(|(_, frames)| frames[frames.len() / 2]));
            let sample =
                examples.select(&Vec::from_iter(strided(places.into_iter(), TRACKS_PER_MEAN)));
            let rows = descriptors.of(&sample.indices, cx)?;
            let metric = self
                .encoder()
                .adapted_metric(&sample.training_set(&rows, descriptors.layout())?)?;
            (self, has_new_camera) = (self.with_metric(metric)?, true);
        }

        let distances = |places: &[usize]| {
            let crowd = examples.select(places);
            let rows = descriptors.of(&crowd.indices, cx)?;
            let samples = crowd.samples(&rows, descriptors.layout())?;
            let (queries, gallery) = (
                self.encode(&samples, Side::Query, cx)?,
                self.encode(&samples, Side::Gallery, cx)?,
            );
            let [queries, gallery] =
                [&queries, &gallery].map(|codes| Samples::new(codes).with_cameras(&crowd.cameras));
            self.distances(&queries?, &gallery?, cx)
        };
        let calibration = Calibration::of_new_tracks(&tracked.observations(), distances);
        let calibration = match has_new_camera {
            true => or_warn(calibration, "the calibration stays as it was", cx)?,
            false => Some(calibration.map_err(|error| error.at("the model cannot be calibrated"))?),
        };
        let calibration = calibration.or_else(|| self.calibration().cloned());
        Ok(self.with_calibration(calibration))
    }
}
