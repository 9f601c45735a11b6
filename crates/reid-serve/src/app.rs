//! What all requests share, and the threads on which they call the library.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use reid::{CancelToken, Context};
use reid_desk::Desk;
use tokio::sync::Semaphore;

use crate::cache::Cache;
use crate::refusal::{Refusal, Result};
use crate::scratch::Scratch;

const CACHED_BYTES: u64 = 256 << 20;

pub(crate) type Shared = State<Arc<App>>;

/// Work that takes much time or memory. Each kind has its own queue, so an export holds up no player.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Queue {
    Segments,
    Exports,
    Frames,
    Searches,
}

/// How many of each [`Queue`] run at once.
const AT_ONCE: [usize; 4] = [2, 1, 2, 1];

#[derive(Debug)]
pub(crate) struct App {
    pub(crate) desk: Desk,
    pub(crate) cache: Cache,
    pub(crate) scratch: Scratch,
    queues: [Arc<Semaphore>; 4],
}

impl App {
    pub(crate) fn new(desk: Desk) -> reid::Result<Self> {
        let (cache, scratch) = (Cache::new(CACHED_BYTES), Scratch::new(&std::env::temp_dir())?);
        Ok(Self { desk, cache, scratch, queues: AT_ONCE.map(Semaphore::new).map(Arc::new) })
    }

    /// Runs `job` to its end on a thread of its own, whatever becomes of the request.
    pub(crate) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self) -> reid::Result<T> + Send + 'static,
    ) -> Result<T> {
        let app = self.clone();
        Ok(tokio::task::spawn_blocking(move || job(&app)).await.map_err(fault)??)
    }

    /// The same for a job that gives the reply. A long one is written out on that thread too.
    pub(crate) async fn reply<T: IntoResponse>(
        self: &Arc<Self>,
        job: impl FnOnce(&Desk) -> reid::Result<T> + Send + 'static,
    ) -> Result {
        self.run(|app| job(&app.desk).map(T::into_response)).await
    }

    /// Runs `job` when its turn comes. It is cancelled if the client stops waiting.
    pub(crate) async fn run_in<T: Send + 'static>(
        self: &Arc<Self>,
        queue: Queue,
        job: impl FnOnce(&Self, &Context) -> reid::Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.queues[queue as usize].clone().acquire_owned().await.map_err(fault)?;
        let waiting = CancelOnDrop(CancelToken::new());
        let cx = Context::new().with_cancel_token(waiting.0.clone());
        self.run(move |app| {
            let _turn = turn;
            job(app, &cx)
        })
        .await
    }
}

struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

fn fault(cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, format!("the server failed: {cause}"))
}
