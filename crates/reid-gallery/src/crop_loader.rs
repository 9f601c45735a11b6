//! Crops that are read only when their record is written.

use std::fmt;
use std::sync::Arc;

use reid_core::{Image, Result};

/// Lets one transaction hold more crops than fit in memory.
#[derive(Clone)]
pub(crate) struct CropLoader(pub(crate) Arc<dyn Fn() -> Result<Option<Image>> + Send + Sync>);

impl fmt::Debug for CropLoader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CropLoader")
    }
}

impl PartialEq for CropLoader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
