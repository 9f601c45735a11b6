//! The operators that only move numbers.

use rten_onnx::onnx::NodeProto;

use super::{Lowering, axis};
use crate::engine::trunk::view::View;
use crate::graph::nodes::{attribute, integer, sizes, text};

/// Enlarging takes a step for each copy of a pixel.
const LARGEST_SCALE: f32 = 8.0;

impl Lowering<'_> {
    pub(super) fn concat(&mut self, node: &NodeProto) -> Option<View> {
        let maps: Option<Vec<_>> = (0..node.input.len()).map(|at| self.map(node, at)).collect();
        self.builder.concatenate(&maps?, axis(integer(node, "axis")?)?)
    }

    pub(super) fn split(&self, node: &NodeProto) -> Option<Vec<View>> {
        let (map, axis) = (self.map(node, 0)?, axis(integer(node, "axis")?)?);
        let (mut counts, parts) = (sizes(&self.list(node, 1, "split")?)?, node.output.len());
        if counts.is_empty() {
            counts = vec![map.shape[axis].checked_div(parts)?; parts];
        }
        let fits = counts.len() == parts && counts.iter().sum::<usize>() == map.shape[axis];
        let views = counts.iter().scan(0, |next, &count| {
            *next += count;
            Some(map.slice(axis, *next - count, count, 1))
        });
        (fits && !counts.contains(&0)).then(|| views.collect())
    }

    pub(super) fn slice(&self, node: &NodeProto) -> Option<View> {
        let (starts, ends) = (self.list(node, 1, "starts")?, self.list(node, 2, "ends")?);
        let (axes, steps) = (self.list(node, 3, "axes")?, sizes(&self.list(node, 4, "steps")?)?);
        let mut map =
            self.map(node, 0).filter(|_| !axes.is_empty() && axes.len() == starts.len())?;
        for (at, &number) in axes.iter().enumerate() {
            let (axis, step) = (axis(number)?, steps.get(at).copied().unwrap_or(1));
            let size = map.shape[axis] as i64;
            let within = |place: i64| if place < 0 { place + size } else { place }.clamp(0, size);
            let (first, end) = (within(starts[at]) as usize, within(*ends.get(at)?) as usize);
            if end <= first || step == 0 {
                return None;
            }
            let count = (end - first).div_ceil(step);
            map = map.slice(axis, first, count, if count == 1 { 1 } else { step });
        }
        Some(map)
    }

    pub(super) fn transpose(&self, node: &NodeProto) -> Option<View> {
        let [0, a, b, c] = attribute(node, "perm")?.ints[..] else { return None };
        let axes = [axis(a)?, axis(b)?, axis(c)?];
        self.map(node, 0)
            .filter(|_| (0..3).all(|axis| axes.contains(&axis)))
            .map(|map| map.transposed(axes))
    }

    pub(super) fn pad(&mut self, node: &NodeProto) -> Option<View> {
        let is_plain =
            text(node, "mode").is_none_or(|mode| mode == "constant") && node.input.len() < 4;
        let (map, level) =
            (self.map(node, 0).filter(|_| is_plain)?, self.number(node, 2, "value", 0.0)?);
        let [0, 0, above, left, 0, 0, below, right] = sizes(&self.list(node, 1, "pads")?)?[..]
        else {
            return None;
        };
        self.builder.pad(map, [above, left, below, right], level)
    }

    /// Only as PyTorch exports nearest-neighbour upsampling by whole factors.
    pub(super) fn resize(&mut self, node: &NodeProto) -> Option<View> {
        let settings =
            ["mode", "coordinate_transformation_mode", "nearest_mode"].map(|name| text(node, name));
        let [1.0, 1.0, down, across] = self.floats(node, 2, 4)?[..] else { return None };
        let is_whole = |scale: f32| scale.fract() == 0.0 && (1.0..=LARGEST_SCALE).contains(&scale);
        let is_plain = settings == ["nearest", "asymmetric", "floor"].map(Some)
            && attribute(node, "axes").is_none()
            && is_whole(down)
            && is_whole(across);
        let map = self.map(node, 0).filter(|_| is_plain)?;
        self.builder.enlarge(map, [down as usize, across as usize])
    }
}
