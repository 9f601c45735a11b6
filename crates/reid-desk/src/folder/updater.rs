//! Writes a folder's tables anew in the background, which on a large site takes seconds.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use reid::link::update_folder;
use reid::{Error, Result};

use crate::source::lock;

/// Requests that come while it works make one more run. Dropping it waits for that.
#[derive(Debug)]
pub(super) struct Updater(Arc<Work>);

#[derive(Debug, Default)]
struct Work {
    folder: PathBuf,
    is_due: AtomicBool,
    turn: Mutex<()>,
    failure: Mutex<Option<Error>>,
}

impl Work {
    fn run(&self) {
        let _turn = lock(&self.turn);
        if self.is_due.swap(false, Ordering::SeqCst) {
            let failure = update_folder(&self.folder).err();
            *lock(&self.failure) = failure;
        }
    }
}

impl Updater {
    pub(super) fn new(folder: &Path) -> Self {
        Self(Arc::new(Work { folder: folder.to_owned(), ..Work::default() }))
    }

    pub(super) fn request(&self) {
        if !self.0.is_due.swap(true, Ordering::SeqCst) {
            let work = self.0.clone();
            thread::spawn(move || work.run());
        }
    }

    pub(super) fn flush(&self) -> Result<()> {
        self.0.run();
        self.failure().map_or(Ok(()), Err)
    }

    /// Somebody else has brought the tables up to date.
    pub(super) fn forget_failure(&self) {
        *lock(&self.0.failure) = None;
    }

    /// Why the last run failed.
    pub(super) fn failure(&self) -> Option<Error> {
        lock(&self.0.failure).clone()
    }
}

impl Drop for Updater {
    fn drop(&mut self) {
        self.0.run();
    }
}
