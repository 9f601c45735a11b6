//! What runs a network.

#[cfg(feature = "built-in")]
mod built_in;
#[cfg(feature = "onnxruntime")]
mod runtime;
mod workers;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use reid_core::{Error, ErrorKind, Result};
pub(crate) use workers::{Output, Workers};

use crate::graph::{Graph, Input};

/// What runs a network. Both give the same embeddings, to rounding.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// [RTen](https://github.com/robertknight/rten), which needs no system library.
    BuiltIn,
    /// ONNX Runtime 1.17 or later, from its shared library at this path. It needs the feature
    /// `onnxruntime`. A process keeps the first library that it loads.
    OnnxRuntime(PathBuf),
}

/// With the feature `onnxruntime`, the library that the variable `ORT_DYLIB_PATH` names, if it is
/// set. Otherwise the built-in engine.
impl Default for Engine {
    fn default() -> Self {
        let library = std::env::var_os("ORT_DYLIB_PATH");
        let library = library.filter(|path| cfg!(feature = "onnxruntime") && !path.is_empty());
        library.map_or(Self::BuiltIn, |path| Self::OnnxRuntime(path.into()))
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BuiltIn => "the built-in engine",
            Self::OnnxRuntime(_) => "ONNX Runtime",
        })
    }
}

impl Engine {
    /// Loads `graph`, whose file is `bytes`.
    #[allow(unreachable_patterns, unused_variables, reason = "it depends on the features")]
    pub(crate) fn start(&self, graph: &Graph, bytes: &Arc<[u8]>, input: &Input) -> Result<Workers> {
        let missing = |message| Err(Error::new(ErrorKind::Unsupported, message));
        match self {
            #[cfg(feature = "built-in")]
            Self::BuiltIn => built_in::start(graph, input),
            #[cfg(feature = "onnxruntime")]
            Self::OnnxRuntime(library) => runtime::start(library, bytes, input),
            Self::BuiltIn => missing(
                "this program has no built-in engine: build it with the feature `onnx`, or with \
                 `onnxruntime` and set ORT_DYLIB_PATH to that library",
            ),
            Self::OnnxRuntime(_) => {
                missing("this program was built without the feature `onnxruntime`")
            }
        }
    }
}
