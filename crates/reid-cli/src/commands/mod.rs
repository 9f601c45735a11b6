//! One module for each command.

mod demo;
mod embed;
mod eval;
mod index;
mod info;
mod remove;
mod search;
mod train;

use std::path::Path;

use clap::Subcommand;

use crate::console::Console;
use crate::failure::Result;

const GALLERY_HELP: &str = "A gallery file, or a postgres:// URL";
const IMAGES_HELP: &str =
    "Image files, folders (read in sorted order) or a CSV manifest with the column path";

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Demo(demo::Demo),
    Eval(eval::Eval),
    Train(train::Train),
    Embed(embed::Embed),
    Index(index::Index),
    Search(search::Search),
    Remove(remove::Remove),
    Info(info::Info),
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result {
        match self {
            Self::Demo(command) => command.run(console),
            Self::Eval(command) => command.run(console),
            Self::Train(command) => command.run(console),
            Self::Embed(command) => command.run(console),
            Self::Index(command) => command.run(console),
            Self::Search(command) => command.run(console),
            Self::Remove(command) => command.run(console),
            Self::Info(command) => command.run(console),
        }
    }
}

/// Fails before long work, not after it, if no file can be written at `output`.
fn check_output(output: &Path) -> Result {
    let problem = match output.parent() {
        _ if output.is_dir() => "this is a folder; name a file",
        Some(folder) if folder != Path::new("") && !folder.is_dir() => "its folder does not exist",
        _ => return Ok(()),
    };
    Err(reid::Error::io(output, problem).into())
}
