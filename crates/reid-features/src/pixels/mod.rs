//! The pixel work that descriptors share.
//!
//! [`extract_rows`] draws each crop on a [`Canvas`] of a fixed [`Size`]. The functions of [`color`]
//! and [`Lbp`] turn a canvas into planes, row after row without padding, in buffers that the caller
//! keeps from one crop to the next.

mod batch;
mod canvas;
pub(crate) mod color;
mod equalize;
mod filter_bank;
mod lbp;
mod size;
pub(crate) mod vector;

pub(crate) use batch::extract_rows;
pub(crate) use canvas::Canvas;
pub(crate) use color::Planes;
pub(crate) use equalize::equalization_table;
pub(crate) use filter_bank::{FilterBank, Kernel};
pub(crate) use lbp::Lbp;
pub(crate) use size::Size;
pub(crate) use vector::vectorized;
