//! A network of fixed input and output, ready to run.

use std::sync::Arc;

use reid_core::{Error, ErrorKind, Result};

use crate::Engine;
use crate::engine::{Output, Workers};
use crate::graph::{Graph, Input};

pub(crate) struct Program {
    /// The network as one ONNX file.
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) input: Input,
    pub(crate) dim: usize,
    pub(crate) engine: Engine,
    /// The embedding of the test pattern.
    trial: Vec<f32>,
    workers: Workers,
}

impl Program {
    /// Fails unless the graph's first output is a finite embedding of the test pattern.
    pub(crate) fn new(graph: &Graph, engine: &Engine) -> Result<Self> {
        let (bytes, input) = (Arc::from(graph.to_bytes()?), graph.input(None)?);
        let workers = engine.start(graph, &bytes, &input)?;
        let outputs = workers.try_out(&input)?;
        let Output { shape, values } = &outputs[0];
        let dim = embedding_length(shape, input.batch);
        let dim = dim.ok_or_else(|| no_embedding(graph, &outputs))?;
        if let Some(value) = values.iter().find(|value| !value.is_finite()) {
            let message = format!("the network's output holds {value}: check its weights");
            return Err(Error::new(ErrorKind::Numerical, message));
        }
        Ok(Self {
            bytes,
            input,
            dim,
            engine: engine.clone(),
            trial: values[..dim].to_vec(),
            workers,
        })
    }

    /// The embeddings of a whole batch, one after another.
    pub(crate) fn embed(&self, values: &[f32]) -> Result<Vec<f32>> {
        let output = self.workers.run(values)?.swap_remove(0);
        if embedding_length(&output.shape, self.input.batch) != Some(self.dim) {
            let message = format!("the network gave {output}, not {} numbers a crop", self.dim);
            return Err(Error::input(message));
        }
        Ok(output.values)
    }

    /// Whether both give the test pattern the same embedding, to rounding.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let largest = self.trial.iter().fold(0.0, |most, value| value.abs().max(most));
        let is_close = |(own, other): (&f32, &f32)| (own - other).abs() <= 1e-4 * largest;
        self.dim == other.dim && self.trial.iter().zip(&other.trial).all(is_close)
    }
}

/// The name of the one output that is an embedding.
pub(crate) fn find_embedding(graph: &Graph, engine: &Engine) -> Result<String> {
    let input = graph.input(None)?;
    let outputs = engine.start(graph, &graph.to_bytes()?.into(), &input)?.try_out(&input)?;
    // Beside a detector's boxes, its scores look like an embedding.
    let has_boxes = outputs.iter().any(|output| matches!(output.shape[..], [_, _, 4]));
    let named = graph.output_names().zip(&outputs);
    let vectors =
        named.filter(|(_, output)| embedding_length(&output.shape, input.batch).is_some());
    match Vec::from_iter(vectors)[..] {
        [(name, _)] if !has_boxes => Ok(name.to_owned()),
        [_, _, ..] if !has_boxes => Err(Error::input(format!(
            "the network has several outputs that could be the embedding, so name one: {}",
            listed(graph, &outputs)
        ))),
        _ => Err(no_embedding(graph, &outputs)),
    }
}

/// The numbers for each crop, if they are one vector.
fn embedding_length(shape: &[usize], batch: usize) -> Option<usize> {
    match Vec::from_iter(shape.iter().copied().filter(|&size| size != 1))[..] {
        [dim] if batch == 1 && dim > 0 => Some(dim),
        [rows, dim] if rows == batch && dim > 0 => Some(dim),
        _ => None,
    }
}

fn no_embedding(graph: &Graph, outputs: &[Output]) -> Error {
    Error::input(format!(
        "the network gives {}, which is not one vector for each crop: it may be a detector, or \
         lack its pooling layer",
        listed(graph, outputs)
    ))
}

fn listed(graph: &Graph, outputs: &[Output]) -> String {
    let named = graph.output_names().zip(outputs);
    Vec::from_iter(named.map(|(name, output)| format!("`{name}` with {output}"))).join(" and ")
}
