//! Erasing a person from a model that was trained on them.

use reid_core::{Result, Rows};
use reid_metric::forgetting;

use super::Model;

impl Model {
    /// This model without the row that it holds for a training person, whom its gallery `codes`
    /// show. `None` if it holds none. The fingerprint stays, so the model still fits its galleries.
    pub fn without_person(&self, codes: Rows<'_>) -> Result<Option<Self>> {
        let metric = forgetting::without_people(self.metric(), codes, &crate::registry())?;
        metric.map(|metric| self.clone().with_metric(metric)).transpose()
    }

    /// This model without the people who were erased from its copy `stored`.
    pub(crate) fn pruned_like(self, stored: &Self) -> Result<Self> {
        match forgetting::pruned_like(self.metric(), stored.metric(), &crate::registry())? {
            Some(metric) => self.with_metric(metric),
            None => Ok(self),
        }
    }
}
