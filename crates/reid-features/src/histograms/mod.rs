//! Descriptors made of colour and texture statistics.

use reid_core::Registry;

pub(crate) fn register(_registry: &mut Registry) {}
