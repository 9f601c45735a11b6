//! One single-threaded engine for each thread that runs a network.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use reid_core::Result;

/// One output of a network. Unless it holds 32-bit floats, it has no shape and no values.
pub(crate) struct Output {
    pub(crate) shape: Vec<usize>,
    pub(crate) values: Vec<f32>,
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shape.is_empty() && self.values.is_empty() {
            return f.write_str("no 32-bit floats");
        }
        write!(f, "shape {:?}", self.shape)
    }
}

/// Takes a batch, and gives all of the network's outputs, in order.
pub(super) type Worker = Box<dyn FnMut(&[f32]) -> Result<Vec<Output>> + Send>;

pub(crate) struct Workers {
    hire: Box<dyn Fn() -> Result<Worker> + Send + Sync>,
    idle: Mutex<Vec<Worker>>,
}

impl Workers {
    #[cfg(any(feature = "built-in", feature = "onnxruntime"))]
    pub(super) fn new(hire: impl Fn() -> Result<Worker> + Send + Sync + 'static) -> Result<Self> {
        Ok(Self { idle: Mutex::new(vec![hire()?]), hire: Box::new(hire) })
    }

    pub(crate) fn run(&self, values: &[f32]) -> Result<Vec<Output>> {
        let idle = self.idle().pop();
        let mut worker = idle.map_or_else(&self.hire, Ok)?;
        let outputs = worker(values)?;
        self.idle().push(worker);
        Ok(outputs)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
