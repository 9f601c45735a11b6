//! Depthwise convolutions as matrix products.
//!
//! The built-in engine convolves each channel by itself one number at a time, and light networks
//! such as OSNet spend most of their time there. On a narrow map it is faster to lay the rows under
//! the kernel side by side, and to multiply them by a banded matrix that holds the kernel once for
//! each output column. Most of those products are with zero, but they use vector instructions.

use std::collections::HashMap;

use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataType, GraphProto, NodeProto, TensorProto, ValueInfoProto,
};

use super::Graph;

/// The matrices grow with the square of the width, and the convolution's work only with the width.
const WIDEST: usize = 64;

/// The matrices of all convolutions together take at most 256 MiB.
const MOST_NUMBERS: usize = 1 << 26;

/// A convolution that filters each channel by itself. Pairs are vertical, then horizontal.
pub(crate) struct Depthwise {
    /// Its place among the graph's nodes.
    node: usize,
    weights: Vec<f32>,
    channels: usize,
    kernel: [usize; 2],
    strides: [usize; 2],
    dilations: [usize; 2],
    /// Before the first row and column.
    padding: [usize; 2],
}

impl Graph {
    pub(crate) fn depthwise_convolutions(&self) -> Vec<Depthwise> {
        let constants = self.proto.initializer.iter();
        let constants: HashMap<_, _> =
            constants.map(|tensor| (tensor.name.as_ref(), tensor)).collect();
        let nodes = self.proto.node.iter().enumerate();
        nodes
            .filter_map(|(at, node)| Depthwise::of(at, node, constants.get(&node.input.get(1))?))
            .collect()
    }

    /// The same network, giving the shape of each convolution's input and then of its output.
    pub(crate) fn showing(&self, convolutions: &[Depthwise]) -> Self {
        let nodes = convolutions.iter().map(|convolution| &self.proto.node[convolution.node]);
        let names = nodes.flat_map(|node| [&node.input[0], &node.output[0]]).enumerate();
        let mut shown = self.clone();
        shown.proto.output.clear();
        // Several convolutions may share an input, so each shape gets a name of its own.
        for (number, name) in names {
            let shape = format!("reid/shape/{number}");
            shown.proto.node.push(node("Shape", &[name], &shape, None));
            shown.proto.output.push(ValueInfoProto { name: Some(shape), r#type: None });
        }
        shown
    }

    /// Replaces the narrow ones, given the `shapes` from [`showing`](Self::showing).
    pub(crate) fn multiply_instead(&mut self, convolutions: &[Depthwise], shapes: &[Vec<usize>]) {
        let mut room = MOST_NUMBERS;
        for (convolution, shapes) in convolutions.iter().zip(shapes.chunks(2)).rev() {
            let (&[batch, channels, height, width], &[.., rows, columns]) =
                (&shapes[0][..], &shapes[1][..])
            else {
                continue;
            };
            let numbers = channels * convolution.kernel[0] * width * columns;
            if channels == convolution.channels && width <= WIDEST && numbers <= room {
                room -= numbers;
                convolution.replace(&mut self.proto, batch, [height, width], [rows, columns]);
            }
        }
    }
}

impl Depthwise {
    fn of(place: usize, node: &NodeProto, tensor: &TensorProto) -> Option<Self> {
        if node.op_type.as_deref() != Some("Conv") || node.input.len() < 2 || node.output.len() != 1
        {
            return None;
        }
        let attribute = |name| node.attribute.iter().find(|own| own.name.as_deref() == Some(name));
        let sizes = |all: &[i64]| {
            all.iter().map(|&n| u16::try_from(n).ok().map(usize::from)).collect::<Option<Vec<_>>>()
        };
        let pair = |name, default| match attribute(name) {
            Some(given) => sizes(&given.ints)?.first_chunk().copied(),
            None => Some([default; 2]),
        };
        let [channels, 1, height, width] = sizes(&tensor.dims)?[..] else { return None };
        let weights = floats_of(tensor).filter(|all| all.len() == channels * height * width)?;
        let is_depthwise = channels > 1 && attribute("group")?.i == Some(channels as i64);
        let has_own_padding =
            attribute("auto_pad").is_none_or(|rule| rule.s.as_deref() == Some("NOTSET"));
        (is_depthwise && has_own_padding && !weights.is_empty()).then_some(Self {
            node: place,
            weights,
            channels,
            kernel: [height, width],
            strides: pair("strides", 1)?,
            dilations: pair("dilations", 1)?,
            padding: pair("pads", 0)?,
        })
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

    fn replace(&self, graph: &mut GraphProto, batch: usize, from: [usize; 2], to: [usize; 2]) {
        let ([height, width], [rows, columns]) = (from, to);
        let (channels, taps, old) = (self.channels, self.kernel[0], graph.node[self.node].clone());
        let name = |part: &str| format!("reid/depthwise/{}/{part}", self.node);
        let [zeros, under, flat, bands, column, padded, gathered, wide, sums, bias] = [
            "zeros", "under", "flat", "bands", "column", "padded", "gathered", "wide", "sums",
            "bias",
        ]
        .map(name);
        // A row of zeros below the map stands for all padding above and below it.
        let row_under = |at| self.source(0, at / taps, at % taps, height).unwrap_or(height);
        graph.initializer.extend([
            floats(&zeros, &[batch, channels, 1, width], vec![0.0; batch * channels * width]),
            integers(&under, &Vec::from_iter((0..rows * taps).map(row_under))),
            integers(&flat, &[batch, channels, rows, taps * width]),
            floats(&bands, &[channels, taps * width, columns], self.bands(width, columns)),
            integers(&column, &[channels, 1, 1]),
        ]);
        let mut nodes = vec![
            node("Concat", &[&old.input[0], &zeros], &padded, Some(2)),
            node("Gather", &[&padded, &under], &gathered, Some(2)),
            node("Reshape", &[&gathered, &flat], &wide, None),
        ];
        match old.input.get(2).filter(|name| !name.is_empty()) {
            Some(given) => nodes.extend([
                node("MatMul", &[&wide, &bands], &sums, None),
                node("Reshape", &[given, &column], &bias, None),
                node("Add", &[&sums, &bias], &old.output[0], None),
            ]),
            None => nodes.push(node("MatMul", &[&wide, &bands], &old.output[0], None)),
        }
        graph.node.splice(self.node..=self.node, nodes);
    }
}

fn floats_of(tensor: &TensorProto) -> Option<Vec<f32>> {
    (tensor.data_type == Some(DataType::FLOAT)).then(|| match &tensor.raw_data {
        Some(raw) => raw.borrow().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        None => tensor.float_data.clone(),
    })
}

fn node(operator: &str, inputs: &[&str], output: &str, axis: Option<i64>) -> NodeProto {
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

fn floats(name: &str, shape: &[usize], values: Vec<f32>) -> TensorProto {
    TensorProto { float_data: values, ..constant(name, DataType::FLOAT, shape) }
}

fn integers(name: &str, values: &[usize]) -> TensorProto {
    let int64_data = values.iter().map(|&value| value as i64).collect();
    TensorProto { int64_data, ..constant(name, DataType::INT64, &[values.len()]) }
}

fn constant(name: &str, kind: DataType, shape: &[usize]) -> TensorProto {
    let dims = shape.iter().map(|&size| size as i64).collect();
    TensorProto { name: Some(name.into()), data_type: Some(kind), dims, ..TensorProto::default() }
}
