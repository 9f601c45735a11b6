//! The built-in engine: our own kernels for a network's trunk, and RTen for the rest.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};
use std::{process, thread};

use reid_core::{Error, ErrorKind, Result};
use rten::{
    LoadError, LoadErrorKind, Model, ModelOptions, RunOptions, ThreadPool, Value, ValueView,
};
use rten_tensor::prelude::*;

use super::trunk::{Memory, Trunk};
use super::workers::{Output, Workers};
use crate::graph::{Graph, Input};

pub(super) fn start(graph: &Graph, input: &Input) -> Result<Workers> {
    let (trunk, tail) = match Trunk::split(graph, input) {
        Some((trunk, tail)) => (Some(trunk), tail),
        None => (None, graph.clone()),
    };
    let shapes = trunk.as_ref().map_or_else(|| vec![input.shape()], Trunk::output_shapes);
    let tail = tail.rewritten(|variant| outputs_on_zeros(variant, &shapes))?;
    let shared = Arc::new((trunk, load(&tail, true)?, shapes));
    Workers::new(move || {
        let (shared, options, mut memory) = (shared.clone(), one_thread(), Memory::default());
        Ok(Box::new(move |values| {
            let (trunk, tail, shapes) = &*shared;
            let maps = match trunk {
                Some(trunk) => trunk.run(values, &mut memory),
                None => vec![values.to_vec()],
            };
            Ok(run(tail, shapes, &maps, options.clone())?.into_iter().map(output).collect())
        }))
    })
}

fn outputs_on_zeros(graph: &Graph, shapes: &[[usize; 4]]) -> Result<Vec<Vec<f64>>> {
    let zeros = Vec::from_iter(shapes.iter().map(|shape| vec![0.0; shape.iter().product()]));
    let numbers = |value| match value {
        Value::Int32Tensor(sizes) => sizes.iter().map(|&size| f64::from(size)).collect(),
        other => output(other).values.into_iter().map(f64::from).collect(),
    };
    // The optimizer would merge equal outputs, and then refuse them.
    let outputs = run(&load(graph, false)?, shapes, &zeros, one_thread())?;
    Ok(outputs.into_iter().map(numbers).collect())
}

fn load(graph: &Graph, optimized: bool) -> Result<Model> {
    // Optimizing uses the engine's global threads, which do not survive a fork.
    static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
    let optimized = optimized && *FIRST_PROCESS.get_or_init(process::id) == process::id();
    let bytes = graph.to_bytes()?;
    apart(|| {
        let mut options = ModelOptions::with_all_ops();
        options.enable_optimization(optimized).prepack_weights(optimized);
        options.load(bytes).map_err(refused)
    })
}

fn one_thread() -> RunOptions {
    RunOptions::default().with_thread_pool(Some(Arc::new(ThreadPool::with_num_threads(1))))
}

fn run(
    model: &Model,
    shapes: &[[usize; 4]],
    maps: &[Vec<f32>],
    options: RunOptions,
) -> Result<Vec<Value>> {
    let mut inputs = Vec::new();
    for ((&id, &shape), map) in model.input_ids().iter().zip(shapes).zip(maps) {
        inputs.push((id, ValueView::from_shape(shape, &map[..]).map_err(failed)?.into()));
    }
    apart(|| model.run(inputs, model.output_ids(), Some(options)).map_err(failed))
}

fn output(value: Value) -> Output {
    let floats = value.into_tensor::<f32>().map(|all| (all.shape().to_vec(), all.into_data()));
    let (shape, values) = floats.unwrap_or_default();
    Output { shape, values }
}

/// Runs the engine's `work` on a thread of its own, and turns a panic into an error.
///
/// A rayon thread that waited for the engine's pool would take further jobs meanwhile, and so keep
/// more cores busy than the caller allowed. One that waits for a plain thread sleeps.
fn apart<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("reid-network".into()).spawn_scoped(scope, work);
        let failed = |cause| Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}"));
        let crashed = |_| Error::new(ErrorKind::Unsupported, "the network made the engine panic");
        thread.map_err(failed)?.join().map_err(crashed)?
    })
}

fn refused(cause: LoadError) -> Error {
    let error = match cause.kind() {
        LoadErrorKind::OperatorInvalid => Error::new(
            ErrorKind::Unsupported,
            format!("the built-in engine lacks an operator, which ONNX Runtime may have: {cause}"),
        ),
        _ => Error::input(format!("the built-in engine cannot load the network: {cause}")),
    };
    error.with_source(cause)
}

fn failed(cause: impl Display) -> Error {
    Error::input(format!("the built-in engine cannot run the network: {cause}"))
}
