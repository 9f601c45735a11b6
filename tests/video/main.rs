//! Reading and writing videos, on generated pictures. These tests need `ffmpeg`.

mod aligning;
mod marking;
mod reading;
mod support;
