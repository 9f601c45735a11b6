//! The contents of an ONNX file, and the edits that make it ready to run and to save.

mod input;
pub(crate) mod nodes;
mod reader;
#[cfg(feature = "built-in")]
mod rewrite;
mod side_files;
#[cfg(feature = "built-in")]
mod tail;
mod weights;

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(crate) use input::Input;
use reid_core::{Error, ErrorKind, Result};
use rten_onnx::onnx::{GraphProto, ModelProto, OperatorSetIdProto};

/// The most that Protocol Buffers allow in one message.
const MOST_BYTES: u64 = i32::MAX as u64;

/// A network with all of its weights, and at least one output.
#[derive(Clone)]
pub(crate) struct Graph {
    proto: GraphProto,
    ir_version: Option<i64>,
    operator_sets: Vec<OperatorSetIdProto>,
    metadata: HashMap<String, String>,
}

impl Graph {
    /// Reads a file, and the side files in its folder that it names.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let io_error = |cause| Error::io(path, cause);
        let in_file = |error: Error| error.at(path.display());
        let file = File::open(path).map_err(io_error)?;
        check_size(file.metadata().map_err(io_error)?.len()).map_err(in_file)?;
        let mut bytes = Vec::new();
        file.take(MOST_BYTES).read_to_end(&mut bytes).map_err(io_error)?;
        let mut graph = Self::decode(&bytes).map_err(in_file)?;
        side_files::take_in(&mut graph.proto, path, bytes.len() as u64).map_err(in_file)?;
        Ok(graph)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let mut graph = Self::decode(bytes)?;
        if weights::all(&mut graph.proto).iter().any(|tensor| side_files::holds(tensor)) {
            return Err(Error::new(ErrorKind::Damaged, "its weights are in another file"));
        }
        Ok(graph)
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        let damaged = |cause: &str| {
            let message = format!("not an ONNX file, or a truncated or damaged one: {cause}");
            Error::new(ErrorKind::Damaged, message)
        };
        let model = reader::decode(bytes).map_err(|cause| damaged(&cause.to_string()))?;
        let proto = model.graph.filter(|graph| !graph.output.is_empty());
        let proto = proto.ok_or_else(|| damaged("it has no graph with an output"))?;
        // These follow the graph, so a file that was cut between two fields lacks them.
        if model.opset_import.is_empty()
            || model.opset_import.iter().any(|set| set.version.is_none())
        {
            return Err(damaged("it names no set of operators"));
        }
        let entries = model.metadata_props.into_iter();
        let metadata = entries.filter_map(|entry| entry.key.zip(entry.value)).collect();
        Ok(Self {
            proto,
            ir_version: model.ir_version,
            operator_sets: model.opset_import,
            metadata,
        })
    }

    /// One ONNX file, with nothing but what runs.
    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let model = ModelProto {
            ir_version: self.ir_version,
            graph: Some(self.proto.clone()),
            opset_import: self.operator_sets.clone(),
            ..ModelProto::default()
        };
        let failed = |cause| Error::input(format!("the network cannot be saved: {cause}"));
        model.write_buf().map_err(failed)
    }

    /// What the exporter wrote under `key`.
    pub(crate) fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    pub(crate) fn output_names(&self) -> impl Iterator<Item = &str> {
        self.proto.output.iter().map(|output| output.name.as_deref().unwrap_or_default())
    }

    pub(crate) fn keep_output(&mut self, name: &str) -> Result<()> {
        let place = self.output_names().position(|own| own == name);
        let place =
            place.ok_or_else(|| Error::unknown_name("output", name, self.output_names()))?;
        self.proto.output = vec![self.proto.output.swap_remove(place)];
        Ok(())
    }

    /// Catches the detectors that choose among their boxes. The others show in their outputs.
    pub(crate) fn refuse_detector(&self) -> Result<()> {
        match ["NonMaxSuppression", "EfficientNMS_TRT"].into_iter().find(|name| self.uses(name)) {
            Some(operator) => Err(Error::input(format!(
                "the network has the operator {operator}, so it is a detector: it finds people, \
                 and does not tell them apart"
            ))),
            None => Ok(()),
        }
    }
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MOST_BYTES {
        let message = format!("{bytes} bytes is over the limit of 2 GiB for a network");
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    Ok(())
}
