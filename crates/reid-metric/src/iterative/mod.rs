//! Learners that descend on an objective.

use reid_core::Registry;

pub(crate) fn register(_registry: &mut Registry) {}
