use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use reid::{Batch, ErrorKind, Filter, Gallery, Location};

use crate::console::{Console, counted};
use crate::failure::{Failure, Result};
use crate::help::GALLERY_HELP;

const EXAMPLES: &str = "\
Examples:
  reid remove lobby.reid crops/0042.jpg crops/0043.jpg
  reid remove lobby.reid --person 'visitor 7'

`reid info GALLERY --keys` lists the keys. One that is not there is named, the others are removed, \
and the exit status is then 1. If an erasure is interrupted, run it again.

Erasure does not reach backups, nor the model, which may hold a code for each person that it was \
trained on.";

/// Take items out of a gallery
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Remove {
    #[arg(help = GALLERY_HELP)]
    gallery: PathBuf,

    /// An image's path as it was given to `reid index`
    #[arg(value_name = "KEY", required_unless_present_any = ["person", "scrub"])]
    keys: Vec<String>,

    /// Remove every item and visit of this person, also by a name from before a merge. Implies --scrub
    #[arg(long, value_name = "NAME")]
    person: Vec<String>,

    /// Then rewrite a gallery file, so that it holds no trace of removed items
    #[arg(long)]
    scrub: bool,
}

impl Remove {
    pub(super) fn run(self, console: &Console) -> Result {
        let location = Location::from(&self.gallery);
        let gallery = Gallery::open(&location)?;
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
        let changes = gallery.write(batch)?;
        if self.person.is_empty() && (self.scrub || was_interrupted) {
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
}

fn is_known(person: &str, gallery: &Gallery) -> reid::Result<bool> {
    let theirs = Filter::new().with_person(person);
    Ok(gallery.count(&theirs)? > 0
        || !gallery.visits(&theirs)?.is_empty()
        || gallery.former_names()?.iter().any(|(name, _)| name == person))
}
