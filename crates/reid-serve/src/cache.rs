//! The segments that were played last. A player asks for each several times, in ranges.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use tempfile::TempPath;
use tokio::sync::OnceCell;

use crate::refusal::Result;

const MOST_SEGMENTS: usize = 256;

#[derive(Debug, PartialEq)]
pub(crate) struct Key {
    pub(crate) recording: String,
    /// When the video last changed.
    pub(crate) modified: Option<SystemTime>,
    pub(crate) index: u64,
}

/// A file and its length. It stays until the cache and every request have let go of it.
type Entry = Arc<OnceCell<(Arc<TempPath>, u64)>>;

#[derive(Debug)]
pub(crate) struct Cache {
    most_bytes: u64,
    /// The last one used comes first.
    entries: Mutex<VecDeque<(Key, Entry)>>,
}

impl Cache {
    pub(crate) fn new(most_bytes: u64) -> Self {
        Self { most_bytes, entries: Mutex::default() }
    }

    /// The file of `key`. Of those who ask at once, only one waits for `making`.
    pub(crate) async fn get(
        &self,
        key: Key,
        making: impl Future<Output = Result<TempPath>>,
    ) -> Result<Arc<TempPath>> {
        let entry = self.entry(key);
        let made = entry.get_or_try_init(|| async {
            let file = making.await?;
            let bytes = length_of(&file).unwrap_or_default();
            Result::Ok((Arc::new(file), bytes))
        });
        let file = made.await?.0.clone();
        self.trim();
        Ok(file)
    }

    pub(crate) fn clear(&self) {
        self.entries().clear();
    }

    fn entry(&self, key: Key) -> Entry {
        let mut entries = self.entries();
        let known =
            entries.iter().position(|(own, _)| *own == key).and_then(|at| entries.remove(at));
        let is_there =
            |entry: &Entry| entry.get().is_none_or(|(file, _)| length_of(file).is_some());
        let entry = known.map(|(_, entry)| entry).filter(is_there).unwrap_or_default();
        entries.push_front((key, entry.clone()));
        entries.truncate(MOST_SEGMENTS);
        entry
    }

    fn trim(&self) {
        let mut total = 0;
        self.entries().retain(|(_, entry)| {
            total += entry.get().map_or(0, |&(_, bytes)| bytes);
            total <= self.most_bytes
        });
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<(Key, Entry)>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn length_of(file: &TempPath) -> Option<u64> {
    file.metadata().ok().map(|own| own.len())
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::fs;

    use super::*;

    #[test]
    fn the_segments_used_last_stay_within_the_limit() {
        let (folder, cache, made) =
            (tempfile::tempdir().unwrap(), Cache::new(25), RefCell::new(vec![]));
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        for index in [0, 1, 0, 2, 0, 1] {
            let making = async {
                made.borrow_mut().push(index);
                let file = tempfile::NamedTempFile::new_in(&folder).unwrap().into_temp_path();
                fs::write(&file, [index as u8; 10]).unwrap();
                Ok(file)
            };
            let key = Key { recording: "door".into(), modified: None, index };
            let file = runtime.block_on(cache.get(key, making)).unwrap();
            assert_eq!(fs::read(&*file).unwrap(), [index as u8; 10]);
            assert!(fs::read_dir(&folder).unwrap().count() <= 2);
        }
        assert_eq!(made.into_inner(), [0, 1, 2, 1]);
    }
}
