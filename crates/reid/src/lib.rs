//! Person re-identification without a GPU: descriptors, metric learning, galleries and evaluation.

pub use reid_boost as boost;
pub use reid_core::*;
pub use reid_data as data;
pub use reid_descriptive as descriptive;
pub use reid_eval as eval;
pub use reid_features as features;
pub use reid_metric as metric;
