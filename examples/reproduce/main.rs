//! Runs the experiments of Hirzer's thesis and of Li et al.'s Coupled Metric Learning on whichever
//! benchmarks are in a folder, and prints the results beside the published ones, in Markdown.
//!
//! ```text
//! cargo run --release --features images --example reproduce -- DATA [--trials N] [EXPERIMENT]...
//! ```

mod experiments;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use experiments::{Data, EXPERIMENTS, Experiment};

fn main() -> ExitCode {
    match run(std::env::args().skip(1)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(mut arguments: impl Iterator<Item = String>) -> Result<(), Box<dyn Error>> {
    let (mut folder, mut trials, mut chosen) = (None, None, Vec::new());
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--trials" => {
                let count = arguments.next().and_then(|count| count.parse().ok());
                trials = Some(count.filter(|&count| count > 0).ok_or_else(usage)?);
            }
            flag if flag.starts_with('-') => return Err(usage().into()),
            _ if folder.is_none() => folder = Some(argument),
            name => chosen.push(Experiment::named(name)?),
        }
    }
    let data = Data::find(folder.ok_or_else(usage)?.as_ref(), trials)?;
    if chosen.is_empty() {
        chosen.extend(EXPERIMENTS);
    }
    for experiment in chosen {
        writeln!(io::stdout(), "## {}: {}\n", experiment.name, experiment.title)?;
        writeln!(io::stdout(), "{}", (experiment.run)(&data)?)?;
    }
    Ok(())
}

fn usage() -> String {
    let list = EXPERIMENTS.iter().map(|one| format!("\n  {:12} {}", one.name, one.title));
    format!(
        "usage: reproduce DATA [--trials N] [EXPERIMENT]...\n\n\
         DATA is a folder of benchmarks as distributed. --trials lowers the number of trials.\n\
         The experiments, which all run by default:{}",
        list.collect::<String>()
    )
}
