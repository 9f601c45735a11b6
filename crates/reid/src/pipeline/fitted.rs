//! What fitting a pipeline gives.

use reid_core::Result;

use super::for_linking::Described;
use crate::calibration::Calibration;
use crate::model::{Encoder, Model, Site};

/// A model but for its name and fingerprint, which an evaluation does not need.
#[derive(Debug)]
pub(super) struct Fitted {
    pub(super) encoder: Encoder,
    pub(super) calibration: Option<Calibration>,
    pub(super) site: Site,
    /// If linking asked for codes, and training had them at hand.
    pub(super) described: Option<Described>,
}

impl Fitted {
    pub(super) fn into_model(self, name: &str) -> Result<Model> {
        Ok(Model::new(name, self.encoder)?.with_calibration(self.calibration).with_site(self.site))
    }
}
