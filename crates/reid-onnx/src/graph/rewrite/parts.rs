//! The nodes and constants that take the place of one node.

use rten_onnx::onnx::{DataType, GraphProto, NodeProto, TensorProto};

use crate::graph::nodes::{integer_tensor, node};

/// Each method adds a part, and gives the name of its value. The last node gives the old one's output.
pub(super) struct Parts {
    place: usize,
    old: NodeProto,
    nodes: Vec<NodeProto>,
    constants: Vec<TensorProto>,
}

impl Parts {
    pub(super) fn new(graph: &GraphProto, place: usize) -> Self {
        Self { place, old: graph.node[place].clone(), nodes: Vec::new(), constants: Vec::new() }
    }

    pub(super) fn node(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attribute: Option<(&str, i64)>,
    ) -> String {
        let name = self.next_name();
        self.nodes.push(node(operator, inputs, &name, attribute));
        name
    }

    /// A node with the old one's attributes.
    pub(super) fn like_old(&mut self, operator: &str, inputs: &[&str]) -> String {
        let (name, attribute) = (self.next_name(), self.old.attribute.clone());
        self.nodes.push(NodeProto { attribute, ..node(operator, inputs, &name, None) });
        name
    }

    pub(super) fn floats(&mut self, shape: &[usize], values: Vec<f32>) -> String {
        let name = self.next_name();
        self.constants.push(TensorProto {
            name: Some(name.clone()),
            data_type: Some(DataType::FLOAT),
            dims: shape.iter().map(|&size| size as i64).collect(),
            float_data: values,
            ..TensorProto::default()
        });
        name
    }

    pub(super) fn integers(&mut self, values: &[usize]) -> String {
        let name = self.next_name();
        self.constants.push(integer_tensor(&name, values));
        name
    }

    pub(super) fn put_in(mut self, graph: &mut GraphProto) {
        if let Some(last) = self.nodes.last_mut() {
            last.output = self.old.output;
        }
        graph.node.splice(self.place..=self.place, self.nodes);
        graph.initializer.extend(self.constants);
    }

    fn next_name(&self) -> String {
        format!("reid/{}/{}", self.old.output.concat(), self.nodes.len() + self.constants.len())
    }
}
