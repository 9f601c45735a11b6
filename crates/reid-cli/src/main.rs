//! The `reid` command: argument parsing and printing. The work is done by the `reid` library.

mod cameras;
mod commands;
mod console;
mod data_args;
mod detector_args;
mod failure;
mod galleries;
mod help;
mod model_info;
mod network_args;
mod pipeline_args;
mod preview;
mod query_args;
mod reader_args;
mod signals;
#[cfg(unix)]
mod telemetry;
mod time;
mod tracks;
mod truth;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use console::Console;

const EXAMPLES: &str = "\
Start here:
  reid demo                                  try it on generated people
  reid link door.mp4 hall.mp4 --detector yolox_nano.onnx -o people
                                             who is who in my videos?
  reid info site.csv                         how are my tracks understood?
  reid link site.csv -o people --report people.html
                                             who is who, and how many came?
  reid counts people --report visitors.html  how long did they stay, and where?
  reid serve people                          see, correct and search them in a browser
  reid train site.csv -o site.model          learn a model, with labels or without
  reid eval people/ --report eval.html       how well does it rank my labeled crops?
  reid index lobby.reid crops/ --model site.model
  reid search lobby.reid query.jpg --report hits.html

`reid COMMAND --help` explains each step. A link or a hit is a lead to check, never proof of identity.
Exit status: 0 on success, 1 on a failure, 2 on a wrong call.";

/// Person re-identification: who is who across cameras, from tracks, with no labels and no GPU.
#[derive(Debug, Parser)]
#[command(name = "reid", version, after_help = EXAMPLES, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    #[cfg(unix)]
    telemetry::turn_off();
    let Arguments { command } = Arguments::parse();
    let console = Console::new();
    match command.run(&console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => console.fail(failure),
    }
}
