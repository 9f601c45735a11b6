//! Tiny generated networks.

use std::cell::RefCell;

use reid::{Image, Network, NetworkOptions, Result};
use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataType, Dimension, GraphProto, ModelProto, NodeProto,
    OperatorSetIdProto, StringStringEntryProto, TensorProto, TensorShapeProto, TypeProto,
    TypeProtoTensor, ValueInfoProto,
};

/// The size of an axis that the file leaves free.
pub(crate) const ANY: i64 = -1;

const FILTERS: usize = 6;
const BANDS: usize = 4;
pub(crate) const DIM: usize = FILTERS * BANDS;

/// A graph that is built one node at a time. Its input is called `images`.
#[derive(Clone)]
pub(crate) struct Tiny(pub(crate) GraphProto);

impl Tiny {
    pub(crate) fn taking(shape: &[i64]) -> Self {
        Self(GraphProto { input: vec![value("images", Some(shape))], ..GraphProto::default() })
    }

    /// Gives its input back.
    pub(crate) fn echo(shape: &[i64]) -> Self {
        Self::taking(shape).node("Flatten", &["images"], "flat", &[]).giving(&["flat"])
    }

    /// Filters each pixel's color, and averages over bands of the height. It gives `pooled` as it
    /// is, and has no output yet.
    pub(crate) fn trunk(batch: i64) -> Self {
        Self::taking(&[batch, 3, 128, 48])
            .weights("filters", &[FILTERS as i64, 3, 1, 1], (0..3 * FILTERS).map(filter_weight))
            .node("Conv", &["images", "filters"], "filtered", &[("kernel_shape", &[1, 1])])
            .node("Relu", &["filtered"], "active", &[])
            .node(
                "AveragePool",
                &["active"],
                "pooled",
                &[("kernel_shape", &[32, 48]), ("strides", &[32, 48])],
            )
    }

    /// The trunk's numbers as one vector, called `embedding`.
    pub(crate) fn embedder(batch: i64) -> Self {
        Self::trunk(batch).node("Flatten", &["pooled"], "embedding", &[]).giving(&["embedding"])
    }

    pub(crate) fn node(
        mut self,
        operator: &str,
        inputs: &[&str],
        output: &str,
        lists: &[(&str, &[i64])],
    ) -> Self {
        let attribute = |&(name, ints): &(&str, &[i64])| AttributeProto {
            name: Some(name.into()),
            ints: ints.to_vec(),
            r#type: Some(AttributeType::INTS),
            ..AttributeProto::default()
        };
        self.0.node.push(NodeProto {
            op_type: Some(operator.into()),
            input: inputs.iter().map(|&name| name.into()).collect(),
            output: vec![output.into()],
            attribute: lists.iter().map(attribute).collect(),
            ..NodeProto::default()
        });
        self
    }

    /// Gives the last node an attribute that is one number.
    pub(crate) fn with(mut self, name: &str, number: i64) -> Self {
        self.0.node.last_mut().unwrap().attribute.push(AttributeProto {
            name: Some(name.into()),
            i: Some(number),
            r#type: Some(AttributeType::INT),
            ..AttributeProto::default()
        });
        self
    }

    /// Gives the last node an attribute that is text.
    pub(crate) fn with_text(mut self, name: &str, text: &str) -> Self {
        self.0.node.last_mut().unwrap().attribute.push(AttributeProto {
            name: Some(name.into()),
            s: Some(text.into()),
            r#type: Some(AttributeType::STRING),
            ..AttributeProto::default()
        });
        self
    }

    pub(crate) fn weights(
        self,
        name: &str,
        shape: &[i64],
        all: impl IntoIterator<Item = f32>,
    ) -> Self {
        self.constant(
            name,
            DataType::FLOAT,
            shape,
            all.into_iter().flat_map(f32::to_le_bytes).collect(),
        )
    }

    pub(crate) fn integers(self, name: &str, all: &[i64]) -> Self {
        let bytes = all.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.constant(name, DataType::INT64, &[all.len() as i64], bytes)
    }

    pub(crate) fn reshape(self, from: &str, to: &str, shape: &[i64]) -> Self {
        let name = format!("{to}-shape");
        self.integers(&name, shape).node("Reshape", &[from, &name], to, &[])
    }

    pub(crate) fn constant(
        mut self,
        name: &str,
        kind: DataType,
        shape: &[i64],
        bytes: Vec<u8>,
    ) -> Self {
        self.0.initializer.push(TensorProto {
            name: Some(name.into()),
            dims: shape.to_vec(),
            data_type: Some(kind),
            raw_data: Some(RefCell::new(bytes)),
            ..TensorProto::default()
        });
        self
    }

    pub(crate) fn giving(mut self, outputs: &[&str]) -> Self {
        self.0.output = outputs.iter().map(|name| value(name, None)).collect();
        self
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.bytes_with(&[])
    }

    pub(crate) fn bytes_with(&self, metadata: &[(&str, &str)]) -> Vec<u8> {
        let entry = |&(key, value): &(&str, &str)| StringStringEntryProto {
            key: Some(key.into()),
            value: Some(value.into()),
        };
        let operators = OperatorSetIdProto { domain: Some(String::new()), version: Some(13) };
        let model = ModelProto {
            ir_version: Some(7),
            graph: Some(self.0.clone()),
            opset_import: vec![operators],
            metadata_props: metadata.iter().map(entry).collect(),
            ..ModelProto::default()
        };
        model.write_buf().unwrap()
    }

    pub(crate) fn open(&self, options: &NetworkOptions) -> Result<Network> {
        open_bytes(&self.bytes(), options)
    }
}

/// Opens them as the file `tiny.onnx`, which is gone afterwards.
pub(crate) fn open_bytes(bytes: &[u8], options: &NetworkOptions) -> Result<Network> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tiny.onnx"), bytes).unwrap();
    Network::open_with(folder.path().join("tiny.onnx"), options)
}

pub(crate) fn value(name: &str, shape: Option<&[i64]>) -> ValueInfoProto {
    value_of(DataType::FLOAT, name, shape)
}

pub(crate) fn value_of(kind: DataType, name: &str, shape: Option<&[i64]>) -> ValueInfoProto {
    let axis = |(at, &size): (usize, &i64)| match size {
        ANY => Dimension { dim_value: None, dim_param: Some(format!("axis{at}")) },
        _ => Dimension { dim_value: Some(size), dim_param: None },
    };
    let shape =
        shape.map(|all| TensorShapeProto { dim: all.iter().enumerate().map(axis).collect() });
    let tensor_type = Some(TypeProtoTensor { elem_type: Some(kind), shape });
    ValueInfoProto {
        name: Some(name.into()),
        r#type: Some(TypeProto { tensor_type, sequence: None }),
    }
}

fn filter_weight(at: usize) -> f32 {
    (1.7 * (at * at) as f32 + 0.4).sin()
}

/// What [`Tiny::embedder`] computes under Torchreid's preprocessing, in plain loops.
pub(crate) fn naive_embedding(crop: &Image) -> Vec<f32> {
    let (mean, deviation) = ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]);
    let mut sums = [0.0; DIM];
    for (at, pixel) in crop.rgb().chunks(3).enumerate() {
        for filter in 0..FILTERS {
            let level =
                |color: usize| (f64::from(pixel[color]) / 255.0 - mean[color]) / deviation[color];
            let term = |color| f64::from(filter_weight(3 * filter + color)) * level(color);
            sums[filter * BANDS + at / (32 * 48)] += (term(0) + term(1) + term(2)).max(0.0);
        }
    }
    sums.map(|sum| (sum / (32.0 * 48.0)) as f32).to_vec()
}
