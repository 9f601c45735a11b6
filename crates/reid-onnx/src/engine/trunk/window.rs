//! The window that a convolution or a pooling slides over a map.

use rten_onnx::onnx::NodeProto;

use super::view::View;
use crate::graph::nodes::{attribute, sizes, text};

/// Pairs are vertical, then horizontal.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) kernel: [usize; 2],
    pub(super) strides: [usize; 2],
    pub(super) dilations: [usize; 2],
    /// Above, left, below and right.
    pub(super) pads: [usize; 4],
}

impl Window {
    pub(super) const ONE_PIXEL: Self =
        Self { kernel: [1; 2], strides: [1; 2], dilations: [1; 2], pads: [0; 4] };

    /// A convolution's weights give its `kernel`, and the node need not repeat that.
    pub(super) fn of(node: &NodeProto, kernel: Option<[usize; 2]>) -> Option<Self> {
        let window = Self {
            kernel: list(node, "kernel_shape", kernel.unwrap_or_default())?,
            strides: list(node, "strides", [1; 2])?,
            dilations: list(node, "dilations", [1; 2])?,
            pads: list(node, "pads", [0; 4])?,
        };
        let is_valid = text(node, "auto_pad").is_none_or(|rule| rule == "NOTSET")
            && kernel.is_none_or(|kernel| kernel == window.kernel)
            && ![window.kernel, window.strides, window.dilations].as_flattened().contains(&0);
        is_valid.then_some(window)
    }

    pub(super) fn area(&self) -> usize {
        self.kernel[0] * self.kernel[1]
    }

    /// With the further padding that ONNX's `ceil_mode` implies for `map`.
    pub(super) fn rounding_up(mut self, map: &View) -> Option<Self> {
        for axis in 0..2 {
            let (before_end, stride) = (self.pads[axis] + map.shape[axis + 1], self.strides[axis]);
            let room = (before_end + self.pads[axis + 2]).checked_sub(self.span(axis))?;
            let last = room.next_multiple_of(stride);
            // Exporters disagree about a window that starts beyond the map.
            if last >= before_end {
                return None;
            }
            self.pads[axis + 2] += last - room;
        }
        Some(self)
    }

    /// The rows and columns of the output, for a map that has its padding already.
    pub(super) fn output(&self, map: &View) -> Option<[usize; 2]> {
        let along = |axis: usize| {
            Some(map.shape[axis + 1].checked_sub(self.span(axis))? / self.strides[axis] + 1)
        };
        Some([along(0)?, along(1)?])
    }

    /// Where in the buffer the window starts, for each pixel of the `output`.
    pub(super) fn origins(&self, map: &View, output: [usize; 2]) -> impl Iterator<Item = usize> {
        offsets(map, output, self.strides).map(|offset| map.start + offset)
    }

    /// Where each of the window's pixels lies, from its origin.
    pub(super) fn taps(&self, map: &View) -> impl Iterator<Item = usize> {
        offsets(map, self.kernel, self.dilations)
    }

    fn span(&self, axis: usize) -> usize {
        (self.kernel[axis] - 1) * self.dilations[axis] + 1
    }
}

fn offsets(map: &View, counts: [usize; 2], steps: [usize; 2]) -> impl Iterator<Item = usize> {
    let [down, across] = [0, 1].map(|axis| steps[axis] * map.strides[axis + 1]);
    (0..counts[0]).flat_map(move |y| (0..counts[1]).map(move |x| y * down + x * across))
}

fn list<const N: usize>(node: &NodeProto, name: &str, default: [usize; N]) -> Option<[usize; N]> {
    attribute(node, name).map_or(Some(default), |given| sizes(&given.ints)?.try_into().ok())
}
