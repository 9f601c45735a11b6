//! The Förstner distance between covariance descriptors.

/// Adds this crate's learners and the loaders of their metrics to `registry`.
pub fn register(_registry: &mut reid_core::Registry) {}
