//! Descriptors made of covariance matrices.

use reid_core::Registry;

pub(crate) fn register(_registry: &mut Registry) {}
