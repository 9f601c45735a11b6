//! The operator's page: a site in the browser, and the JSON API under it.
//!
//! The [`Server`] speaks HTTP and makes no decision of its own: a [`Desk`](reid_desk::Desk) does.
//!
//! ```no_run
//! use reid_desk::Desk;
//! use reid_serve::Server;
//!
//! let server = Server::bind(Desk::open("people")?, None)?;
//! println!("{}", server.address());
//! server.run_until(|| false)?;
//! # Ok::<(), reid::Error>(())
//! ```

mod app;
mod assets;
mod cache;
mod charts;
mod guard;
mod parameters;
mod refusal;
mod replies;
mod routes;
mod scratch;
mod segments;
mod server;

pub use server::Server;
