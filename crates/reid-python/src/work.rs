//! Runs Rust's work beside Python.
//!
//! The calling thread waits without the GIL, and wakes to pass on progress and warnings and to look
//! for Ctrl-C. So Python code only ever runs on Python's own threads.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use reid::{CancelToken, Context, Engine, Event};

use crate::error::{exception, raised, warn};
use crate::fork::OfProcess;

const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// Takes a stage, the steps done and their total.
pub(crate) type Progress<'py> = Option<Bound<'py, PyAny>>;

enum News {
    Progress(String, usize, usize),
    Warning(String),
    Done,
}

thread_local! {
    /// Each Python thread has its own, so that a short call never queues behind a long one.
    static POOL: Cell<Option<OfProcess<ThreadPool>>> = const { Cell::new(None) };
}

fn take_pool(py: Python<'_>) -> PyResult<OfProcess<ThreadPool>> {
    if let Some(pool) = POOL.take().filter(|pool| !pool.is_inherited()) {
        return Ok(pool);
    }
    prepare_onnx_runtime(py)?;
    let pool = ThreadPoolBuilder::new().thread_name(|_| "reid".into()).build();
    pool.map(OfProcess::new).map_err(|cause| exception(py, "Io", &cause.to_string()))
}

/// Any job may open a network. It should find this interpreter's ONNX Runtime, and that should not
/// report to its makers.
fn prepare_onnx_runtime(py: Python<'_>) -> PyResult<()> {
    let entries = py.import("sys")?.getattr("path")?.try_iter()?;
    Engine::set_python_path(entries.filter_map(|entry| entry.ok()?.extract().ok()).collect());
    let variables = py.import("os")?.getattr("environ")?;
    variables.call_method1("setdefault", ("ORT_DISABLE_TELEMETRY", "1")).map(drop)
}

/// Does `job`, and raises its error or panic as one of reid's exceptions.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    progress: Progress<'_>,
    job: impl FnOnce(Context) -> reid::Result<T> + Send,
) -> PyResult<T> {
    let ((sender, mut news), token) = (channel(), CancelToken::new());
    let cx = reporting_to(sender.clone(), progress.is_some()).with_cancel_token(token.clone());
    let (pool, mut outcome, mut stop) = (take_pool(py)?, None, None);
    pool.in_place_scope(|scope| {
        scope.spawn(|_| {
            outcome = Some(catch_unwind(AssertUnwindSafe(|| job(cx))));
            drop(sender.send(News::Done));
        });
        stop = listen(py, &mut news, progress, &token);
    });
    POOL.set(Some(pool));
    match (stop, outcome) {
        (Some(raised), _) => Err(raised),
        (None, Some(Ok(result))) => result.map_err(|error| raised(py, &error)),
        (None, _) => {
            Err(exception(py, "Panic", "reid met a bug of its own; see the message above"))
        }
    }
}

fn reporting_to(sender: Sender<News>, wants_progress: bool) -> Context {
    Context::new().with_observer(move |event| {
        let news = match *event {
            Event::Progress { stage, done, total } if wants_progress => {
                News::Progress(stage.to_owned(), done, total)
            }
            Event::Warning(text) => News::Warning(text.to_owned()),
            _ => return,
        };
        // A linker keeps its context after the call, when nobody listens.
        drop(sender.send(news));
    })
}

/// Passes news on until the job is done. The first exception cancels the job, and is returned.
fn listen(
    py: Python<'_>,
    news: &mut Receiver<News>,
    progress: Progress<'_>,
    token: &CancelToken,
) -> Option<PyErr> {
    let mut stop = None;
    loop {
        let news = &mut *news;
        let heard = match (py.detach(move || news.recv_timeout(SIGNAL_CHECK)), &progress) {
            (Ok(News::Done) | Err(RecvTimeoutError::Disconnected), _) => return stop,
            _ if stop.is_some() => continue,
            (Ok(News::Progress(stage, done, total)), Some(callback)) => {
                callback.call1((stage, done, total)).map(drop)
            }
            (Ok(News::Warning(text)), _) => warn(py, &text),
            _ => Ok(()),
        };
        stop = heard.and_then(|()| py.check_signals()).err().inspect(|_| token.cancel());
    }
}
