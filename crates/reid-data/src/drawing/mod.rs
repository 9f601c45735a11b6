//! Drawing pedestrians under cameras.

mod camera;
mod canvas;
mod dice;
mod figure;
mod shot;
#[cfg(feature = "images")]
mod sprite;
mod wardrobe;

pub(crate) use shot::{Shot, Style};
#[cfg(feature = "images")]
pub(crate) use sprite::{Looks, Sprite, Stance, Studio};
