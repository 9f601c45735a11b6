//! Saving and loading a [`Model`].

use std::fs::File;
use std::io::Read;
use std::path::Path;

use reid_calibrate::Calibration;
use reid_core::{Component, Error, ErrorKind, Registry, Result, State};

use super::{Encoder, Model, Site};

/// The largest presets make models of a tenth of this.
const MAX_FILE_BYTES: u64 = 4 << 30;

impl Model {
    /// Writes the model as one safetensors file. A crash leaves the old file or the new one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes()?;
        reid_data::write_atomically(path.as_ref(), |file| file.write_all(&bytes))
    }

    /// Reads a model made of built-in components. Files over 4 GiB are refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &crate::registry())
    }

    /// Reads a model whose components are in `registry`.
    pub fn load_with(path: impl AsRef<Path>, registry: &Registry) -> Result<Self> {
        let path = path.as_ref();
        let io_error = |cause| Error::io(path, cause);
        let file = File::open(path).map_err(io_error)?;
        let length = file.metadata().map_err(io_error)?.len();
        check_size(length).map_err(|error| error.at(path.display()))?;
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(io_error)?;
        Self::from_bytes(&bytes, registry).map_err(|error| error.at(path.display()))
    }

    /// The contents of the model's file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut state = State::new("model", if self.site.is_empty() { 1 } else { 2 })
            .with_parameter("name", self.name.clone())
            .with_parameter("fingerprint", self.fingerprint.to_string())
            .with_child(self.encoder.to_state()?);
        if let Some(source) = &self.source {
            state = state.with_parameter("source", source.clone());
        }
        if !self.site.is_empty() {
            state = state.with_child(self.site.to_state()?);
        }
        if let Some(calibration) = self.calibration() {
            state = state.with_child(calibration.to_state());
        }
        let bytes = reid_format::to_bytes(&state)?;
        check_size(bytes.len() as u64)?;
        Ok(bytes)
    }

    /// Reads the contents of a model's file. [`registry`](crate::registry) has the built-in
    /// components.
    pub fn from_bytes(bytes: &[u8], registry: &Registry) -> Result<Self> {
        let state = reid_format::from_bytes(bytes)?;
        state.check("model", 2)?;
        let fingerprint: String = state.parameter("fingerprint")?;
        let site = (state.version() > 1)
            .then(|| Site::from_state(state.child(1)?, registry))
            .transpose()?;
        let calibration = state.children().get(1 + usize::from(site.is_some()));
        Ok(Self {
            name: state.parameter("name")?,
            encoder: Encoder::from_state(state.child(0)?, registry)?,
            fingerprint: fingerprint.parse().map_err(|error| state.damaged(error))?,
            source: state.parameter("source").ok(),
            calibration: calibration.map(Calibration::from_state).transpose()?,
            site: site.unwrap_or_default().into(),
        })
    }
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES {
        let message = format!("{bytes} bytes is over the limit of 4 GiB for a model");
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_versions_of_the_model_and_of_its_encoder_are_refused() {
        let model = Model::for_embeddings("network", 2).unwrap();
        let load = |model_version, encoder_version| {
            let encoder = State::new("encoder", encoder_version)
                .with_parameter("mirrored", false)
                .with_child(model.metric().to_state().unwrap());
            let state = State::new("model", model_version)
                .with_parameter("name", String::new())
                .with_parameter("fingerprint", model.fingerprint().to_string())
                .with_child(encoder);
            let loaded =
                Model::from_bytes(&reid_format::to_bytes(&state).unwrap(), &crate::registry());
            loaded.err().map(|error| error.kind())
        };
        assert_eq!(load(1, 1), None);
        assert_eq!([load(9, 1), load(1, 9)], [Some(ErrorKind::NewerVersion); 2]);
    }

    #[test]
    fn a_missing_file_keeps_the_error_of_the_system() {
        let error = Model::load("no/such.model").unwrap_err().at("starting");
        let source = std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>();
        assert_eq!(source.unwrap().kind(), std::io::ErrorKind::NotFound);
    }
}
