//! Reading and writing videos, on generated pictures. These tests need `ffmpeg`.

mod reading;
mod support;
