use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use reid::link::erase_person;
use reid::{Batch, ErrorKind, Filter, Gallery, Location, Time};

use crate::console::{Console, counted};
use crate::failure::{Failure, Result};
use crate::help::GALLERY_HELP;
use crate::time;

const EXAMPLES: &str = "\
Examples:
  reid remove lobby.reid crops/0042.jpg crops/0043.jpg
  reid remove lobby.reid --person 'visitor 7'
  reid remove monday/ --person 7
  reid remove lobby.reid --before 2026-03-01
  reid remove lobby.reid --retention 30d

`reid info GALLERY --keys` lists the keys. One that is not there is named, the others are removed, \
and the exit status is then 1. If an erasure is interrupted, run it again.

Erasure does not reach backups, nor copies of the model outside the gallery.";

/// Take items out of a gallery, or a person out of a folder that `reid link` wrote
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Remove {
    #[arg(help = GALLERY_HELP)]
    gallery: PathBuf,

    /// An image's path as it was given to `reid index`
    #[arg(value_name = "KEY", required_unless_present_any = ["person", "before", "retention", "scrub"])]
    keys: Vec<String>,

    /// Remove every item and visit of this person, also by a name from before a merge. Implies --scrub
    #[arg(long, value_name = "NAME")]
    person: Vec<String>,

    /// Remove the items and visits that are earlier than this. Implies --scrub
    #[arg(long, value_name = "TIME", value_parser = time::parse, allow_negative_numbers = true)]
    before: Option<Time>,

    /// From now on keep only this long, such as 30d, counted back from the latest sighting; or `forever`
    #[arg(long, value_name = "DURATION", value_parser = retention)]
    retention: Option<Retention>,

    /// Then rewrite the gallery, so that it holds no trace of removed items
    #[arg(long)]
    scrub: bool,
}

#[derive(Debug, Clone, Copy)]
struct Retention(Option<Duration>);

fn retention(text: &str) -> std::result::Result<Retention, &'static str> {
    if text == "forever" {
        return Ok(Retention(None));
    }
    // A bare number would be seconds, and one that was meant as days would empty the gallery.
    let seconds = time::parse_seconds(text).ok().filter(|_| text.parse::<f64>().is_err());
    let age = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    age.map(|age| Retention(Some(age)))
        .ok_or("give a time with its unit, such as 30d or 12h, or `forever`")
}

impl Remove {
    pub(super) fn run(self, console: &Console) -> Result {
        if self.gallery.is_dir() {
            return self.erase_from_folder(console);
        }
        let location = Location::from(&self.gallery);
        let gallery = Gallery::open(&location)?.with_context(console.context());
        gallery.warnings().iter().for_each(|warning| console.warn(warning));
        let was_interrupted = gallery.needs_scrub()?;
        let (mut batch, mut missing) = (Batch::new(), Vec::new());
        for key in BTreeSet::from_iter(&self.keys) {
            match gallery.get(key) {
                Ok(None) => missing.push(format!("the key {key:?}")),
                Err(error) if error.kind() != ErrorKind::Damaged => return Err(error.into()),
                _ => batch = batch.remove(key),
            }
        }
        for person in &self.person {
            match is_known(person, &gallery)? {
                true => {}
                // The items may be gone already, and only their traces left.
                false if was_interrupted => {
                    console.warn(format_args!("no item has the person {person:?} any more"))
                }
                false => missing.push(format!("the person {person:?}")),
            }
            batch = batch.remove_person(person);
        }
        let mut changes = gallery.write(self.before.into_iter().fold(batch, Batch::expire))?;
        if let Some(Retention(age)) = self.retention {
            changes += gallery.set_retention(age)?;
        }
        if self.person.is_empty() && (self.scrub || self.before.is_some() || was_interrupted) {
            gallery.scrub()?;
        }
        if was_interrupted {
            console.note("Finished an erasure that had been interrupted.");
        }
        let removed = match changes.removed_visits() {
            0 => changes.removed().to_string(),
            visits => format!("{}, and {}", changes.removed(), counted(visits, "visit")),
        };
        let total = counted(gallery.len()?, "item");
        let printed = console.print(format_args!("Removed {removed}. {location} holds {total}."));
        match &missing[..] {
            [] => printed,
            _ => Err(Failure::Work(format!("no item has {}", missing.join(" or ")))),
        }
    }

    fn erase_from_folder(&self, console: &Console) -> Result {
        if self.person.is_empty()
            || !self.keys.is_empty()
            || self.before.is_some()
            || self.retention.is_some()
        {
            return Err(Failure::Usage("from a folder, only a --person can be removed".into()));
        }
        let erase = |person: &String| erase_person(&self.gallery, person, &console.context());
        let visits = self.person.iter().map(erase).sum::<reid::Result<usize>>()?;
        console.print(format_args!(
            "Removed {} from {}.",
            counted(visits, "visit"),
            self.gallery.display()
        ))
    }
}

fn is_known(person: &str, gallery: &Gallery) -> reid::Result<bool> {
    let theirs = Filter::new().with_person(person);
    Ok(gallery.count(&theirs)? > 0
        || !gallery.visits(&theirs)?.is_empty()
        || gallery.former_names()?.iter().any(|(name, _)| name == person))
}
