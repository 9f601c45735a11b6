//! Edits to a network's constants.

use std::collections::HashSet;

use rten_onnx::onnx::{DataType, GraphProto, TensorProto};

use super::Graph;

/// Weight decay leaves the weights of unused channels near zero, and Intel's processors are many
/// times slower on subnormal numbers. Products of small weights are subnormal too, so the bound lies
/// far above those, and still far below what an `f32` sum notices.
const TINY: f32 = 1e-15;

impl Graph {
    /// Single numbers stay, since they may guard a division.
    pub(crate) fn zero_tiny_weights(&mut self) {
        let are_weights = |tensor: &&mut TensorProto| {
            tensor.data_type == Some(DataType::FLOAT) && tensor.dims.iter().any(|&size| size > 1)
        };
        let kept = |weight: f32| if weight.abs() < TINY { 0.0 } else { weight };
        for tensor in all(&mut self.proto).into_iter().filter(are_weights) {
            tensor.float_data.iter_mut().for_each(|weight| *weight = kept(*weight));
            for bytes in raw_values(tensor) {
                *bytes = kept(f32::from_le_bytes(*bytes)).to_le_bytes();
            }
        }
    }

    /// Makes each reshaping to `[batch, ..]` one to `[1, ..]`. That is a guess, to be tried out.
    pub(crate) fn reshape_to_one_crop(&mut self, batch: usize) {
        let GraphProto { node: nodes, initializer: constants, .. } = &mut self.proto;
        let reshapes = nodes.iter().filter(|node| node.op_type.as_deref() == Some("Reshape"));
        let shapes: HashSet<_> = reshapes.filter_map(|node| node.input.get(1).cloned()).collect();
        let is_shape = |name: Option<&String>| name.is_some_and(|name| shapes.contains(name));
        let in_nodes = nodes.iter_mut().filter(|node| is_shape(node.output.first()));
        let in_nodes = in_nodes.filter_map(|node| node.attribute.first_mut()?.t.as_mut());
        let constants = constants.iter_mut().filter(|tensor| is_shape(tensor.name.as_ref()));
        let single = |size: i64| if size == batch as i64 { 1 } else { size };
        for shape in constants.chain(in_nodes) {
            if let Some(size) = shape.int64_data.first_mut() {
                *size = single(*size);
            } else if let Some(bytes) = raw_values(shape).first_mut() {
                *bytes = single(i64::from_le_bytes(*bytes)).to_le_bytes();
            }
        }
    }
}

/// Every constant of `graph` and of the graphs within it.
pub(super) fn all(graph: &mut GraphProto) -> Vec<&mut TensorProto> {
    let mut tensors = Vec::from_iter(&mut graph.initializer);
    for attribute in graph.node.iter_mut().flat_map(|node| &mut node.attribute) {
        tensors.extend(&mut attribute.t);
        tensors.extend(attribute.g.iter_mut().flat_map(all));
    }
    tensors
}

fn raw_values<const BYTES: usize>(tensor: &mut TensorProto) -> &mut [[u8; BYTES]] {
    tensor.raw_data.as_mut().map(|raw| raw.get_mut().as_chunks_mut().0).unwrap_or_default()
}
