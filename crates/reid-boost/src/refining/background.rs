//! Refining while the first ranking is read (Hirzer 2014, section 3.5).

use std::thread::{self, JoinHandle};

use reid_core::{CancelToken, Context, Error, ErrorKind, Result};

use super::{Ranking, Shortlist};

/// A second stage that runs in the background. Dropping it cancels the work.
#[derive(Debug)]
#[must_use = "dropping it cancels the work"]
pub struct Refining<H> {
    thread: JoinHandle<Result<Ranking<H>>>,
    token: CancelOnDrop,
}

#[derive(Debug)]
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl<H: Send + Sync + 'static> Shortlist<H> {
    /// Starts [`refine`](Self::refine) on a thread of its own, with the present marks.
    ///
    /// Its parallel work runs in rayon's global pool. Fails if no thread can be started.
    pub fn refine_in_background(&self, cx: &Context) -> Result<Refining<H>> {
        Refining::start(self.clone(), cx)
    }
}

impl<H: Send + Sync + 'static> Refining<H> {
    fn start(shortlist: Shortlist<H>, cx: &Context) -> Result<Self> {
        let token = CancelToken::new();
        // The work has a token of its own, so that stopping it stops nothing else of the caller's.
        // Each event passes on a cancellation of the caller's token.
        let (caller, own) = (cx.clone(), token.clone());
        let cx = cx.clone().with_cancel_token(token.clone()).with_observer(move |event| {
            caller.emit(event);
            if caller.check_cancelled().is_err() {
                own.cancel();
            }
        });
        let thread =
            thread::Builder::new().name("reid-refine".into()).spawn(move || shortlist.refine(&cx));
        let failed = |cause| Error::new(ErrorKind::Io, format!("cannot start refining: {cause}"));
        Ok(Self { thread: thread.map_err(failed)?, token: CancelOnDrop(token) })
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Stops the work soon. Unless it was done, [`wait`](Self::wait) then fails with
    /// [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.token.0.cancel();
    }

    /// Blocks until the refined ranking is there.
    pub fn wait(self) -> Result<Ranking<H>> {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
