//! What runs a model's network.

use std::any::Any;

use reid_core::Extractor;
use reid_features::Concat;
use reid_onnx::{Engine, Network};

use super::Model;

impl Model {
    /// What runs its network, if it has one.
    pub fn engine(&self) -> Option<&Engine> {
        engine_in(self.extractor()?)
    }
}

fn engine_in(extractor: &dyn Extractor) -> Option<&Engine> {
    let extractor = extractor as &dyn Any;
    let of_part = || extractor.downcast_ref::<Concat>()?.parts().find_map(engine_in);
    extractor.downcast_ref().map(Network::engine).or_else(of_part)
}
