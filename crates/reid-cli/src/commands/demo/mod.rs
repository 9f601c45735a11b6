#[cfg(feature = "serve")]
mod page;

use std::path::{Path, PathBuf};

use clap::Args;
use reid::data::{Reader, Site};
use reid::link::{Origin, Output};
use reid::report::Report;
use reid::{Linking, Pipeline, Preset};

use crate::console::Console;
use crate::failure::Result;
use crate::truth::rates_of_rows;

const PEOPLE: usize = 200;

const EXAMPLES: &str = "\
Examples:
  reid demo
  reid demo --out try-reid

It needs no data and no network. It draws a day at a site with three cameras, writes it as a manifest \
of tracks and as a tree of labeled crops, links the tracks into people, and writes a report. Then it \
films a few more people, if ffmpeg is installed, and offers to show them in the browser.";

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
        let (cx, reader) = (console.context(), Reader::new());
        let site = Site::new().with_people(PEOPLE).with_broken_share(0.1);
        let [manifest, linked, report] =
            ["tracks.csv", "linked", "report.html"].map(|name| self.out.join(name));
        site.write(&self.out, &cx)?;
        site.dataset()?.write_tree(self.out.join("people"), &cx)?;
        let output = Output::new(&linked, Origin::Manifest(&manifest, &reader), true);
        let output = output.with_report(Some(&report));
        output.check()?;

        let tracks = reader.open(&manifest)?;
        let links =
            Linking::learning(Pipeline::preset(Preset::Fast)).with_context(cx).link(&tracks)?;
        output.write(&links)?;
        Report::of_links(&links)?.save(&report)?;
        let truth = site.dataset()?;
        let [idf1, ..] =
            rates_of_rows(truth.labels().people().iter().zip(links.people().iter().copied()));

        let [manifest, query] = [&*manifest, Path::new(tracks.key(0))].map(quoted);
        let [again, rows, model, gallery, hits, people] =
            ["again", "linked/people.csv", "linked/site.model", "site.reid", "hits.html", "people"]
                .map(|name| quoted(&self.out.join(name)));
        console.print(format_args!(
            "{} tracks are {} people. In truth {PEOPLE} came, and IDF1 is {:.1}%.\n\
             These people are generated, so that says little about real cameras.\n\n\
             Open {} in a browser. Then try:\n  \
             reid link {manifest} --model {model} --caution 2 -o {again}\n  \
             reid index {gallery} {rows} --model {model}\n  \
             reid search {gallery} {query} --group --report {hits}\n  \
             reid eval {people} --preset fast --trials 1",
            links.track_count(),
            links.person_count(),
            100.0 * idf1,
            report.display()
        ))?;
        #[cfg(feature = "serve")]
        page::offer(&self.out, links.model(), &linked, console)?;
        Ok(())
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
