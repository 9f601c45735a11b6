//! Learners that solve one eigenproblem, and distances that need no learning.

use reid_core::Registry;

pub(crate) fn register(_registry: &mut Registry) {}
