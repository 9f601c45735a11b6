use std::env;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reid::{Component, Filter, Gallery, Layout, Metric, Model, Result, Sample, Samples, State};
use tempfile::TempDir;

/// The test that restarts the server takes this for writing.
pub(crate) static SERVER: RwLock<()> = RwLock::new(());

/// Somewhere for one test's gallery.
pub(crate) enum Place {
    Memory,
    File(TempDir),
    Server { url: String, _running: RwLockReadGuard<'static, ()> },
}

impl Place {
    pub(crate) fn file() -> Self {
        Self::File(tempfile::tempdir().unwrap())
    }

    pub(crate) fn server() -> Self {
        let _running = SERVER.read().unwrap_or_else(PoisonError::into_inner);
        Self::Server { url: fresh_url(), _running }
    }

    pub(crate) fn location(&self) -> String {
        match self {
            Self::Memory => unreachable!("a gallery in memory has no location"),
            Self::File(folder) => folder.path().join("people.reid").display().to_string(),
            Self::Server { url, .. } => url.clone(),
        }
    }

    pub(crate) fn create(&self, model: Model) -> Gallery {
        match self {
            Self::Memory => Gallery::in_memory(model).unwrap(),
            _ => Gallery::create(self.location(), model).unwrap(),
        }
    }

    /// Another handle, which outside memory shares nothing with `gallery` but the store's data.
    pub(crate) fn reopen(&self, gallery: &Gallery) -> Gallery {
        match self {
            Self::Memory => gallery.clone(),
            _ => Gallery::open_or_create(self.location(), gallery.model().clone()).unwrap(),
        }
    }
}

/// The URL of a gallery that does not exist yet.
pub(crate) fn fresh_url() -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let server = env::var("REID_POSTGRES_URL").unwrap();
    let now = UNIX_EPOCH.elapsed().unwrap().as_micros();
    let joint = if server.contains('?') { '&' } else { '?' };
    format!("{server}{joint}gallery=test_{now}_{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

pub(crate) fn euclidean(dim: usize) -> Model {
    Model::for_embeddings("test", dim).unwrap()
}

pub(crate) fn manhattan(dim: usize) -> Model {
    Model::from_parts(None, Box::new(Manhattan(Layout::vector(dim)))).unwrap()
}

pub(crate) fn second(number: usize) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(number as u64)
}

pub(crate) fn keys(gallery: &Gallery) -> Vec<String> {
    gallery.items(&Filter::new()).unwrap().iter().map(|item| item.key().to_owned()).collect()
}

/// Marsaglia's xorshift.
pub(crate) struct Dice(u64);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self((seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % count
    }

    /// Whole numbers under `levels`, whose distances are exact in every store.
    pub(crate) fn code(&mut self, dim: usize, levels: usize) -> Vec<f32> {
        (0..dim).map(|_| self.below(levels) as f32).collect()
    }
}

/// A metric that no store can search by its fast path.
#[derive(Debug)]
struct Manhattan(Layout);

impl Component for Manhattan {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("manhattan", 1))
    }
}

impl Metric for Manhattan {
    fn input_dim(&self) -> usize {
        self.0.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.0
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        for (distance, code) in out.iter_mut().zip(gallery.rows().iter()) {
            *distance = code.iter().zip(query.values()).map(|(a, b)| (a - b).abs()).sum();
        }
        Ok(())
    }
}
