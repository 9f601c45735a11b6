//! One single-threaded engine for each thread that runs a network.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, mem, process};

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
    /// With the process that hired each.
    idle: Mutex<Vec<(u32, Worker)>>,
}

impl Workers {
    #[cfg(any(feature = "built-in", feature = "onnxruntime"))]
    pub(super) fn new(hire: impl Fn() -> Result<Worker> + Send + Sync + 'static) -> Result<Self> {
        Ok(Self { idle: Mutex::new(vec![(process::id(), hire()?)]), hire: Box::new(hire) })
    }

    pub(crate) fn run(&self, values: &[f32]) -> Result<Vec<Output>> {
        let idle = self.idle().pop();
        let mut worker = idle.map_or_else(&self.hire, |(_, worker)| Ok(worker))?;
        let outputs = worker(values)?;
        self.idle().push((process::id(), worker));
        Ok(outputs)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(u32, Worker)>> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        // Their threads did not survive a fork, so they can neither work nor be stopped.
        idle.extract_if(.., |(hirer, _)| *hirer != process::id()).for_each(mem::forget);
        idle
    }
}
