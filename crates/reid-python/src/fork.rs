//! Values that hold threads or connections, which a forked child must leave alone.

use std::mem;
use std::ops::Deref;
use std::process;
use std::sync::Arc;

/// Is dropped only by the process that made it. A child would wait for threads that it does not have,
/// or close its parent's connections.
#[derive(Debug)]
pub(crate) struct OfProcess<T> {
    value: Arc<T>,
    process: u32,
}

impl<T> OfProcess<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { value: Arc::new(value), process: process::id() }
    }

    pub(crate) fn is_inherited(&self) -> bool {
        self.process != process::id()
    }
}

impl<T> Deref for OfProcess<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Drop for OfProcess<T> {
    fn drop(&mut self) {
        if self.is_inherited() {
            mem::forget(Arc::clone(&self.value));
        }
    }
}
