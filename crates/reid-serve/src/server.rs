//! Listening, and stopping.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::serve::ListenerExt;
use reid::{Error, ErrorKind, Result};
use reid_desk::Desk;

use crate::app::App;
use crate::guard::{self, Secret};
use crate::routes;

/// `REID` on a telephone's keys.
const USUAL_PORT: u16 = 7343;

const STOP_CHECK: Duration = Duration::from_millis(100);

/// Serves one site on the loopback interface, to those who know its [address](Self::address).
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    port: u16,
    secret: Secret,
    app: Arc<App>,
}

impl Server {
    /// Listens on `port`, where 0 is any free one. With none, it takes 7343 if that is free.
    pub fn bind(desk: Desk, port: Option<u16>) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port {
            Some(port) => bind(port).map_err(|cause| match cause.kind() {
                io::ErrorKind::AddrInUse => {
                    failure(&format!("port {port} is busy; choose another"), cause)
                }
                _ => failure(&format!("cannot listen on port {port}"), cause),
            })?,
            None => bind(USUAL_PORT).or_else(|_| bind(0)).map_err(cannot_serve)?,
        };
        let port = listener.local_addr().map_err(cannot_serve)?.port();
        let secret = Secret::random().map_err(|cause| cannot_serve(io::Error::other(cause)))?;
        Ok(Self { listener, port, secret, app: Arc::new(App::new(desk)?) })
    }

    /// The address to open. It holds a new secret, with which anybody on this computer can see and
    /// change the site.
    pub fn address(&self) -> String {
        format!("http://{}:{}/{}/", Ipv4Addr::LOCALHOST, self.port, self.secret.text())
    }

    /// Answers requests until `is_stopped`, which it asks ten times a second. Then it finishes the
    /// changes that are under way, and removes its temporary files.
    pub fn run_until(self, is_stopped: impl Fn() -> bool) -> Result<()> {
        let Self { listener, secret, app, .. } = self;
        // The guard takes the secret off the path, so it must come before the routing.
        let guarded = Router::new()
            .fallback_service(routes::router().with_state(app.clone()))
            .layer(from_fn_with_state(secret, guard::admit));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(cannot_serve)?;
        let served = runtime.block_on(async {
            listener.set_nonblocking(true)?;
            // Otherwise the end of a reply may wait for the acknowledgement of its start.
            let listener = tokio::net::TcpListener::from_std(listener)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            tokio::spawn(axum::serve(listener, guarded).into_future());
            while !is_stopped() {
                tokio::time::sleep(STOP_CHECK).await;
            }
            Ok(())
        });
        // This drops the requests, which cancels their encoders, and waits for the library's calls.
        drop(runtime);
        served.map_err(cannot_serve).and(app.desk.flush())
    }
}

fn cannot_serve(cause: io::Error) -> Error {
    failure("the server cannot start", cause)
}

fn failure(problem: &str, cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("{problem} ({cause})")).with_source(cause)
}
