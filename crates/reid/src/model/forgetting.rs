//! Erasing a person from a model that was trained on them.

use reid_core::{Result, Rows};
use reid_metric::forgetting;

use super::Model;

impl Model {
    /// This model without the rows that it holds for a training person, whom its gallery `codes`
    /// show. `None` if it holds none. The fingerprint stays, so the model still fits its galleries.
    pub fn without_person(&self, codes: Rows<'_>) -> Result<Option<Self>> {
        // A metric that cannot be saved is in no file.
        let Ok(state) = self.metric().to_state() else { return Ok(None) };
        let registry = crate::registry();
        let rest = forgetting::without_people(&state, codes, &registry)?;
        rest.map(|rest| self.clone().with_metric(registry.load_metric(&rest)?)).transpose()
    }
}
