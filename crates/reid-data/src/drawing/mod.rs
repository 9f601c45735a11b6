//! Drawing pedestrians under cameras.

mod camera;
mod canvas;
mod dice;
mod figure;
mod shot;
mod wardrobe;

pub(crate) use shot::{Shot, Style};
