//! Calibration from people who are known to differ.

use reid_calibrate::Calibration;
use reid_core::{Context, Error, Matrix, Result, Samples, Side};

use super::{Appearance, Model};

/// A larger group is compared in parts, so that the pairs grow only linearly.
const MAX_GROUP: usize = 1000;

impl Model {
    /// The same model, calibrated on crops or embeddings without labels. Within each group, all
    /// must show different people, as the boxes of one frame do. None may be a person that the
    /// model was trained on.
    ///
    /// It needs 60 pairs, and is only as good as the people are many: aim for 50 or more.
    /// The fingerprint stays, so the model still fits its galleries.
    ///
    /// ```
    /// use reid::{Matrix, Model};
    ///
    /// let people = Matrix::from_fn(60, 8, |row, column| ((row * row + column * row) as f32).sin());
    /// let model = Model::for_embeddings("my network", 8)?.calibrated([people.iter()])?;
    ///
    /// let calibration = model.calibration().unwrap();
    /// assert!(calibration.threshold(0.01, 1000, 0)? < calibration.threshold(0.01, 10, 0)?);
    /// # Ok::<(), reid::Error>(())
    /// ```
    pub fn calibrated<'a>(
        self,
        groups: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Appearance<'a>>>>,
    ) -> Result<Self> {
        let groups = groups.into_iter().enumerate().flat_map(|(number, group)| {
            let group = Vec::from_iter(group.into_iter().map(Into::into));
            let place = |error: Error| error.at(format!("group {number}"));
            let parts = group.chunks(MAX_GROUP);
            Vec::from_iter(parts.map(|part| self.distances_within(part).map_err(place)))
        });
        let calibration = Calibration::of_groups(groups)?;
        Ok(self.with_calibration(Some(calibration)))
    }

    fn distances_within(&self, group: &[Appearance<'_>]) -> Result<Matrix> {
        group.iter().try_for_each(|&appearance| self.check_appearance(appearance))?;
        let codes = |side| self.codes_of(group, &vec![None; group.len()], side, &Context::new());
        let (queries, gallery) = (codes(Side::Query)?, codes(Side::Gallery)?);
        let (queries, gallery) = (Samples::new(&queries), Samples::new(&gallery));
        self.distances(&queries, &gallery, &Context::new())
    }
}
