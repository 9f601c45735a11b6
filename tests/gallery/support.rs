use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, UNIX_EPOCH};
use std::{env, fs};

use reid::features::Dense;
use reid::metric::Euclidean;
use reid::{Component, Filter, Gallery, Image, Layout, Metric, Model, Pipeline};
use reid::{Result, Sample, Samples, State, Time};
use tempfile::TempDir;

/// Makes each function of a [`Place`] a test of every store.
macro_rules! on_every_store {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::support::Place;

            #[test]
            fn in_memory() {
                super::$test(&Place::Memory);
            }

            #[test]
            fn in_sqlite() {
                super::$test(&Place::file());
            }

            #[test]
            #[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
            fn in_postgres() {
                super::$test(&Place::server());
            }

            #[test]
            #[cfg_attr(not(pgbouncer), ignore = "set REID_PGBOUNCER_URL to a pooler")]
            fn behind_pgbouncer() {
                super::$test(&Place::at("REID_PGBOUNCER_URL", ""));
            }

            #[test]
            #[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
            fn on_citus() {
                super::$test(&Place::cluster());
            }
        }
    )*};
}

static SERVERS: RwLock<()> = RwLock::new(());

/// For a test that stops a server, or changes its settings.
pub(crate) fn servers_alone() -> RwLockWriteGuard<'static, ()> {
    SERVERS.write().unwrap_or_else(PoisonError::into_inner)
}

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
        Self::at("REID_POSTGRES_URL", "")
    }

    pub(crate) fn cluster() -> Self {
        Self::at("REID_CITUS_URL", "&shards=4")
    }

    pub(crate) fn at(variable: &str, settings: &str) -> Self {
        let _running = SERVERS.read().unwrap_or_else(PoisonError::into_inner);
        Self::Server { url: fresh_url(variable) + settings, _running }
    }

    pub(crate) fn location(&self) -> String {
        match self {
            Self::Memory => unreachable!("a gallery in memory has no location"),
            Self::File(folder) => folder.path().join("people.reid").display().to_string(),
            Self::Server { url, .. } => url.clone(),
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        let Self::File(folder) = self else { unreachable!("only a file has a folder") };
        folder.path()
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
pub(crate) fn fresh_url(variable: &str) -> String {
    let server = setting(variable);
    let joint = if server.contains('?') { '&' } else { '?' };
    format!("{server}{joint}gallery={}", fresh_name())
}

pub(crate) fn fresh_name() -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let now = UNIX_EPOCH.elapsed().unwrap().as_micros();
    format!("test_{now}_{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

pub(crate) fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("set {name}, or source .ci/postgres"))
}

/// An administrator's session, in which the gallery at `url` is first on the search path.
pub(crate) struct Sql {
    pub(crate) client: postgres::Client,
    pub(crate) schema: String,
}

impl Sql {
    pub(crate) fn at(url: &str) -> Self {
        let (server, rest) = url.split_once("gallery=").unwrap();
        let schema = rest.split('&').next().unwrap().to_owned();
        let server = server.trim_end_matches(['?', '&']);
        let mut sql =
            Self { client: postgres::Client::connect(server, postgres::NoTls).unwrap(), schema };
        sql.run(&format!("SET search_path = {}, public", sql.schema));
        sql
    }

    #[track_caller]
    pub(crate) fn run(&mut self, sql: &str) {
        self.client.batch_execute(sql).unwrap();
    }

    /// The first column, as text.
    #[track_caller]
    pub(crate) fn texts(&mut self, sql: &str) -> Vec<String> {
        let rows = self.client.simple_query(sql).unwrap().into_iter();
        let texts = rows.filter_map(|message| match message {
            postgres::SimpleQueryMessage::Row(row) => {
                Some(row.get(0).unwrap_or_default().to_owned())
            }
            _ => None,
        });
        texts.collect()
    }

    /// Waits until a query has a row.
    pub(crate) fn await_row(&mut self, sql: &str) {
        for _ in 0..6000 {
            if !self.texts(sql).is_empty() {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("no row came of {sql}");
    }
}

/// One of the files that release 0.1 saved.
pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compatibility/v1").join(name)
}

/// The name and the bytes of each file in a folder, in order.
pub(crate) fn contents(folder: impl AsRef<Path>) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(paths.map(|path| (path.clone(), fs::read(path).unwrap())));
    files.sort();
    files
}

/// Reading a gallery's file drops this process's locks on it, which matters only to other processes.
pub(crate) fn is_on_disk(folder: impl AsRef<Path>, trace: &[u8]) -> bool {
    let is_trace = |window: &[u8]| window[0] == trace[0] && window == trace;
    contents(folder).iter().any(|(_, bytes)| bytes.windows(trace.len()).any(is_trace))
}

pub(crate) fn by_color() -> Model {
    Pipeline::new(Dense::color(), Euclidean::new()).untrained().unwrap()
}

pub(crate) fn euclidean(dim: usize) -> Model {
    Model::for_embeddings("test", dim).unwrap()
}

pub(crate) fn manhattan(dim: usize) -> Model {
    Model::from_parts(None, Box::new(Manhattan(Layout::vector(dim)))).unwrap()
}

pub(crate) fn second(number: usize) -> Time {
    Time::default().shifted(number as f64)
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

    pub(crate) fn crop(&mut self) -> Image {
        Image::new((0..16 * 32 * 3).map(|_| self.below(256) as u8).collect(), 16, 32).unwrap()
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
