//! Learners that combine the metrics of other learners.

use reid_core::Registry;

pub(crate) fn register(_registry: &mut Registry) {}
