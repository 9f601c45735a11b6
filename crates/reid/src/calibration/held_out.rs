//! x
pub(crate) struct HeldOut;
