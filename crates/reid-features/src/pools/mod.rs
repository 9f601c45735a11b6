//! Large pools of small features, for boosting to choose from.

use reid_core::Registry;

pub(crate) fn register(_registry: &mut Registry) {}
