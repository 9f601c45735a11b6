//! Tells the codes of one model from those of another.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;

use reid_core::{Component, Error, ErrorKind, Result};

use crate::json;

/// A hash of everything that decides a model's codes, shown as 32 hexadecimal digits.
///
/// It is worked out when the model is trained and saved with it, so neither a new calibration nor
/// a later file format changes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u128);

impl Fingerprint {
    /// The hash of the saved form of `encoder`.
    pub fn of(encoder: &impl Component) -> Result<Self> {
        let state = match encoder.to_state() {
            Ok(state) => state,
            // A part that cannot be saved hides its contents, so the model equals only itself.
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                return Ok(Self(RandomState::new().hash_one(()).into()));
            }
            Err(error) => return Err(error),
        };
        let mut attached = json::Attachments::default();
        let tree = json::write(&state, &mut attached)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(tree.to_string().as_bytes());
        for tensor in attached.tensors {
            hasher.update(&(tensor.nrows() as u64).to_le_bytes());
            hasher.update(&(tensor.ncols() as u64).to_le_bytes());
            hasher.update(bytemuck::cast_slice(tensor.as_slice()));
        }
        for bytes in attached.bytes {
            hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        }
        Ok(Self::digest(&hasher))
    }

    /// The fingerprint of the same model on embeddings from `network`.
    #[must_use]
    pub fn with_source(self, network: &str) -> Self {
        Self::digest(blake3::Hasher::new().update(&self.0.to_be_bytes()).update(network.as_bytes()))
    }

    fn digest(hasher: &blake3::Hasher) -> Self {
        let mut digest = [0; 16];
        hasher.finalize_xof().fill(&mut digest);
        Self(u128::from_be_bytes(digest))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |_| Error::input(format!("`{text}` is not a model's fingerprint"));
        u128::from_str_radix(text, 16).map(Self).map_err(refuse)
    }
}
