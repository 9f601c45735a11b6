//! The file format of models: a [`State`](reid_core::State) as versioned, checksummed safetensors.
//!
//! ```
//! use reid_core::{Matrix, State};
//!
//! let state = State::new("my-metric", 1).with_tensor("weights", Matrix::zeros(1, 8));
//! let mut bytes = reid_format::to_bytes(&state)?;
//! assert_eq!(reid_format::from_bytes(&bytes)?, state);
//! *bytes.last_mut().unwrap() ^= 1;
//! assert!(reid_format::from_bytes(&bytes).is_err());
//! # Ok::<(), reid_core::Error>(())
//! ```

mod container;
mod fingerprint;
mod json;

pub use container::{from_bytes, to_bytes};
pub use fingerprint::Fingerprint;
