//! The operators that compute.

use rten_onnx::onnx::NodeProto;

use super::{Lowering, axis};
use crate::engine::trunk::kernels::{Activation, Arithmetic};
use crate::engine::trunk::view::View;
use crate::engine::trunk::window::Window;
use crate::graph::nodes::{attribute, floats, input, integer, operator, sizes};

impl Lowering<'_> {
    pub(super) fn convolution(&mut self, node: &NodeProto) -> Option<View> {
        let (map, tensor) = (self.map(node, 0)?, self.constant(node, 1)?);
        let [filters, depth, height, width] = sizes(&tensor.dims)?[..] else { return None };
        let (window, weights) = (Window::of(node, Some([height, width]))?, floats(tensor)?);
        let bias = match input(node, 2) {
            Some(_) => self.floats(node, 2, filters)?,
            None => vec![0.0; filters],
        };
        let (channels, groups) = (map.shape[0], integer(node, "group").unwrap_or(1));
        if (groups, depth) == (1, channels) {
            self.builder.convolve(map, &window, &weights, &bias)
        } else if (groups, filters, depth) == (channels as i64, channels, 1) {
            self.builder.convolve_each(map, &window, &weights, &bias)
        } else {
            None
        }
    }

    pub(super) fn max_pool(&mut self, node: &NodeProto) -> Option<View> {
        let (map, window) = (self.map(node, 0)?, Window::of(node, None)?);
        let window = if is_set(node, "ceil_mode") { window.rounding_up(&map)? } else { window };
        self.builder.max_pool(map, &window)
    }

    pub(super) fn average_pool(&mut self, node: &NodeProto) -> Option<View> {
        let (map, window) = (self.map(node, 0)?, Window::of(node, None)?);
        let [channels, rows, columns] = map.shape;
        let has_one_divisor = !is_set(node, "ceil_mode")
            && (window.pads == [0; 4] || is_set(node, "count_include_pad"));
        if !has_one_divisor || window.area() > rows * columns {
            return None;
        }
        let weights = vec![1.0 / window.area() as f32; channels * window.area()];
        self.builder.convolve_each(map, &window, &weights, &vec![0.0; channels])
    }

    pub(super) fn reduce_mean(&mut self, node: &NodeProto) -> Option<View> {
        let mut axes = Vec::from_iter(self.list(node, 1, "axes")?.into_iter().map(axis));
        axes.sort();
        if axes != [Some(1), Some(2)] || integer(node, "keepdims") == Some(0) {
            return None;
        }
        self.builder.mean(self.map(node, 0)?)
    }

    pub(super) fn batch_normalization(&mut self, node: &NodeProto) -> Option<View> {
        let map = self.map(node, 0).filter(|_| !is_set(node, "training_mode"))?;
        let given = |place| self.floats(node, place, map.shape[0]);
        let (mut factors, mut terms, means, variances) =
            (given(1)?, given(2)?, given(3)?, given(4)?);
        for channel in 0..map.shape[0] {
            factors[channel] /= (variances[channel] + epsilon(node)).sqrt();
            terms[channel] -= factors[channel] * means[channel];
        }
        self.builder.scale(map, &factors, &terms)
    }

    pub(super) fn instance_normalization(&mut self, node: &NodeProto) -> Option<View> {
        let map = self.map(node, 0)?;
        let given = |place| self.floats(node, place, map.shape[0]);
        let (factors, terms, builder) = (given(1)?, given(2)?, &mut self.builder);
        let mean = builder.mean(map)?;
        let centered = builder.combine(Arithmetic::Subtract, map, mean)?;
        let squares = builder.combine(Arithmetic::Multiply, centered, centered)?;
        let variance = builder.mean(squares)?;
        let inverse = builder.activate(variance, Activation::InverseRoot(epsilon(node)), false)?;
        let standardized = builder.combine(Arithmetic::Multiply, centered, inverse)?;
        builder.scale(standardized, &factors, &terms)
    }

    pub(super) fn arithmetic(&mut self, node: &NodeProto) -> Option<View> {
        let operator = operator(node);
        let numbers_in =
            |place| self.map(node, place).map(|map| map.shape.iter().product::<usize>());
        let is_swapped = matches!(operator, "Add" | "Mul") && numbers_in(1) > numbers_in(0);
        let (map, other) = (self.map(node, usize::from(is_swapped))?, usize::from(!is_swapped));
        if let Some(other) = self.map(node, other) {
            let how = match operator {
                "Add" => Arithmetic::Add,
                "Sub" => Arithmetic::Subtract,
                "Mul" => Arithmetic::Multiply,
                _ => return None,
            };
            return self.builder.combine(how, map, other);
        }
        let numbers = self.for_each_channel(node, other, map.shape[0])?.into_iter();
        let (factors, terms): (Vec<_>, Vec<_>) = numbers
            .map(|number| match operator {
                "Add" => (1.0, number),
                "Sub" => (1.0, -number),
                "Mul" => (number, 0.0),
                _ => (1.0 / number, 0.0),
            })
            .unzip();
        self.builder.scale(map, &factors, &terms)
    }

    pub(super) fn limits(&self, clip: &NodeProto) -> Option<Activation> {
        let low = self.number(clip, 1, "min", f32::NEG_INFINITY)?;
        Some(Activation::Clamp(low, self.number(clip, 2, "max", f32::INFINITY)?))
    }

    /// A constant input that has one number for each channel, or one for all.
    fn for_each_channel(
        &self,
        node: &NodeProto,
        place: usize,
        channels: usize,
    ) -> Option<Vec<f32>> {
        let tensor = self.constant(node, place).filter(|tensor| tensor.dims.len() <= 4)?;
        match (&floats(tensor)?[..], &tensor.dims[..]) {
            (&[single], _) => Some(vec![single; channels]),
            (all, [_, 1, 1] | [1, _, 1, 1]) if all.len() == channels => Some(all.to_vec()),
            _ => None,
        }
    }
}

fn is_set(node: &NodeProto, name: &str) -> bool {
    integer(node, name).is_some_and(|flag| flag != 0)
}

fn epsilon(node: &NodeProto) -> f32 {
    attribute(node, "epsilon").and_then(|epsilon| epsilon.f).unwrap_or(1e-5)
}
