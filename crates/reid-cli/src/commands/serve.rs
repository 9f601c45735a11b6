use std::path::PathBuf;
use std::sync::atomic::Ordering;

use clap::Args;
use reid_desk::Desk;
use reid_serve::Server;

use crate::console::Console;
use crate::failure::Result;
use crate::signals::stop_on_signal;
use crate::time::ZoneArgs;

const EXAMPLES: &str = "\
Examples:
  reid serve people
  reid serve site.reid --port 8080

It prints the address to open, and runs until Ctrl-C. It listens on this computer only. The address \
holds a new secret each time, and whoever has it can see, correct and erase people.";

/// Open a site in the browser: counts, people, review, search and cameras
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Serve {
    /// A folder that `link` wrote, or a gallery
    #[arg(value_name = "DIR|GALLERY")]
    site: PathBuf,

    /// The port to listen on; 0 takes a free one [default: 7343, or else a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    #[command(flatten)]
    zone: ZoneArgs,
}

impl Serve {
    pub(super) fn run(self, console: &Console) -> Result {
        let desk = Desk::open(&self.site)?;
        serve(self.zone.given().into_iter().fold(desk, Desk::with_time_zone), self.port, console)
    }
}

pub(super) fn serve(desk: Desk, port: Option<u16>, console: &Console) -> Result {
    let (notices, stop) = (desk.summary()?.notices, stop_on_signal()?);
    let server = Server::bind(desk, port)?;
    console.print(server.address())?;
    notices.iter().for_each(|notice| console.warn(notice));
    console
        .note("Open this address in a browser, and keep it to yourself. Ctrl-C stops the server.");
    Ok(server.run_until(|| stop.load(Ordering::Relaxed))?)
}
