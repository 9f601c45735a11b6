use std::path::PathBuf;

use clap::Args;
use reid::{Gallery, Location};

use crate::console::{Console, counted};
use crate::failure::{Failure, Result};
use crate::galleries;

const EXAMPLES: &str = "\
Examples:
  reid backup lobby.reid -o monday.reid

The copy is a gallery. To restore it, stop all programs that use the original, delete lobby.reid-wal \
and lobby.reid-shm if they are there, and copy it to lobby.reid. For PostgreSQL, use pg_dump.";

/// Copy a gallery file as of one moment, while others use it
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Backup {
    /// A gallery file
    gallery: PathBuf,

    /// The same as --output
    #[arg(conflicts_with = "output")]
    copy: Option<PathBuf>,

    /// The file to make; it must not exist
    #[arg(short, long, value_name = "COPY", required_unless_present = "copy")]
    output: Option<PathBuf>,
}

impl Backup {
    pub(super) fn run(self, console: &Console) -> Result {
        let copy = Location::from(self.output.or(self.copy).unwrap_or_default());
        let Some(path) = copy.path() else {
            return Err(Failure::Usage(
                "a backup is a file; `reid migrate` copies to a server".into(),
            ));
        };
        galleries::open(&self.gallery, console)?.backup(path, &console.context())?;
        let items = counted(Gallery::open(path)?.len()?, "item");
        console.print(format_args!("Copied {items} to {copy}."))
    }
}
