//! Finds and describes people with networks from ONNX files.
//!
//! A [`Network`] is an [`Extractor`](reid_core::Extractor). It must be given crops with the
//! [`Preprocessing`] that it was trained with, and runs on one of two [`Engine`]s. So does an
//! [`OnnxDetector`], which finds the people in a frame.
//!
//! ```no_run
//! use reid_core::{Context, Extractor, Image};
//! use reid_onnx::Network;
//!
//! let network = Network::open("osnet.onnx")?;
//! let crop = Image::from_fn(48, 128, |_, y| [2 * y as u8, 0, 0])?;
//! let embeddings = network.extract(&[crop.view()], &Context::new())?;
//! # Ok::<(), reid_core::Error>(())
//! ```

mod detector;
mod engine;
mod graph;
mod network;
mod options;
mod preprocessing;
mod program;
mod recognition;
mod scaling;

pub use detector::OnnxDetector;
pub use engine::Engine;
pub use network::Network;
pub use options::NetworkOptions;
pub use preprocessing::Preprocessing;

/// Adds the loader of saved networks to `registry`. They run on the default [`Engine`].
pub fn register(registry: &mut reid_core::Registry) {
    registry.add_extractor_loader(Network::KIND, 1, |state, _| Ok(Box::new(Network::load(state)?)));
}
