//! One single-threaded engine for each thread that runs a network.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, mem, process};

use reid_core::Result;

use crate::graph::Input;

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
    start: Box<dyn Fn() -> Result<Worker> + Send + Sync>,
    /// With the process that started each.
    idle: Mutex<Vec<(u32, Worker)>>,
}

impl Workers {
    #[cfg(any(feature = "built-in", feature = "onnxruntime"))]
    pub(super) fn new(start: impl Fn() -> Result<Worker> + Send + Sync + 'static) -> Result<Self> {
        Ok(Self { idle: Mutex::new(vec![(process::id(), start()?)]), start: Box::new(start) })
    }

    pub(crate) fn run(&self, values: &[f32]) -> Result<Vec<Output>> {
        let idle = self.idle().pop();
        let mut worker = idle.map_or_else(&self.start, |(_, worker)| Ok(worker))?;
        let outputs = worker(values)?;
        self.idle().push((process::id(), worker));
        Ok(outputs)
    }

    /// The outputs for a pattern that is the same for the first image of any batch, and differs after
    /// it.
    pub(crate) fn try_out(&self, input: &Input) -> Result<Vec<Output>> {
        let count = input.batch * input.values_per_image();
        let pattern = Vec::from_iter((0..count).map(|at| (at % 251) as f32 / 250.0));
        let place = format!("on a test pattern {} wide and {} high", input.width, input.height);
        self.run(&pattern).map_err(|error| error.at(place))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(u32, Worker)>> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        // Their threads did not survive a fork, so they can neither work nor be stopped.
        idle.extract_if(.., |(owner, _)| *owner != process::id()).for_each(mem::forget);
        idle
    }
}
