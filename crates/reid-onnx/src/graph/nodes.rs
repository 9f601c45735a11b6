//! Reads and makes a graph's nodes and constants.

#![cfg_attr(not(feature = "built-in"), allow(dead_code, reason = "that engine needs most of it"))]

use std::collections::HashMap;

use rten_onnx::onnx::{AttributeProto, AttributeType, DataType, NodeProto, TensorProto};

use super::Graph;

impl Graph {
    /// Each comes after those that it reads.
    pub(crate) fn nodes(&self) -> &[NodeProto] {
        &self.proto.node
    }

    pub(crate) fn uses(&self, name: &str) -> bool {
        self.nodes().iter().any(|node| operator(node) == name)
    }

    /// The weights, and the values of the nodes that only state a constant or rename one.
    pub(crate) fn constants(&self) -> HashMap<&str, &TensorProto> {
        let weights = self.proto.initializer.iter();
        let mut constants: HashMap<_, _> =
            weights.filter_map(|tensor| Some((tensor.name.as_deref()?, tensor))).collect();
        for node in self.nodes() {
            let value = match (operator(node), &node.input[..]) {
                ("Constant", _) => attribute(node, "value").and_then(|value| value.t.as_ref()),
                ("Identity", [source]) => constants.get(&**source).copied(),
                _ => None,
            };
            constants.extend(node.output.first().map(String::as_str).zip(value));
        }
        constants
    }
}

/// It is empty unless the operator is one of ONNX's own.
pub(crate) fn operator(node: &NodeProto) -> &str {
    let is_standard = matches!(node.domain.as_deref(), None | Some("" | "ai.onnx"));
    node.op_type.as_deref().filter(|_| is_standard).unwrap_or_default()
}

/// The name of an input, unless it is left out.
pub(crate) fn input(node: &NodeProto, place: usize) -> Option<&str> {
    node.input.get(place).map(String::as_str).filter(|name| !name.is_empty())
}

pub(crate) fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    node.attribute.iter().find(|own| own.name.as_deref() == Some(name))
}

pub(crate) fn text<'a>(node: &'a NodeProto, name: &str) -> Option<&'a str> {
    attribute(node, name)?.s.as_deref()
}

pub(crate) fn integer(node: &NodeProto, name: &str) -> Option<i64> {
    attribute(node, name)?.i
}

/// The nodes in a node's branches and loops, at any depth.
pub(crate) fn nested(node: &NodeProto) -> Vec<&NodeProto> {
    let inner = node.attribute.iter().flat_map(|own| &own.g).flat_map(|graph| &graph.node);
    inner.flat_map(|node| nested(node).into_iter().chain([node])).collect()
}

/// The names that a node reads, within its branches and loops too.
pub(crate) fn reads(node: &NodeProto) -> Vec<&str> {
    let inner = node.attribute.iter().flat_map(|own| &own.g).flat_map(|graph| {
        let results = graph.output.iter().filter_map(|output| output.name.as_deref());
        graph.node.iter().flat_map(reads).chain(results)
    });
    node.input.iter().map(String::as_str).chain(inner).collect()
}

/// Numbers that are small enough to multiply without overflow.
pub(crate) fn sizes(numbers: &[i64]) -> Option<Vec<usize>> {
    numbers.iter().map(|&number| u16::try_from(number).ok().map(usize::from)).collect()
}

pub(crate) fn floats(tensor: &TensorProto) -> Option<Vec<f32>> {
    values(tensor, DataType::FLOAT, &tensor.float_data, f32::from_le_bytes)
}

pub(crate) fn integers(tensor: &TensorProto) -> Option<Vec<i64>> {
    values(tensor, DataType::INT64, &tensor.int64_data, i64::from_le_bytes)
}

/// A tensor's numbers, if they are of that `kind` and as many as its shape says.
fn values<T: Copy, const BYTES: usize>(
    tensor: &TensorProto,
    kind: DataType,
    listed: &[T],
    decode: fn([u8; BYTES]) -> T,
) -> Option<Vec<T>> {
    let count = tensor.dims.iter().try_fold(1_i64, |count, &size| count.checked_mul(size))?;
    let values = (tensor.data_type == Some(kind)).then(|| match &tensor.raw_data {
        Some(raw) => raw.borrow().as_chunks().0.iter().copied().map(decode).collect(),
        None => listed.to_vec(),
    });
    values.filter(|values| values.len() as i64 == count)
}

pub(super) fn node(
    operator: &str,
    inputs: &[&str],
    output: &str,
    attribute: Option<(&str, i64)>,
) -> NodeProto {
    let attribute = attribute.map(|(name, number)| AttributeProto {
        name: Some(name.into()),
        i: Some(number),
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

/// The attribute of a `Cast`.
pub(super) fn to(kind: DataType) -> Option<(&'static str, i64)> {
    Some(("to", kind.0.into()))
}

pub(super) fn integer_tensor(name: &str, values: &[usize]) -> TensorProto {
    TensorProto {
        name: Some(name.into()),
        data_type: Some(DataType::INT64),
        dims: vec![values.len() as i64],
        int64_data: values.iter().map(|&value| value as i64).collect(),
        ..TensorProto::default()
    }
}
