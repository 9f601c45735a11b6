//! Depthwise convolutions as matrix products.
//!
//! RTen convolves each channel by itself one number at a time. That matters for the convolutions
//! that follow the trunk, as in YOLO11's head. On a narrow map it is faster to lay the rows under
//! the kernel side by side, and to multiply them by a banded matrix that holds the kernel once for
//! each output column. Most of those products are with zero, but they use vector instructions.

use rten_onnx::onnx::{NodeProto, TensorProto};

use super::Seen;
use super::parts::Parts;
use crate::graph::nodes::{attribute, floats, sizes, text};

/// The matrices grow with the square of the width, and the convolution's work only with the width.
const WIDEST: usize = 64;

/// A convolution that filters each channel by itself. Pairs are vertical, then horizontal.
pub(super) struct Depthwise {
    weights: Vec<f32>,
    channels: usize,
    kernel: [usize; 2],
    strides: [usize; 2],
    dilations: [usize; 2],
    /// Before the first row and column.
    padding: [usize; 2],
}

impl Depthwise {
    /// `tensor` is the node's second input.
    pub(super) fn of(node: &NodeProto, tensor: &TensorProto) -> Option<Self> {
        if node.op_type.as_deref() != Some("Conv")
            || text(node, "auto_pad").is_some_and(|rule| rule != "NOTSET")
        {
            return None;
        }
        let pair = |name, default| match attribute(node, name) {
            Some(given) => sizes(&given.ints)?.first_chunk().copied(),
            None => Some([default; 2]),
        };
        let [channels, 1, height, width] = sizes(&tensor.dims)?[..] else { return None };
        let weights = floats(tensor)?;
        let is_depthwise = channels > 1 && attribute(node, "group")?.i == Some(channels as i64);
        (is_depthwise && !weights.is_empty()).then_some(Self {
            weights,
            channels,
            kernel: [height, width],
            strides: pair("strides", 1)?,
            dilations: pair("dilations", 1)?,
            padding: pair("pads", 0)?,
        })
    }

    /// The numbers in its matrices, unless it is better left as it is.
    pub(super) fn cost(&self, seen: &Seen) -> Option<usize> {
        let (&[_, channels, _, width], &[_, _, _, columns]) = (&seen.input[..], &seen.output[..])
        else {
            return None;
        };
        (channels == self.channels && width <= WIDEST)
            .then(|| channels * self.kernel[0] * width * columns)
    }

    /// The row or column of the input that one of the kernel's meets, unless that is padding.
    fn source(&self, axis: usize, output: usize, tap: usize, size: usize) -> Option<usize> {
        let padded = output * self.strides[axis] + tap * self.dilations[axis];
        padded.checked_sub(self.padding[axis]).filter(|&at| at < size)
    }

    /// For each channel and each row of the kernel, a `width` × `columns` matrix.
    fn bands(&self, width: usize, columns: usize) -> Vec<f32> {
        let mut bands = Vec::new();
        for taps in self.weights.chunks(self.kernel[1]) {
            let mut band = vec![0.0; width * columns];
            for column in 0..columns {
                for (tap, weight) in taps.iter().enumerate() {
                    if let Some(x) = self.source(1, column, tap, width) {
                        band[x * columns + column] = *weight;
                    }
                }
            }
            bands.extend(band);
        }
        bands
    }

    /// Only for a convolution that has a [`cost`](Self::cost).
    pub(super) fn replace(&self, old: &NodeProto, seen: &Seen, parts: &mut Parts) {
        let [batch, channels, height, width] = [0, 1, 2, 3].map(|axis| seen.input[axis]);
        let (rows, columns, taps) = (seen.output[2], seen.output[3], self.kernel[0]);
        // A row of zeros below the map stands for all padding above and below it.
        let zeros = parts.floats(&[batch, channels, 1, width], vec![0.0; batch * channels * width]);
        let padded = parts.node("Concat", &[&old.input[0], &zeros], Some(("axis", 2)));
        let row_under = |at| self.source(0, at / taps, at % taps, height).unwrap_or(height);
        let under = parts.integers(&Vec::from_iter((0..rows * taps).map(row_under)));
        let gathered = parts.node("Gather", &[&padded, &under], Some(("axis", 2)));
        let shape = parts.integers(&[batch, channels, rows, taps * width]);
        let side_by_side = parts.node("Reshape", &[&gathered, &shape], None);
        let bands = parts.floats(&[channels, taps * width, columns], self.bands(width, columns));
        let sums = parts.node("MatMul", &[&side_by_side, &bands], None);
        if let Some(bias) = old.input.get(2).filter(|name| !name.is_empty()) {
            let shape = parts.integers(&[channels, 1, 1]);
            let bias = parts.node("Reshape", &[bias, &shape], None);
            parts.node("Add", &[&sums, &bias], None);
        }
    }
}
