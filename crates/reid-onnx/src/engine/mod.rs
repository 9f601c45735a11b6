//! What runs a network.

#[cfg(feature = "built-in")]
mod built_in;
#[cfg(feature = "onnxruntime")]
mod installed;
#[cfg(feature = "onnxruntime")]
mod runtime;
#[cfg(feature = "built-in")]
mod trunk;
mod workers;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fmt};

use reid_core::{Error, ErrorKind, Result};
pub(crate) use workers::{Output, Workers};

use crate::graph::{Graph, Input};

/// The environment variable that asks for the built-in engine.
const CHOICE: &str = "REID_ENGINE";

/// What runs a network. Both give the same results, to rounding.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Our own kernels and [RTen](https://github.com/robertknight/rten). It needs no system library.
    BuiltIn,
    /// ONNX Runtime 1.17 or later, from its shared library at this path. It needs the feature
    /// `onnxruntime`. A process keeps the first library that it loads.
    OnnxRuntime(PathBuf),
}

/// ONNX Runtime if the feature `onnxruntime` is on and a library is at hand, unless the variable
/// `REID_ENGINE` is `built-in`.
///
/// The library is the one that `ORT_DYLIB_PATH` names. Without that variable, it is the first that
/// loads among the packages of the active Python, conda's libraries and the system's. The current
/// folder is never searched.
impl Default for Engine {
    fn default() -> Self {
        let library = variable(CHOICE).is_none().then(library_at_hand).flatten();
        library.map_or(Self::BuiltIn, Self::OnnxRuntime)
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
    /// For a program that runs within Python. The default engine then looks for the package
    /// `onnxruntime` in these `folders`, the interpreter's `sys.path`, and asks no other interpreter.
    ///
    /// Only the first call counts, and only before the default engine is first used.
    #[cfg(feature = "onnxruntime")]
    pub fn set_python_path(folders: Vec<PathBuf>) {
        installed::set_python_path(folders);
    }

    /// Calls `open` with the default engine. If an installed ONNX Runtime does not support the file,
    /// as when it is too old, the built-in engine gets a try.
    pub(crate) fn with_default<T>(open: impl Fn(&Self) -> Result<T>) -> Result<T> {
        if let Some(name) = variable(CHOICE).filter(|name| name != "built-in") {
            let problem = format!("must be `built-in` or unset, not `{}`", name.display());
            return Err(Error::parameter(CHOICE, problem));
        }
        let engine = Self::default();
        open(&engine).or_else(|error| match error.kind() {
            ErrorKind::Unsupported if engine != Self::BuiltIn => {
                open(&Self::BuiltIn).or(Err(error))
            }
            _ => Err(error),
        })
    }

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
                 `onnxruntime` and install that library",
            ),
            Self::OnnxRuntime(_) => {
                missing("this program was built without the feature `onnxruntime`")
            }
        }
    }
}

#[cfg(feature = "onnxruntime")]
fn library_at_hand() -> Option<PathBuf> {
    variable("ORT_DYLIB_PATH").map(PathBuf::from).or_else(installed::library)
}

#[cfg(not(feature = "onnxruntime"))]
fn library_at_hand() -> Option<PathBuf> {
    None
}

/// An environment variable, unless it is empty.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}
