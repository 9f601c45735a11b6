//! One module for each command.

mod backup;
mod calibrate;
mod counts;
mod demo;
mod embed;
mod eval;
mod identify;
mod index;
mod info;
mod link;
mod migrate;
mod remove;
mod search;
#[cfg(feature = "serve")]
mod serve;
mod track;
mod train;

use clap::Subcommand;

use crate::console::Console;
use crate::failure::Result;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Demo(demo::Demo),
    Eval(eval::Eval),
    Train(train::Train),
    Track(track::Track),
    Link(link::Link),
    Counts(counts::Counts),
    #[cfg(feature = "serve")]
    Serve(serve::Serve),
    Embed(embed::Embed),
    Index(index::Index),
    Search(search::Search),
    Identify(identify::Identify),
    Calibrate(calibrate::Calibrate),
    Remove(remove::Remove),
    Migrate(migrate::Migrate),
    Backup(backup::Backup),
    Info(info::Info),
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result {
        match self {
            Self::Demo(command) => command.run(console),
            Self::Eval(command) => command.run(console),
            Self::Train(command) => command.run(console),
            Self::Track(command) => command.run(console),
            Self::Link(command) => command.run(console),
            Self::Counts(command) => command.run(console),
            #[cfg(feature = "serve")]
            Self::Serve(command) => command.run(console),
            Self::Embed(command) => command.run(console),
            Self::Index(command) => command.run(console),
            Self::Search(command) => command.run(console),
            Self::Identify(command) => command.run(console),
            Self::Calibrate(command) => command.run(console),
            Self::Remove(command) => command.run(console),
            Self::Migrate(command) => command.run(console),
            Self::Backup(command) => command.run(console),
            Self::Info(command) => command.run(console),
        }
    }
}
