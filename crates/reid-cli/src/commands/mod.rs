//! One module for each command.

mod embed;
mod eval;
mod train;

use std::path::Path;

use clap::Subcommand;

use crate::console::Console;
use crate::failure::Result;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Eval(eval::Eval),
    Train(train::Train),
    Embed(embed::Embed),
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result {
        match self {
            Self::Eval(command) => command.run(console),
            Self::Train(command) => command.run(console),
            Self::Embed(command) => command.run(console),
        }
    }
}

/// Fails before long work, not after it, if `output` has no folder to go into.
fn check_folder_of(output: &Path) -> Result {
    match output.parent() {
        Some(folder) if folder != Path::new("") && !folder.is_dir() => {
            Err(reid::Error::io(output, "its folder does not exist").into())
        }
        _ => Ok(()),
    }
}
