//! Pixels: borrowed from the caller's frame, or owned.

mod bounding_box;
mod owned;
mod view;

pub use bounding_box::BoundingBox;
pub use owned::Image;
pub use view::{ImageView, PixelFormat};
