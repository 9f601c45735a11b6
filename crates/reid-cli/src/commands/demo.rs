use std::path::{Path, PathBuf};

use clap::Args;
use reid::data::{Scene, FileKind, check_output};
use reid::report::Report;
use reid::{Comparison, Pipeline, Preset};

use crate::console::Console;
use crate::failure::Result;

const PEOPLE: usize = 200;
const TRIALS: usize = 3;

const EXAMPLES: &str = "\
Examples:
  reid demo
  reid demo --out try-reid

It needs no data and no network. It writes the people as a tree of folders, which shows how to lay \
out your own crops, and a report.";

/// Try it on generated people
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Demo {
    /// The folder to write to
    #[arg(long, value_name = "DIR", default_value = "reid-demo")]
    out: PathBuf,
}

impl Demo {
    pub(super) fn run(self, console: &Console) -> Result {
        let cx = console.context();
        let people = Scene::new().with_people(PEOPLE).dataset()?;
        let (tree, report) = (self.out.join("people"), self.out.join("report.html"));
        let paths = people.write_tree(&tree, &cx)?;
        check_output(&report, FileKind::Report, &paths)?;
        let comparison = Comparison::new(&people).with_trials(TRIALS).with_context(cx);
        let scores = comparison.run(&[Pipeline::preset(Preset::Fast)])?;
        Report::of_evaluation(&scores, &people)?.save(&report)?;

        let [tree, query] = [&tree, &paths[0]].map(|path| quoted(path));
        let [model, gallery, hits] =
            ["site.model", "site.reid", "hits.html"].map(|name| quoted(&self.out.join(name)));
        console.print(format_args!(
            "{scores}\n\
             These people are generated, so the rates say little about real cameras.\n\n\
             Open {} in a browser. Then try:\n  \
             reid train {tree} --preset fast -o {model}\n  \
             reid index {gallery} {tree} --model {model}\n  \
             reid search {gallery} {query} --report {hits}",
            report.display()
        ))
    }
}

/// The path as one word of a shell command.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain =
        |c: char| c.is_alphanumeric() || "._-/".contains(c) || std::path::is_separator(c);
    if text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
