//! What is left of a graph when its first nodes have run elsewhere.

use std::collections::HashSet;

use rten_onnx::onnx::{
    DataType, Dimension, GraphProto, TensorShapeProto, TypeProto, TypeProtoTensor, ValueInfoProto,
};

use super::Graph;
use super::nodes::{node, reads};

impl Graph {
    /// The nodes that are not `done`, with the values that they need as `inputs`.
    pub(crate) fn tail(&self, done: &[bool], inputs: &[(&str, [usize; 4])]) -> Self {
        let mut proto = GraphProto { output: self.proto.output.clone(), ..GraphProto::default() };
        for (name, shape) in inputs {
            // An input cannot be an output too, so it gets a name of its own.
            let given = format!("reid/given/{name}");
            proto.node.push(node("Identity", &[&given], name, None));
            proto.input.push(floats_of_shape(given, shape));
        }
        let rest = self.nodes().iter().zip(done).filter(|(_, done)| !**done);
        proto.node.extend(rest.map(|(node, _)| node.clone()));

        let needed: HashSet<_> =
            proto.node.iter().flat_map(reads).chain(self.output_names()).collect();
        let weights = self.proto.initializer.iter();
        let weights =
            weights.filter(|all| all.name.as_deref().is_some_and(|name| needed.contains(name)));
        proto.initializer = weights.cloned().collect();
        let (operator_sets, metadata) = (self.operator_sets.clone(), self.metadata.clone());
        Self { proto, ir_version: self.ir_version, operator_sets, metadata }
    }
}

fn floats_of_shape(name: String, shape: &[usize; 4]) -> ValueInfoProto {
    let dim = shape.map(|size| Dimension { dim_value: Some(size as i64), dim_param: None });
    let shape = Some(TensorShapeProto { dim: dim.to_vec() });
    let tensor_type = Some(TypeProtoTensor { elem_type: Some(DataType::FLOAT), shape });
    ValueInfoProto { name: Some(name), r#type: Some(TypeProto { tensor_type, sequence: None }) }
}
