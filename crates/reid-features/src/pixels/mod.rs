//! The pixel work that descriptors share.
