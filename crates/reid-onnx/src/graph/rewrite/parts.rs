//! The nodes and constants that take the place of one node.

use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataType, GraphProto, NodeProto, TensorProto,
};

/// Each method adds a part, and gives the name of its value. The last node gives the old one's output.
pub(super) struct Parts {
    place: usize,
    nodes: Vec<NodeProto>,
    constants: Vec<TensorProto>,
}

impl Parts {
    pub(super) fn new(place: usize) -> Self {
        Self { place, nodes: Vec::new(), constants: Vec::new() }
    }

    pub(super) fn node(&mut self, operator: &str, inputs: &[&str], axis: Option<i64>) -> String {
        let name = self.next_name();
        self.nodes.push(node(operator, inputs, &name, axis));
        name
    }

    pub(super) fn floats(&mut self, shape: &[usize], values: Vec<f32>) -> String {
        self.constant(
            DataType::FLOAT,
            shape,
            TensorProto { float_data: values, ..Default::default() },
        )
    }

    pub(super) fn integers(&mut self, values: &[usize]) -> String {
        let int64_data = values.iter().map(|&value| value as i64).collect();
        self.constant(
            DataType::INT64,
            &[values.len()],
            TensorProto { int64_data, ..Default::default() },
        )
    }

    pub(super) fn put_in(mut self, graph: &mut GraphProto) {
        if let Some(last) = self.nodes.last_mut() {
            last.output.clone_from(&graph.node[self.place].output);
        }
        graph.node.splice(self.place..=self.place, self.nodes);
        graph.initializer.extend(self.constants);
    }

    fn constant(&mut self, kind: DataType, shape: &[usize], values: TensorProto) -> String {
        let (name, dims) = (self.next_name(), shape.iter().map(|&size| size as i64).collect());
        self.constants.push(TensorProto {
            name: Some(name.clone()),
            data_type: Some(kind),
            dims,
            ..values
        });
        name
    }

    fn next_name(&self) -> String {
        format!("reid/{}/{}", self.place, self.nodes.len() + self.constants.len())
    }
}

pub(super) fn node(operator: &str, inputs: &[&str], output: &str, axis: Option<i64>) -> NodeProto {
    let attribute = axis.map(|axis| AttributeProto {
        name: Some("axis".into()),
        i: Some(axis),
        r#type: Some(AttributeType::INT),
        ..AttributeProto::default()
    });
    NodeProto {
        op_type: Some(operator.into()),
        input: inputs.iter().map(|&name| name.into()).collect(),
        output: vec![output.into()],
        attribute: Vec::from_iter(attribute),
        ..NodeProto::default()
    }
}

pub(super) fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    node.attribute.iter().find(|own| own.name.as_deref() == Some(name))
}

pub(super) fn text<'a>(node: &'a NodeProto, name: &str) -> Option<&'a str> {
    attribute(node, name)?.s.as_deref()
}
