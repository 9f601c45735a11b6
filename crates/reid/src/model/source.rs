//! Which network a model's embeddings come from.

use reid_core::{Error, ErrorKind, Result};

use super::{Fingerprint, Model};

impl Model {
    /// This model for the embeddings of `network`. One that names no network gets this one, as a
    /// part of its fingerprint. One that names another is [`ErrorKind::ModelMismatch`].
    ///
    /// ```
    /// let model = reid::Model::for_embeddings("osnet", 512)?;
    /// assert_eq!(model.clone().for_source("osnet")?.fingerprint(), model.fingerprint());
    /// assert!(model.for_source("resnet").is_err());
    /// # Ok::<(), reid::Error>(())
    /// ```
    pub fn for_source(self, network: &str) -> Result<Self> {
        match self.source()? {
            None => Ok(Self {
                fingerprint: self.fingerprint.with_source(network),
                source: Some(network.to_owned()),
                ..self
            }),
            Some(own) if own == network => Ok(self),
            Some(own) => Err(Error::new(
                ErrorKind::ModelMismatch,
                format!(
                    "the model is for the embeddings of another network, {own:?}, and not {network:?}"
                ),
            )),
        }
    }

    /// Fails if the two are for the embeddings of different networks.
    pub(crate) fn check_same_source(&self, other: &Self) -> Result<()> {
        if self.fingerprint == other.fingerprint || other.extractor().is_some() {
            return Ok(());
        }
        other.source()?.map_or(Ok(()), |network| self.clone().for_source(network).map(drop))
    }

    /// [`for_embeddings`](Self::for_embeddings) keeps the network as the model's name.
    fn source(&self) -> Result<Option<&str>> {
        let is_named = Fingerprint::of(&self.encoder)?.with_source(&self.name) == self.fingerprint;
        Ok(self.source.as_deref().or(is_named.then_some(&self.name)))
    }
}
