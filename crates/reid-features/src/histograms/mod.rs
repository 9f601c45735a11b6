//! Descriptors made of colour and texture statistics.

mod dense;

pub use dense::Dense;
use reid_core::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_extractor_loader(Dense::KIND, 1, Dense::load);
    registry.add_extractor("dense", |_| Ok(Box::new(Dense::new())));
    registry.add_extractor("dense-color", |_| Ok(Box::new(Dense::color())));
}
