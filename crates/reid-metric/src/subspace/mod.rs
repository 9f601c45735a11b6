//! Learners made for descriptors far longer than the training set.

use reid_core::Registry;

pub(crate) fn register(_registry: &mut Registry) {}
