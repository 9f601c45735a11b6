//! An installed ONNX Runtime.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use ort::environment::Environment;
use ort::session::Session;
use ort::value::TensorRef;
use reid_core::{Error, ErrorKind, Result};

use super::workers::{Output, Workers};
use crate::graph::Input;

pub(super) fn start(library: &Path, bytes: &Arc<[u8]>, input: &Input) -> Result<Workers> {
    let (environment, bytes, shape) = (environment(library)?, bytes.clone(), input.shape());
    Workers::new(move || {
        let mut session = load(&environment, &bytes).map_err(refused)?;
        Ok(Box::new(move |values| run(&mut session, shape, values).map_err(failed)))
    })
}

/// The process's one environment. It logs nothing, since its errors are returned.
pub(super) fn environment(library: &Path) -> Result<Environment> {
    static LOADED: Mutex<Option<Environment>> = Mutex::new(None);
    let unusable = |cause: &dyn Display| Error::io(library, format!("no ONNX Runtime: {cause}"));
    if library.is_absolute() {
        library.metadata().map_err(|cause| unusable(&cause))?;
    }
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(environment) = &*loaded {
        return Ok(environment.clone());
    }
    let builder = ort::init_from(library).map_err(|cause| unusable(&cause))?;
    let builder = builder.with_telemetry(false).with_logger(Arc::new(|_, _, _, _, _| ()));
    Ok(loaded.insert(builder.build().map_err(|cause| unusable(&cause))?).clone())
}

fn load(environment: &Environment, bytes: &[u8]) -> ort::Result<Session> {
    let builder = || ort::Result::<_>::Ok(Session::builder(environment)?.with_intra_threads(1)?);
    // Without precise products, 8-bit networks may overflow on processors that lack VNNI. But the
    // option makes some such networks fail to load.
    let precise = builder()?.with_precise_qmm()?.commit_from_memory(bytes);
    precise.or_else(|_| builder()?.commit_from_memory(bytes))
}

fn run(session: &mut Session, shape: [usize; 4], values: &[f32]) -> ort::Result<Vec<Output>> {
    let outputs = session.run(ort::inputs![TensorRef::from_array_view((shape, values))?])?;
    let outputs = outputs.values().map(|value| {
        let floats = value.try_extract_tensor::<f32>().map(|(shape, values)| {
            (shape.iter().map(|&size| size as usize).collect(), values.to_vec())
        });
        let (shape, values) = floats.unwrap_or_default();
        Output { shape, values }
    });
    Ok(outputs.collect())
}

fn refused(cause: ort::Error) -> Error {
    Error::new(ErrorKind::Unsupported, format!("ONNX Runtime cannot load the network: {cause}"))
}

fn failed(cause: ort::Error) -> Error {
    Error::input(format!("ONNX Runtime cannot run the network: {cause}"))
}
