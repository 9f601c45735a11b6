//! Splits, protocols, CMC and mAP for person re-identification.
